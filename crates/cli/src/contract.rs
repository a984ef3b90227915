//! `umavez contract`.

use std::path::PathBuf;

use clap::ArgMatches;
use clap::builder::PossibleValuesParser;
use clap::parser::ValueSource;
use umavez_check::report;
use umavez_contract::{Credential, PROFILES, Plan};

use crate::signals::StopSignals;

const EVERY_PROFILE: &str = "all";
pub const COULD_NOT_RUN: u8 = 2;

const AFTER_HELP: &str = "\
It makes payments and refunds, so aim it only at a sandbox or a mock.
Exits 0 when no rule differs, 1 when one does, and 2 when it could not run.

Example: umavez contract --profile pix --base-url http://localhost:8080 --api-key sk_test_demo";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Options {
    /// The API that the server speaks. Repeat it for several
    #[arg(long, value_name = "NAME", required = true, value_delimiter = ',', value_parser = profile_names())]
    profile: Vec<String>,

    /// The server, with or without the profile's prefix
    #[arg(long, value_name = "URL", value_parser = umavez_contract::base_url)]
    base_url: String,

    /// A test key of the account to pay into
    #[arg(long, env = "UMAVEZ_API_KEY", value_name = "KEY", hide_env_values = true)]
    #[arg(required_unless_present = "admin_token")]
    api_key: Option<String>,

    /// Of an Umavez gateway: also test what needs its faults and clock, and do it all on accounts of our own
    #[arg(long, env = "UMAVEZ_ADMIN_TOKEN", value_name = "TOKEN", hide_env_values = true)]
    admin_token: Option<String>,

    /// Also send withdrawals and transfers
    #[arg(long)]
    payouts: bool,

    /// Test only these rules, by id or family, as in CH-5,ALL
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    rule: Vec<String>,

    /// Leave these rules out
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    skip: Vec<String>,

    /// Also write JUnit XML to this file
    #[arg(long, value_name = "FILE", value_parser = crate::paths::parser())]
    junit: Option<PathBuf>,

    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
}

impl Options {
    /// An admin token outranks an API key, unless only the key is on the command line.
    pub fn prefer_command_line(&mut self, matches: &ArgMatches) {
        let is_typed = |name| matches.value_source(name) == Some(ValueSource::CommandLine);
        if is_typed("api_key") && !is_typed("admin_token") {
            self.admin_token = None;
        }
    }
}

fn profile_names() -> PossibleValuesParser {
    PROFILES.iter().map(|profile| profile.name).chain([EVERY_PROFILE]).into()
}

/// Gives the exit code.
pub async fn run(options: Options) -> anyhow::Result<u8> {
    let is_chosen = |name| options.profile.iter().any(|each| each == name || each == EVERY_PROFILE);
    let credential = match (options.admin_token, options.api_key) {
        (Some(token), _) => Credential::AdminToken(token.trim().into()),
        (None, key) => Credential::ApiKey(key.unwrap_or_default().trim().into()),
    };
    let plan = Plan {
        profiles: PROFILES.into_iter().filter(|profile| is_chosen(profile.name)).collect(),
        base_url: options.base_url,
        credential,
        payouts: options.payouts,
        only: options.rule,
        skip: options.skip,
    };
    let mut signals = StopSignals::listen()?;
    let told_to_stop = async {
        signals.receive().await;
    };
    let results = umavez_contract::run(plan, told_to_stop).await?;

    report::print(&match options.json {
        true => format!("{}\n", serde_json::to_string_pretty(&results)?),
        false => results.text(),
    });
    if let Some(path) = &options.junit {
        report::save(path, &results.junit()?)?;
    }
    Ok(results.exit_code())
}
