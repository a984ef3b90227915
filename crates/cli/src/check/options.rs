//! The options of `umavez check`, from the command line and from `umavez.toml`.

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, anyhow, bail};
use clap::Parser;
use umavez_check::{Scenario, gateway_url, shell_word};
use umavez_gateway::{DEMO_ADMIN_TOKEN, DEMO_API_KEY};

use crate::options::{AllowedHost, address};
use crate::verdict::CriteriaOptions;

const FILE: &str = "umavez.toml";

const CONTRACT: &str = "\
The command makes one purchase or payout for one order. It is given:

  UMAVEZ_BASE_URL     the gateway, with the profile's prefix
  UMAVEZ_URL          the same without the prefix
  UMAVEZ_PROFILE_URL  the profile on a port of its own, for an SDK that takes no prefix
  UMAVEZ_API_KEY      the key to call it with
  UMAVEZ_ORDER_ID     the order, a UUID

It exits 0 if it believes that the order was accepted: paid, payable or still being decided.
The check exits 0 on a pass, 1 on a failure, and 2 when it is inconclusive.

Each option, and `command`, is also a key of umavez.toml in the current folder.

Example: umavez check --profile pix -- python3 buy.py";

#[derive(Clone, Parser)]
#[command(after_help = CONTRACT)]
pub struct Options {
    /// The API that the command speaks
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,

    /// Play only these, after the clean run: a step's name, or a sequence from a Repeat line
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub scenario: Vec<Scenario>,

    /// How many steps a sequence may have [default: 2, or 1 with --api-key]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=4))]
    pub depth: Option<u8>,

    /// Start no more sequences once one has failed
    #[arg(long)]
    pub fail_fast: bool,

    /// Runs an application on $UMAVEZ_APP_PORT, anew for each scenario. sh reads it
    #[arg(long, value_name = "COMMAND")]
    pub start: Option<String>,

    /// Where webhooks go. $UMAVEZ_APP_PORT is filled in
    #[arg(long, value_name = "URL")]
    pub webhook_url: Option<String>,

    /// Prints {"status": "paid" | "pending" | "failed", "fulfilled": 1} for $UMAVEZ_ORDER_ID. sh reads it
    #[arg(long, value_name = "COMMAND")]
    pub state: Option<String>,

    /// The longest pause of the application's own retries [default: 5 with an application, else 0]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(0..=600))]
    pub settle: Option<u64>,

    #[command(flatten)]
    pub criteria: CriteriaOptions,

    /// How long a step waits for the client to give up [default: 12]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=280))]
    pub patience: Option<u64>,

    /// How long one run of the command may take [default: 60, or 5 times --patience]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=3600))]
    pub timeout: Option<u64>,

    /// How many scenarios run at a time [default: 128, or 48 with --start]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,

    /// Also write JUnit XML to this file
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,

    /// Also write a self-contained HTML report to this file
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,

    /// Print JSON, and send the text to standard error
    #[arg(long)]
    pub json: bool,

    /// A gateway that is already running [default: start a private one]
    #[arg(long, value_parser = gateway_url)]
    pub url: Option<String>,

    /// With --url: makes an account for each scenario [default: admin_test_demo]
    #[arg(long, env = "UMAVEZ_ADMIN_TOKEN", value_name = "TOKEN", hide_env_values = true)]
    pub admin_token: Option<String>,

    /// With --url: use this one account, as an application that is already running must
    #[arg(long, value_name = "KEY")]
    pub api_key: Option<String>,

    /// The gateway as the command sees it, from a container for instance
    #[arg(long, value_name = "URL", value_parser = gateway_url)]
    pub client_url: Option<String>,

    /// Where the private gateway listens, for --client-url to name [default: a free port on loopback]
    #[arg(long, value_name = "HOST:PORT", value_parser = address)]
    pub listen: Option<SocketAddr>,

    /// Send the command's calls to the providers' host names to the gateway
    #[arg(long)]
    pub intercept: bool,

    /// Also send this name to that profile of the private gateway
    #[arg(long, value_name = "NAME=PROFILE", value_delimiter = ',', value_parser = AllowedHost::with_profile)]
    pub allow_host: Vec<AllowedHost>,

    /// The program and its arguments. No shell reads them
    #[arg(trailing_var_arg = true)]
    pub command: Vec<String>,
}

