//! The `umavez` binary.

mod check;
mod health;
mod instance;
mod log;
mod options;
mod serve;
mod verdict;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use clap::builder::PossibleValuesParser;
use clap::{Parser, Subcommand};
use umavez_http::profile::Profiles;
use umavez_verdict::Outcome;

/// What a shell gives for a command that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

/// The system's allocator took a quarter of the gateway's time under load.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A sandbox payment gateway that proves whether an integration can charge twice.
#[derive(Parser)]
#[command(name = "umavez", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the gateway
    Serve(Box<options::Options>),
    /// Put a payment client through every failure, and say whether it can pay twice
    Check(Box<check::Options>),
    /// Judge all that an account's client has done so far
    Verdict(verdict::Options),
    /// Print one OpenAPI document
    Openapi {
        #[arg(value_parser = PossibleValuesParser::new(umavez_http::document_names(&Profiles::new(umavez_profiles::ALL))))]
        name: String,
    },
    /// Exit 0 when a gateway is ready
    Health(health::Options),
}

fn main() -> ExitCode {
    temp_env::with_vars_unset(empty_variables(), || {
        let command = Cli::parse().command;
        let runtime = tokio::runtime::Runtime::new().expect("the runtime starts");
        let code = runtime.block_on(run(command));
        // An interrupted start may have left PostgreSQL recovering. Its janitor stops it once we are gone.
        runtime.shutdown_timeout(Duration::from_secs(2));
        code
    })
}

/// Empty means unset: `NAME=` is how a `.env` file or a CI job leaves a variable out.
fn empty_variables() -> Vec<OsString> {
    let is_empty_and_ours = |(name, value): &(OsString, OsString)| {
        name.as_encoded_bytes().starts_with(b"UMAVEZ_")
            && value.as_encoded_bytes().trim_ascii().is_empty()
    };
    std::env::vars_os().filter(is_empty_and_ours).map(|(name, _)| name).collect()
}

async fn run(command: Command) -> ExitCode {
    let outcome = match command {
        Command::Serve(options) => serve::run(*options).await,
        Command::Check(options) => return judged(check::run(*options).await),
        Command::Verdict(options) => return judged(verdict::run(options).await),
        Command::Openapi { name } => print_document(&name),
        Command::Health(options) => health::run(options).await,
    };
    outcome.map_or_else(
        |error| {
            eprintln!("umavez: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Exit code 1 blames the client, so a judge that could not do its work is inconclusive.
fn judged(outcome: anyhow::Result<Outcome>) -> ExitCode {
    ExitCode::from(outcome.map_or_else(
        |error| {
            eprintln!("umavez: {error:#}");
            match error.downcast_ref() {
                Some(umavez_check::Error::Interrupted) => INTERRUPTED,
                _ => Outcome::Inconclusive.exit_code(),
            }
        },
        Outcome::exit_code,
    ))
}

fn print_document(name: &str) -> anyhow::Result<()> {
    let document =
        umavez_http::document(&Profiles::new(umavez_profiles::ALL), name, "http://localhost:8080")
            .expect("clap checked the name");
    Ok(std::io::stdout().write_all(document.as_bytes())?)
}
