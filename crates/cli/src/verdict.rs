//! `umavez verdict`.

use std::path::PathBuf;

use umavez_check::{Control, report};
use umavez_gateway::DEMO_API_KEY;
use umavez_verdict::{Criteria, Denial, Expectation, Outcome, Rule};

#[derive(clap::Args)]
#[command(after_help = "Exits 0 on a pass, 1 on a failure, and 2 when it is inconclusive.")]
pub struct Options {
    /// The gateway
    #[arg(long, env = "UMAVEZ_URL", default_value = "http://localhost:8080", value_parser = umavez_check::gateway_url)]
    url: String,

    /// The key of the account to judge
    #[arg(long, env = "UMAVEZ_API_KEY", value_name = "KEY", default_value = DEMO_API_KEY, hide_env_values = true)]
    api_key: String,

    #[command(flatten)]
    criteria: CriteriaOptions,

    /// Also write JUnit XML to this file
    #[arg(long, value_name = "FILE", value_parser = crate::paths::parser())]
    junit: Option<PathBuf>,

    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
}

/// The options that `check` and `verdict` share.
#[derive(Clone, clap::Args)]
pub struct CriteriaOptions {
    /// One operation that an order makes: payment, refund or payout. Repeat it for each
    #[arg(long, value_name = "KIND=CENTAVOS", value_delimiter = ',')]
    pub expect: Vec<Expectation>,

    /// Make this rule an error. `warnings` stands for every rule
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    pub deny: Vec<Denial>,

    /// Make this rule a warning
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = Rule::named)]
    pub allow: Vec<Rule>,
}

impl From<CriteriaOptions> for Criteria {
    fn from(CriteriaOptions { expect, deny, allow }: CriteriaOptions) -> Self {
        Self { expected: expect, deny, allow }
    }
}

pub async fn run(options: Options) -> anyhow::Result<Outcome> {
    let verdict =
        Control::new(&options.url)?.verdict(&options.api_key, &options.criteria.into()).await?;
    report::print(&match options.json {
        true => format!("{}\n", serde_json::to_string_pretty(&verdict)?),
        false => report::verdict_text(&verdict),
    });
    if let Some(path) = &options.junit {
        report::save(path, &report::verdict_junit(&verdict)?)?;
    }
    Ok(verdict.result)
}
