//! The `umavez` command, which wires the crates together. It is a library so that a test can run it
//! with a profile of its own.

mod check;
mod contract;
mod credentials;
mod exec;
mod files;
mod health;
mod instance;
mod intercept;
mod listeners;
mod log;
mod old_reports;
mod open_files;
mod options;
mod paths;
mod serve;
mod signals;
mod tls;
mod verdict;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use clap::builder::PossibleValuesParser;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use umavez_http::profile::{HttpProfile, Profiles};
use umavez_verdict::Outcome;

/// What a shell gives for a command that Ctrl-C ended.
const INTERRUPTED: u8 = 130;
const SUCCESS: u8 = 0;
const FAILURE: u8 = 1;

/// A sandbox payment gateway that shows whether an integration can charge twice.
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
    /// Search for failures under which a payment client pays twice
    Check(Box<check::Options>),
    /// Hold any server to a profile's rules: Umavez, your own mock, or a provider's sandbox
    Contract(contract::Options),
    /// Run a command with its calls to the providers' host names sent to the sandbox
    Exec(exec::Options),
    /// Judge all that an account's client has done so far
    Verdict(verdict::Options),
    /// Print one OpenAPI document
    Openapi { name: String },
    /// Print the names of the OpenAPI documents: one for each profile, then the control API's
    Documents,
    /// Exit 0 when a gateway is ready
    Health(health::Options),
}

pub fn main(profiles: &[&'static HttpProfile]) -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == umavez_supervisor::ARGUMENT) {
        return umavez_supervisor::main();
    }
    old_reports::remove();
    let profiles = Profiles::new(profiles);
    temp_env::with_vars_unset(empty_variables(), || {
        let names = PossibleValuesParser::new(umavez_http::document_names(&profiles));
        let with_names =
            |openapi: clap::Command| openapi.mut_arg("name", |name| name.value_parser(names));
        let matches = Cli::command().mut_subcommand("openapi", with_names).get_matches();
        let mut command =
            Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command;
        if let (Command::Contract(options), Some((_, given))) = (&mut command, matches.subcommand())
        {
            options.prefer_command_line(given);
        }
        let runtime = new_runtime().expect("the runtime starts");
        let code = runtime.block_on(run(command, profiles));
        // An interrupted start may have left PostgreSQL recovering. Its janitor stops it once we are gone.
        runtime.shutdown_timeout(Duration::from_secs(2));
        code
    })
}

/// It takes half of the cores. PostgreSQL does more than half of each request's work, usually on the
/// same machine, and threads that compete with it spend their time waking each other.
fn new_runtime() -> std::io::Result<tokio::runtime::Runtime> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(cores.div_ceil(2))
        .enable_all()
        .build()
}

/// Empty means unset: `NAME=` is how a `.env` file or a CI job leaves a variable out.
fn empty_variables() -> Vec<OsString> {
    let is_empty_and_ours = |(name, value): &(OsString, OsString)| {
        name.as_encoded_bytes().starts_with(b"UMAVEZ_")
            && value.as_encoded_bytes().trim_ascii().is_empty()
    };
    std::env::vars_os().filter(is_empty_and_ours).map(|(name, _)| name).collect()
}

async fn run(command: Command, profiles: Profiles) -> ExitCode {
    let code_on_error = match command {
        // Exit code 1 would blame the client, so a judge that could not do its work is inconclusive.
        Command::Check(_) | Command::Verdict(_) => Outcome::Inconclusive.exit_code(),
        Command::Contract(_) => contract::COULD_NOT_RUN,
        Command::Exec(_) => exec::OWN_FAILURE,
        _ => FAILURE,
    };
    let code = match command {
        Command::Serve(options) => serve::run(*options, profiles).await.map(|()| SUCCESS),
        Command::Check(options) => check::run(*options, profiles).await.map(Outcome::exit_code),
        Command::Contract(options) => contract::run(options).await,
        Command::Exec(options) => exec::run(options, profiles).await,
        Command::Verdict(options) => verdict::run(options).await.map(Outcome::exit_code),
        Command::Openapi { name } => print_document(&profiles, &name).map(|()| SUCCESS),
        Command::Documents => print_document_names(&profiles).map(|()| SUCCESS),
        Command::Health(options) => health::run(options).await.map(|()| SUCCESS),
    };
    ExitCode::from(code.unwrap_or_else(|error| {
        eprintln!("umavez: {error:#}");
        if is_interruption(&error) { INTERRUPTED } else { code_on_error }
    }))
}

fn is_interruption(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(umavez_check::Error::Interrupted))
        || matches!(error.downcast_ref(), Some(umavez_contract::Error::Interrupted))
}

fn print_document_names(profiles: &Profiles) -> anyhow::Result<()> {
    print(&(umavez_http::document_names(profiles).join("\n") + "\n"))
}

fn print_document(profiles: &Profiles, name: &str) -> anyhow::Result<()> {
    print(
        &umavez_http::document(profiles, name, "http://localhost:8080")
            .expect("clap checked the name"),
    )
}

fn print(text: &str) -> anyhow::Result<()> {
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}
