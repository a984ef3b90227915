//! `umavez check`.

mod config_file;
mod options;
mod repeat;

use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::Context;
pub use config_file::FILE as CONFIG_FILE;
pub use options::Options;
use tokio_util::sync::CancellationToken;
use umavez_check::report::{self, Progress, Report};
use umavez_check::{Access, Control, Error, Plan, Secrets};
use umavez_gateway::{DEMO_ADMIN_TOKEN, DEMO_API_KEY};
use umavez_http::profile::Profiles;
use umavez_verdict::Outcome;

use crate::instance::Instance;
use crate::open_files;
use crate::signals::StopSignals;

/// Above the 10 seconds that many clients wait, and low enough for two such waits in a quick check.
const DEFAULT_PATIENCE_SECONDS: u64 = 12;
const DEFAULT_TIMEOUT_SECONDS: u64 = 60;
/// A run may meet several steps that each use up the patience.
const PATIENCES_PER_TIMEOUT: u64 = 5;

/// Trials mostly wait, so many run at once. An application takes more memory than a command.
const DEFAULT_JOBS: NonZeroUsize = NonZeroUsize::new(128).unwrap();
const DEFAULT_APPLICATION_JOBS: NonZeroUsize = NonZeroUsize::new(48).unwrap();

pub async fn run(given: Options, profiles: Profiles) -> anyhow::Result<Outcome> {
    let (repeat_words, options) = (given.repeat_words(), given.with_file()?);
    open_files::raise_limit()?;
    let mut signals = StopSignals::listen_with_hang_up()?;
    let stop = CancellationToken::new();
    // The first signal lets the check clean up. The second is for a gateway that no longer answers.
    let told_twice = async {
        for _ in 0..2 {
            signals.receive().await;
            stop.cancel();
        }
    };
    let report = tokio::select! {
        report = options.check(repeat_words, profiles, &stop) => report?,
        () = told_twice => return Err(Error::Interrupted.into()),
    };

    if options.json {
        anstream::eprint!("{}", report.text());
        report::print(&format!("{}\n", serde_json::to_string_pretty(&report.json())?));
    } else {
        report::print(&report.text());
    }
    if let Some(path) = &options.junit {
        report::save(path, &report.junit()?)?;
    }
    if let Some(path) = &options.html {
        report::save(path, &umavez_console::check_report(&report.outline()))?;
    }
    Ok(report.result)
}

impl Options {
    async fn check(
        &self,
        repeat_words: Vec<String>,
        profiles: Profiles,
        stop: &CancellationToken,
    ) -> anyhow::Result<Report> {
        let mut progress = Progress::default();
        if let Some(url) = &self.url {
            let token = self.admin_token.clone().unwrap_or_else(|| DEMO_ADMIN_TOKEN.to_owned());
            let by_admin = Access::AdminToken { token, deletes_accounts: true };
            let access = self.api_key.clone().map_or(by_admin, Access::ApiKey);
            let plan = self.plan(url.clone(), access, repeat_words).await?;
            return self.play(plan, &profiles, &mut progress, stop).await;
        }
        crate::log::errors_only();
        progress.status("starting a private gateway");
        let instance = Instance::start(self.private_gateway(&profiles)?, profiles.clone()).await;
        let instance =
            instance.context("cannot start a private gateway (--url uses a running one)")?;
        let access = Access::AdminToken {
            token: instance.credentials.admin_token.clone(),
            deletes_accounts: false,
        };
        let report = async {
            let plan =
                self.plan(format!("http://{}", instance.address), access, repeat_words).await?;
            self.play(plan, &profiles, &mut progress, stop).await
        };
        let report = report.await;
        instance.stop().await;
        report
    }

    async fn play(
        &self,
        mut plan: Plan,
        profiles: &Profiles,
        progress: &mut Progress,
        stop: &CancellationToken,
    ) -> anyhow::Result<Report> {
        if !self.intercept {
            return Ok(umavez_check::check(plan, progress, stop).await?);
        }
        let interception =
            crate::intercept::start(&plan.url, profiles, Some(&plan.profile.name)).await?;
        crate::intercept::notices(&interception).for_each(|notice| progress.say(&notice));
        plan.interception = interception.environment.clone();
        plan.isolation = interception.isolation.clone();
        plan.interception_caveat = interception.caveat.clone();
        // After a missed call, neither a pass nor a failure would be about the client's real work.
        let stop = stop.child_token();
        let stop_at_a_miss = async {
            interception.first_miss().await;
            stop.cancel();
            std::future::pending().await
        };
        let report = tokio::select! {
            report = umavez_check::check(plan, progress, &stop) => report,
            never = stop_at_a_miss => never,
        };
        interception.ensure_nothing_was_missed().await?;
        Ok(report?)
    }

    fn private_gateway(&self, profiles: &Profiles) -> anyhow::Result<crate::options::Options> {
        Ok(crate::options::Options {
            public_url: self.client_url.as_deref().map(str::parse).transpose()?,
            allow_host: self.allow_host.clone(),
            ..crate::options::Options::private(self.listen, profiles)
        })
    }

    async fn plan(
        &self,
        url: String,
        access: Access,
        repeat_words: Vec<String>,
    ) -> anyhow::Result<Plan> {
        let has_application =
            self.start.is_some() || self.state.is_some() || self.api_key.is_some();
        let usual_settle = if has_application { Plan::DEFAULT_SETTLE } else { Duration::ZERO };
        let patience = self.patience.unwrap_or(DEFAULT_PATIENCE_SECONDS);
        let timeout =
            self.timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS.max(patience * PATIENCES_PER_TIMEOUT));
        Ok(Plan {
            profile: Control::new(&url)?
                .profile(self.profile.as_deref().unwrap_or_default())
                .await?,
            command: self.command.clone(),
            start: self.start.clone(),
            state: self.state.clone(),
            webhook_url: self.webhook_url.clone(),
            webhook_events: self.webhook_events.clone(),
            secrets: Secrets::of(
                &Control::new(&url)?,
                self.admin_token.as_deref(),
                self.api_key.as_deref(),
            )
            .await?
            .except(&[DEMO_ADMIN_TOKEN, DEMO_API_KEY]),
            client_url: self.client_url.clone().unwrap_or_else(|| url.clone()),
            url,
            interception: Vec::new(),
            isolation: Default::default(),
            interception_caveat: None,
            access,
            scenarios: self.scenario.clone(),
            // One account plays one sequence at a time, and at depth 2 that takes an hour.
            depth: self.depth.unwrap_or(if self.api_key.is_some() { 1 } else { 2 }).into(),
            fails_fast: self.fail_fast,
            criteria: self.criteria.clone().into(),
            timeout: Duration::from_secs(timeout),
            patience: Duration::from_secs(patience).min(Duration::from_secs(timeout) / 3),
            settle: self.settle.map_or(usual_settle, Duration::from_secs),
            waits_for_leftovers: false,
            jobs: self.jobs.unwrap_or(if self.start.is_some() {
                DEFAULT_APPLICATION_JOBS
            } else {
                DEFAULT_JOBS
            }),
            repeat_words,
        })
    }
}