impl Options {
    /// Fills in from the file whatever the command line leaves out.
    pub fn with_file(self) -> anyhow::Result<Self> {
        let file = match std::fs::read_to_string(FILE) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
            text => text.with_context(|| format!("cannot read {FILE}"))?,
        };
        let file = Self::from_toml(&file).with_context(|| format!("in {FILE}"))?;
        fn either<T>(given: Vec<T>, saved: Vec<T>) -> Vec<T> {
            if given.is_empty() { saved } else { given }
        }
        let options = Self {
            profile: self.profile.or(file.profile),
            scenario: either(self.scenario, file.scenario),
            depth: self.depth.or(file.depth),
            fail_fast: self.fail_fast || file.fail_fast,
            start: self.start.or(file.start),
            webhook_url: self.webhook_url.or(file.webhook_url),
            state: self.state.or(file.state),
            settle: self.settle.or(file.settle),
            criteria: CriteriaOptions {
                expect: either(self.criteria.expect, file.criteria.expect),
                deny: either(self.criteria.deny, file.criteria.deny),
                allow: either(self.criteria.allow, file.criteria.allow),
            },
            patience: self.patience.or(file.patience),
            timeout: self.timeout.or(file.timeout),
            jobs: self.jobs.or(file.jobs),
            junit: self.junit.or(file.junit),
            html: self.html.or(file.html),
            json: self.json || file.json,
            url: self.url.or(file.url),
            admin_token: self.admin_token.or(file.admin_token).filter(|token| !token.is_empty()),
            api_key: self.api_key.or(file.api_key),
            client_url: self.client_url.or(file.client_url),
            listen: self.listen.or(file.listen),
            intercept: self.intercept || file.intercept,
            allow_host: either(self.allow_host, file.allow_host),
            command: either(self.command, file.command),
        };
        match &options {
            Self { profile: None, .. } => bail!("give --profile, or `profile` in {FILE}"),
            Self { command, .. } if command.is_empty() => {
                bail!("give the command that places an order after --, or as `command` in {FILE}")
            }
            Self { api_key: Some(_), url: None, .. } => bail!("--api-key needs --url"),
            Self { listen: Some(_), url: Some(_), .. } => {
                bail!("--listen is for a private gateway, so not with --url")
            }
            Self { allow_host, url: Some(_), .. } if !allow_host.is_empty() => {
                bail!("with --url, give --allow-host to the `umavez serve` that runs there")
            }
            Self { intercept: true, client_url: Some(_), .. } => {
                bail!("--intercept reaches no container or other machine, so not with --client-url")
            }
            _ => Ok(options),
        }
    }

    /// The file's keys become arguments, so both are checked by the same rules.
    fn from_toml(text: &str) -> anyhow::Result<Self> {
        use toml::Value;

        let mut table: toml::Table = text.trim_start_matches('\u{feff}').parse()?;
        let command = match table.remove("command") {
            None => Vec::new(),
            Some(Value::String(script)) => vec!["sh".into(), "-c".into(), script],
            Some(words) => words
                .try_into()
                .map_err(|_| anyhow!("command must be a string or a list of strings"))?,
        };
        let mut arguments = vec!["check".to_owned()];
        for (key, value) in table {
            let option = format!("--{}", key.replace('_', "-"));
            for value in value.as_array().cloned().unwrap_or_else(|| vec![value]) {
                arguments.extend(match value {
                    Value::Boolean(is_set) => is_set.then(|| option.clone()),
                    Value::String(text) => Some(format!("{option}={text}")),
                    Value::Integer(number) => Some(format!("{option}={number}")),
                    other => bail!(
                        "{key} cannot be a {}: write it as on the command line",
                        other.type_str()
                    ),
                });
            }
        }
        let options = Self::try_parse_from(arguments).map_err(|error| {
            let problem = error.to_string();
            let lines = problem
                .lines()
                .map(str::trim)
                .filter(|line| line.starts_with("error: ") || line.contains("similar"));
            anyhow!(Vec::from_iter(lines.map(|line| line.trim_start_matches("error: "))).join("; "))
        })?;
        Ok(Self { command, ..options })
    }

    /// What a command must carry to repeat a scenario in this folder. Reports end up in logs, so a
    /// credential is named by its variable unless it is the public one.
    pub fn repeat_words(&self) -> Vec<String> {
        fn all<'a, T: ToString + 'a>(values: impl IntoIterator<Item = &'a T>) -> Vec<String> {
            values.into_iter().map(ToString::to_string).collect()
        }
        let given = [
            ("--profile", all(&self.profile)),
            ("--start", all(&self.start)),
            ("--webhook-url", all(&self.webhook_url)),
            ("--state", all(&self.state)),
            ("--settle", all(&self.settle)),
            ("--expect", all(&self.criteria.expect)),
            ("--deny", all(&self.criteria.deny)),
            ("--allow", all(&self.criteria.allow)),
            ("--url", all(&self.url)),
            ("--client-url", all(&self.client_url)),
            ("--listen", all(&self.listen)),
            ("--allow-host", all(&self.allow_host)),
            ("--patience", all(&self.patience)),
            ("--timeout", all(&self.timeout)),
            ("--jobs", all(&self.jobs)),
        ];
        let credential = match (self.api_key.as_deref(), self.admin_token.as_deref()) {
            (Some(DEMO_API_KEY), _) => Some(format!("--api-key {DEMO_API_KEY}")),
            (Some(_), _) => Some(r#"--api-key "$UMAVEZ_API_KEY""#.to_owned()),
            (None, Some(token)) if self.url.is_some() && token != DEMO_ADMIN_TOKEN => {
                Some(r#"--admin-token "$UMAVEZ_ADMIN_TOKEN""#.to_owned())
            }
            _ => None,
        };
        let options = given.iter().flat_map(|(name, values)| {
            values.iter().map(move |value| format!("{name} {}", shell_word(value)))
        });
        let command = self
            .command
            .first()
            .map(|_| "--".to_owned())
            .into_iter()
            .chain(self.command.iter().map(|word| shell_word(word)));
        let intercept = self.intercept.then(|| "--intercept".to_owned());
        options.chain(intercept).chain(credential).chain(command).collect()
    }
}
