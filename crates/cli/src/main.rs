//! The `umavez` binary.

mod health;
mod instance;
mod log;
mod options;
mod serve;

use std::io::Write;
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::{Parser, Subcommand};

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

fn print_document(name: &str) -> anyhow::Result<()> {
    let document =
        umavez_http::document(name, "http://localhost:8080").expect("clap checked the name");
    Ok(std::io::stdout().write_all(document.as_bytes())?)
}
