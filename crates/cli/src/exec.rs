//! `umavez exec`.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::os::unix::process::ExitStatusExt;

use anyhow::Context;
use rustix::process::{Pid, Signal, kill_process};
use tokio::process::Command;
use umavez_http::profile::Profiles;

use crate::instance::Instance;
use crate::log;
use crate::options::{self, AllowedHost};
use crate::signals::StopSignals;

/// What `env` and `docker run` give for a failure of their own, and for a command that cannot start.
pub const OWN_FAILURE: u8 = 125;
const NOT_STARTED: u8 = 127;
/// A shell adds this to the number of the signal that ended a command.
const SIGNALLED: i32 = 128;

const HELP: &str = "\
The command is given UMAVEZ_URL. With a private gateway it is also given UMAVEZ_API_KEY,
UMAVEZ_ADMIN_TOKEN and UMAVEZ_WEBHOOK_SECRET. Its exit code becomes ours.

Example: umavez exec -- pytest";

#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Options {
    /// A gateway that is already running [default: start a private one]
    #[arg(long, env = "UMAVEZ_URL", value_parser = umavez_check::gateway_url)]
    url: Option<String>,

    /// The key of the private gateway's account [default: sk_test_demo]
    #[arg(long, env = "UMAVEZ_API_KEY", value_name = "KEY", hide_env_values = true)]
    api_key: Option<String>,

    /// Also send this name to that profile of the private gateway
    #[arg(long, value_name = "NAME=PROFILE", value_delimiter = ',', conflicts_with = "url")]
    #[arg(value_parser = AllowedHost::with_profile)]
    allow_host: Vec<AllowedHost>,

    /// The program and its arguments. No shell reads them
    #[arg(trailing_var_arg = true, required = true)]
    command: Vec<OsString>,
}

pub async fn run(options: Options, profiles: Profiles) -> anyhow::Result<u8> {
    log::errors_only();
    let mut command = Command::new(&options.command[0]);
    command
        .args(&options.command[1..])
        .envs(options.api_key.iter().map(|key| ("UMAVEZ_API_KEY", key)));
    if let Some(url) = &options.url {
        return intercept(command, url, &profiles).await;
    }
    let gateway = options::Options {
        allow_host: options.allow_host,
        api_key: options.api_key,
        admin_token: None,
        webhook_secret: None,
        ..options::Options::private(None, &profiles)
    };
    let instance = Instance::start(gateway, profiles.clone()).await;
    let instance = instance.context("cannot start a private gateway (--url uses a running one)")?;
    command
        .env("UMAVEZ_API_KEY", &instance.credentials.api_key)
        .env("UMAVEZ_ADMIN_TOKEN", &instance.credentials.admin_token)
        .env("UMAVEZ_WEBHOOK_SECRET", &instance.credentials.webhook_secret);
    let code = intercept(command, &format!("http://{}", instance.address), &profiles).await;
    instance.stop().await;
    code
}

async fn intercept(mut command: Command, url: &str, profiles: &Profiles) -> anyhow::Result<u8> {
    let interception = crate::intercept::start(url, profiles, None).await?;
    let mut signals = StopSignals::listen_with_hang_up()?;
    command.env("UMAVEZ_URL", url).envs(interception.environment.iter().cloned());
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) => {
            eprintln!("umavez: cannot start {:?}: {error}", command.as_std().get_program());
            return Ok(NOT_STARTED);
        }
    };
    let id = child
        .id()
        .and_then(|id| Pid::from_raw(id.cast_signed()))
        .expect("it has not been waited for");
    let status = loop {
        let signal = tokio::select! {
            status = child.wait() => break status?,
            signal = signals.receive() => signal,
        };
        // A terminal sends Ctrl-C to the command itself, and a second one would cut its cleanup short.
        if signal != Signal::INT || !std::io::stdin().is_terminal() {
            // The only failure is that it has just ended.
            let _ = kill_process(id, signal);
        }
    };
    let code = status.code().or(status.signal().map(|signal| SIGNALLED + signal));
    Ok(code.and_then(|code| code.try_into().ok()).unwrap_or(OWN_FAILURE))
}
