//! One scenario on one route, from a fresh account to its result.

use std::fmt;
use std::time::{Duration, Instant};

use serde::Serialize;
use tokio_util::sync::CancellationToken;
use umavez_verdict::Finding;

use crate::account::Account;
use crate::judgement::{self, Baseline};
use crate::runner::{Record, ScenarioRunner};
use crate::{Control, Error, Plan, Scenario};

#[derive(Serialize)]
pub struct Trial {
    #[serde(rename = "name")]
    pub scenario: Scenario,
    /// The template of the route that the fault was armed on.
    pub route: Option<String>,
    pub result: TrialResult,
    pub findings: Vec<Finding>,
    /// Why it was skipped or inconclusive.
    pub note: Option<String>,
    /// The shell command that runs this scenario alone.
    pub repeat: String,
    #[serde(skip)]
    pub took: Duration,
    #[serde(skip)]
    pub(crate) record: Record,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TrialResult {
    Pass,
    Fail,
    Inconclusive,
    Skipped,
}

impl fmt::Display for TrialResult {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// What every trial of one check shares.
pub(crate) struct TrialRunner<'a> {
    pub plan: &'a Plan,
    pub control: Control,
    pub stop: CancellationToken,
}

impl TrialRunner<'_> {
    /// The clean run has no baseline: it becomes the baseline.
    pub async fn run(
        &self,
        scenario: Scenario,
        route: Option<&str>,
        baseline: Option<&Baseline>,
    ) -> Result<Trial, Error> {
        if self.stop.is_cancelled() {
            return Err(Error::Interrupted);
        }
        let started = Instant::now();
        let mut account = Account::open(&self.control, self.plan, scenario).await?;
        let record = async {
            if let Some((fault, route)) = scenario.fault().zip(route) {
                account.arm(fault, route).await?;
            }
            let usual_time = baseline.map_or(Duration::ZERO, |baseline| baseline.took);
            ScenarioRunner { plan: self.plan, account: &account, stop: &self.stop, usual_time }
                .play(scenario)
                .await
        }
        .await;
        let closed = account.close().await;
        if self.stop.is_cancelled() {
            return Err(Error::Interrupted);
        }
        let record = record?;
        closed?;

        let judgement::Judgement { result, findings, note } =
            judgement::judge(self.plan, scenario, &record, baseline);
        let (route, repeat) = (route.map(str::to_owned), self.plan.repeat(scenario));
        Ok(Trial {
            scenario,
            route,
            result,
            findings,
            note,
            repeat,
            took: started.elapsed(),
            record,
        })
    }
}
