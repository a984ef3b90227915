//! `umavez check`.

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use umavez_check::report::{self, Progress, Report};
use umavez_check::{Access, Error, Plan, Scenario, gateway_url, shell_word};
use umavez_gateway::{DEMO_ADMIN_TOKEN, DEMO_API_KEY};
use umavez_http::profile::Profiles;
use umavez_verdict::Outcome;
use uuid::Uuid;

use crate::instance::Instance;
use crate::log::LogFormat;
use crate::options::{self, address};

const DEFAULT_TIMEOUT_SECONDS: u64 = 60;
const DEFAULT_JOBS: NonZeroUsize = NonZeroUsize::new(8).unwrap();

const CONTRACT: &str = "\
The command makes one purchase or payout for one order. It is given:

  UMAVEZ_BASE_URL  the gateway, with the profile's prefix
  UMAVEZ_URL       the same without the prefix
  UMAVEZ_API_KEY   the key to call it with
  UMAVEZ_ORDER_ID  the order, a UUID

It exits 0 if it believes that the order was accepted: paid, payable or still being decided.
The check exits 0 on a pass, 1 on a failure, and 2 when it is inconclusive.

Example: umavez check --profile pix -- python3 buy.py";

#[derive(clap::Args)]
#[command(after_help = CONTRACT)]
pub struct Options {
    /// The API that the command speaks
    #[arg(long, value_name = "NAME")]
    profile: String,

    /// Run only these, after the clean run. Repeat it, or separate names with commas
    #[arg(long = "scenario", value_name = "NAME", value_delimiter = ',', value_parser = scenario())]
    scenarios: Vec<Scenario>,

    /// How long one run of the command may take
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT_SECONDS)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,

    /// How many scenarios run at a time
    #[arg(long, value_name = "N", default_value_t = DEFAULT_JOBS)]
    jobs: NonZeroUsize,

    /// Also write JUnit XML to this file
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Print JSON, and send the text to standard error
    #[arg(long)]
    json: bool,

    /// A gateway that is already running [default: start a private one]
    #[arg(long, value_parser = gateway_url)]
    url: Option<String>,

    /// With --url: makes an account for each scenario
    #[arg(long, env = "UMAVEZ_ADMIN_TOKEN", value_name = "TOKEN", default_value = DEMO_ADMIN_TOKEN, hide_env_values = true)]
    admin_token: String,

    /// With --url: use this one account, as an application that is already running must
    #[arg(long, value_name = "KEY", requires = "url")]
    api_key: Option<String>,

    /// The gateway as the command sees it, from a container for instance
    #[arg(long, value_name = "URL", value_parser = gateway_url)]
    client_url: Option<String>,

    /// Where the private gateway listens, for --client-url to name [default: a free port on loopback]
    #[arg(long, value_name = "HOST:PORT", value_parser = address, conflicts_with = "url")]
    listen: Option<SocketAddr>,

    /// The program and its arguments. No shell reads them
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<String>,
}

pub async fn run(options: Options, profiles: Profiles) -> anyhow::Result<Outcome> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hang_up = signal(SignalKind::hangup())?;
    let stop = CancellationToken::new();
    // The first signal lets the check clean up. The second is for a gateway that no longer answers.
    let told_twice = async {
        for _ in 0..2 {
            tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {}, _ = hang_up.recv() => {} }
            stop.cancel();
        }
    };
    let report = tokio::select! {
        report = options.check(profiles, &stop) => report?,
        () = told_twice => return Err(Error::Interrupted.into()),
    };

    if options.json {
        anstream::eprint!("{}", report.text());
        report::print(&format!("{}\n", serde_json::to_string_pretty(&report)?));
    } else {
        report::print(&report.text());
    }
    if let Some(path) = &options.junit {
        report::save(path, &report.junit()?)?;
    }
    Ok(report.result)
}

