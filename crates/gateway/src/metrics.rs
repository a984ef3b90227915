//! What `/metrics` shows. No label comes from a request, so their number is bounded.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::{Decision, Gateway};

#[derive(Clone, Debug, Hash, PartialEq, Eq, EncodeLabelSet)]
struct RouteLabels {
    method: &'static str,
    route: String,
}

#[derive(Clone, Debug, Hash, PartialEq, Eq, EncodeLabelSet)]
struct RequestLabels {
    method: &'static str,
    route: String,
    status: u16,
}

#[derive(Clone, Debug, Hash, PartialEq, Eq, EncodeLabelSet)]
struct DecisionLabels {
    profile: &'static str,
    decision: &'static str,
}

#[derive(Clone, Debug, Hash, PartialEq, Eq, EncodeLabelSet)]
struct TaskLabels {
    task: &'static str,
}

pub(crate) struct Metrics {
    registry: Registry,
    requests: Family<RequestLabels, Counter>,
    latency: Family<RouteLabels, Histogram>,
    decisions: Family<DecisionLabels, Counter>,
    pool_open: Gauge,
    pool_idle: Gauge,
    job_lag: Gauge<f64, AtomicU64>,
    job_failures: Family<TaskLabels, Counter>,
    failing_jobs: Gauge<f64, AtomicU64>,
}

impl Default for Metrics {
    fn default() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("umavez"),
            requests: Family::default(),
            latency: Family::new_with_constructor(|| {
                Histogram::new(exponential_buckets(0.0005, 2.0, 16))
            }),
            decisions: Family::default(),
            pool_open: Gauge::default(),
            pool_idle: Gauge::default(),
            job_lag: Gauge::default(),
            job_failures: Family::default(),
            failing_jobs: Gauge::default(),
        };
        let registry = &mut metrics.registry;
        registry.register(
            "requests",
            "Requests answered; status 0 is a closed connection",
            metrics.requests.clone(),
        );
        registry.register("request_duration_seconds", "Time to answer", metrics.latency.clone());
        registry.register(
            "idempotency_decisions",
            "Requests by the journal's decision",
            metrics.decisions.clone(),
        );
        registry.register(
            "pool_connections",
            "Open database connections",
            metrics.pool_open.clone(),
        );
        registry.register(
            "pool_idle_connections",
            "Database connections not in use",
            metrics.pool_idle.clone(),
        );
        registry.register(
            "job_lag_seconds",
            "How long the oldest due job has waited",
            metrics.job_lag.clone(),
        );
        registry.register(
            "job_failures",
            "Runs of a job that ended in an error",
            metrics.job_failures.clone(),
        );
        registry.register(
            "failing_jobs",
            "Jobs, on any gateway, whose last run ended in an error",
            metrics.failing_jobs.clone(),
        );
        metrics
    }
}

impl Metrics {
    pub fn count_decision(&self, profile: &'static str, decision: Decision) {
        self.decisions
            .get_or_create(&DecisionLabels { profile, decision: decision.as_str() })
            .inc();
    }

    pub fn count_job_failure(&self, task: &'static str) {
        self.job_failures.get_or_create(&TaskLabels { task }).inc();
    }
}

impl Gateway {
    /// `route` is a route's template, never the request's own path.
    pub fn count_request(&self, method: &str, route: &str, status: u16, took: Duration) {
        let method = ["GET", "POST", "PUT", "PATCH", "DELETE"]
            .into_iter()
            .find(|known| *known == method)
            .unwrap_or("other");
        self.metrics
            .requests
            .get_or_create(&RequestLabels { method, route: route.into(), status })
            .inc();
        self.metrics
            .latency
            .get_or_create(&RouteLabels { method, route: route.into() })
            .observe(took.as_secs_f64());
    }

    /// In the OpenMetrics text format. The gauges of jobs are NaN while the database is down.
    pub async fn metrics(&self) -> String {
        let (metrics, pool) = (&self.metrics, self.store.pool_use());
        metrics.pool_open.set(pool.open.into());
        metrics.pool_idle.set(pool.idle as i64);
        let (lag, failing) = tokio::join!(self.store.job_lag(), self.store.count_failing_jobs());
        metrics.job_lag.set(lag.map_or(f64::NAN, |lag| lag.as_seconds_f64()));
        metrics.failing_jobs.set(failing.map_or(f64::NAN, |count| count as f64));
        let mut page = String::new();
        text::encode(&mut page, &metrics.registry).expect("writing to a string cannot fail");
        page
    }
}
