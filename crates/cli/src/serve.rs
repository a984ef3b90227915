//! `umavez serve`.

use std::io::Write;

use umavez_gateway::DEMO_API_KEY;
use umavez_http::profile::Profiles;

use crate::instance::Instance;
use crate::options::Options;
use crate::signals::StopSignals;
use crate::{log, open_files};

pub async fn run(options: Options, profiles: Profiles) -> anyhow::Result<()> {
    log::start(options.log_format);
    // If this fails, the server takes fewer connections and logs how many.
    let _ = open_files::raise_limit();

    let mut signals = StopSignals::listen()?;
    let instance = tokio::select! {
        instance = Instance::start(options, profiles) => instance?,
        _ = signals.receive() => {
            tracing::info!("stopped before it was ready");
            return Ok(());
        }
    };
    // Whoever started us may have stopped reading after the first line.
    let _ = std::io::stdout().write_all(welcome(&instance).as_bytes());

    signals.receive().await;
    tracing::info!("finishing the work in flight; a second signal stops at once");
    tokio::select! {
        () = instance.stop() => Ok(()),
        _ = signals.receive() => anyhow::bail!("stopped before the work in flight had finished"),
    }
}

fn welcome(instance: &Instance) -> String {
    let url = instance.public_url();
    // Standard output often ends up in a log, so a credential that the user gave is never printed.
    let (key, console) = match instance.credentials.api_key.as_str() {
        DEMO_API_KEY if instance.has_given_key => (DEMO_API_KEY, "/console/demo"),
        _ => ("$UMAVEZ_API_KEY", "/console"),
    };
    let others = instance.others.iter().map(|(what, url)| format!("{what}: {url}\n"));
    let others = String::from_iter(others);
    let made = instance.credentials.made.iter().map(|(name, value)| format!("{name}={value}\n"));
    let made = match String::from_iter(made) {
        none if none.is_empty() => none,
        lines => format!("\nThis gateway made these credentials, as none were given:\n{lines}"),
    };
    format!(
        r#"listening on http://{address}
{others}console:  {url}{console}
API docs: {url}/docs
{made}
Send this twice, and one Pix charge is made:

curl -i {url}/pix/v1/transactions \
  -H "Authorization: Bearer {key}" -H "Idempotency-Key: order-1001-t1" -H "Content-Type: application/json" \
  -d '{{"amount": 25.50, "payer": {{"name": "Cliente Teste", "document": "123.456.789-09"}}}}'

"#,
        address = instance.address
    )
}