impl Options {
    async fn check(&self, profiles: Profiles, stop: &CancellationToken) -> anyhow::Result<Report> {
        let mut progress = match self.json {
            true => Progress::new(anstream::stderr()),
            false => Progress::new(anstream::stdout()),
        };
        if let Some(url) = &self.url {
            let by_admin = || Access::AdminToken(self.admin_token.clone());
            let access = self.api_key.clone().map_or_else(by_admin, Access::ApiKey);
            return self.check_at(url.clone(), access, &mut progress, stop).await;
        }
        // The private gateway speaks only of its own faults, which nothing else would explain.
        tracing_subscriber::fmt()
            .with_env_filter("umavez=error")
            .with_writer(std::io::stderr)
            .with_ansi(false)
            .init();
        progress.status("starting a private gateway");
        let instance = Instance::start(self.private_gateway()?, profiles).await;
        let instance =
            instance.context("cannot start a private gateway (--url uses a running one)")?;
        let access = Access::AdminToken(instance.credentials.admin_token.clone());
        let report = self
            .check_at(format!("http://{}", instance.address), access, &mut progress, stop)
            .await;
        instance.stop().await;
        report
    }

    /// No `UMAVEZ_*` variable reaches it, and nobody else knows its credentials.
    fn private_gateway(&self) -> anyhow::Result<options::Options> {
        let secret = |prefix: &str| Some(format!("{prefix}{}", Uuid::new_v4().simple()));
        Ok(options::Options {
            listen: self.listen.unwrap_or(SocketAddr::from(([127, 0, 0, 1], 0))),
            database_url: None,
            data_dir: None,
            ephemeral: true,
            public_url: self.client_url.as_deref().map(str::parse).transpose()?,
            admin_token: secret("admin_test_"),
            api_key: secret("sk_test_"),
            webhook_secret: secret("whsec_"),
            webhook_url: None,
            lease_seconds: 30,
            log_format: LogFormat::Text,
        })
    }

    async fn check_at(
        &self,
        url: String,
        access: Access,
        progress: &mut Progress,
        stop: &CancellationToken,
    ) -> anyhow::Result<Report> {
        let plan = Plan {
            profile: umavez_check::Control::new(&url)?.profile(&self.profile).await?,
            command: self.command.clone(),
            client_url: self.client_url.clone().unwrap_or_else(|| url.clone()),
            url,
            access,
            scenarios: self.scenarios.clone(),
            timeout: Duration::from_secs(self.timeout),
            jobs: self.jobs,
            repeat_options: self.repeat_options(),
        };
        Ok(umavez_check::check(&plan, progress, stop).await?)
    }

    /// Reports end up in logs, so a credential is named by its variable unless it is the public one.
    fn repeat_options(&self) -> Vec<String> {
        let credential = match (&self.url, self.api_key.as_deref()) {
            (_, Some(DEMO_API_KEY)) => Some(format!("--api-key {DEMO_API_KEY}")),
            (_, Some(_)) => Some(r#"--api-key "$UMAVEZ_API_KEY""#.to_owned()),
            (Some(_), None) if self.admin_token != DEMO_ADMIN_TOKEN => {
                Some(r#"--admin-token "$UMAVEZ_ADMIN_TOKEN""#.to_owned())
            }
            _ => None,
        };
        let given = [
            ("--url", self.url.clone()),
            ("--client-url", self.client_url.clone()),
            ("--listen", self.listen.map(|address| address.to_string())),
            (
                "--timeout",
                (self.timeout != DEFAULT_TIMEOUT_SECONDS).then(|| self.timeout.to_string()),
            ),
            ("--jobs", (self.jobs != DEFAULT_JOBS).then(|| self.jobs.to_string())),
        ];
        let option =
            |(name, value): (&str, Option<String>)| Some(format!("{name} {}", shell_word(&value?)));
        given.into_iter().filter_map(option).chain(credential).collect()
    }
}

fn scenario() -> impl TypedValueParser<Value = Scenario> {
    let names = Scenario::ALL.map(|each| PossibleValue::new(each.name()).help(each.description()));
    PossibleValuesParser::new(names).map(|name| {
        Scenario::ALL.into_iter().find(|each| each.name() == name).expect("clap checked the name")
    })
}
