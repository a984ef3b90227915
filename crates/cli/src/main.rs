//! The `umavez` binary.

mod check;
mod health;
mod instance;
mod log;
mod options;
mod serve;
mod verdict;

use std::io::Write;
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::{Parser, Subcommand};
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
        #[arg(value_parser = PossibleValuesParser::new(umavez_http::document_names()))]
        name: String,
    },
    /// Exit 0 when a gateway is ready
    Health(health::Options),
}

#[tokio::main]
async fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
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
        umavez_http::document(name, "http://localhost:8080").expect("clap checked the name");
    Ok(std::io::stdout().write_all(document.as_bytes())?)
}
