//! The options of `umavez check`.

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Parser;
use umavez_check::{Scenario, gateway_url};

use crate::options::{AllowedHost, address};
use crate::verdict::CriteriaOptions;

const AFTER_HELP: &str = "\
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
#[command(after_help = AFTER_HELP)]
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

    /// The types of event that the receiver is sent [default: all]
    #[arg(long, value_name = "TYPE", value_delimiter = ',', value_parser = event_type)]
    pub webhook_events: Vec<String>,

    /// Prints {"status": "paid" | "pending" | "failed" | "none", "fulfilled": 1} for $UMAVEZ_ORDER_ID. sh reads it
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
    #[arg(long, value_name = "FILE", value_parser = crate::paths::parser())]
    pub junit: Option<PathBuf>,

    /// Also write a self-contained HTML report to this file
    #[arg(long, value_name = "FILE", value_parser = crate::paths::parser())]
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

/// People put a space after each comma of a list.
fn event_type(text: &str) -> Result<String, std::convert::Infallible> {
    Ok(text.trim().to_owned())
}
