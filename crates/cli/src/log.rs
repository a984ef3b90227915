//! The log, on standard error. `UMAVEZ_LOG` sets its levels, as in `warn` or `info,umavez_gateway=debug`.

use std::io::IsTerminal;

use tracing_subscriber::EnvFilter;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    /// One JSON object a line
    Json,
}

pub fn start(format: LogFormat) {
    let filter = EnvFilter::try_from_env("UMAVEZ_LOG").unwrap_or_else(|_| "info,sqlx=error".into());
    let log = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .log_internal_errors(false);
    match format {
        LogFormat::Text => log.with_ansi(std::io::stderr().is_terminal()).init(),
        LogFormat::Json => log.json().flatten_event(true).init(),
    }
}

/// Beside a user's command, a gateway speaks only of its own faults, which nothing else would explain.
pub fn errors_only() {
    let log = tracing_subscriber::fmt().with_env_filter("umavez=error");
    log.with_writer(std::io::stderr).with_ansi(false).init();
}
