//! `umavez exec`.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;

use anyhow::Context;
use rustix::process::Signal;
use umavez_http::profile::Profiles;
use umavez_supervisor::Supervised;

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
UMAVEZ_ADMIN_TOKEN and UMAVEZ_WEBHOOK_SECRET. Its exit code becomes ours, and
whatever it leaves running is stopped.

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
    if let Some(url) = &options.url {
        let key = Vec::from_iter(options.api_key.as_deref().map(|key| ("UMAVEZ_API_KEY", key)));
        return intercept(&options.command, &key, url, &profiles).await;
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
    let credentials = [
        ("UMAVEZ_API_KEY", &*instance.credentials.api_key),
        ("UMAVEZ_ADMIN_TOKEN", &*instance.credentials.admin_token),
        ("UMAVEZ_WEBHOOK_SECRET", &*instance.credentials.webhook_secret),
    ];
    let url = format!("http://{}", instance.address);
    let code = intercept(&options.command, &credentials, &url, &profiles).await;
    instance.stop().await;
    code
}

async fn intercept(
    words: &[OsString],
    credentials: &[(&str, &str)],
    url: &str,
    profiles: &Profiles,
) -> anyhow::Result<u8> {
    let interception = crate::intercept::start(url, profiles, None).await?;
    crate::intercept::notices(&interception).for_each(|notice| eprintln!("umavez: {notice}"));
    let mut signals = StopSignals::listen_with_hang_up()?;
    let mut command = interception.isolation.command(words)?;
    command
        .envs(credentials.iter().copied())
        .env("UMAVEZ_URL", url)
        .envs(interception.environment.iter().cloned());
    let mut command = Supervised::spawn(command, std::io::stdin().as_fd())?;
    let status = loop {
        let signal = tokio::select! {
            status = command.wait() => break status,
            signal = signals.receive() => signal,
        };
        // A terminal sends Ctrl-C to the command itself, and a second one would cut its cleanup short.
        if signal != Signal::INT || !std::io::stdin().is_terminal() {
            command.signal(signal).await;
        }
    };
    // A worker that the command has left behind must not outlive the interception.
    command.stop().await;
    let status = match status {
        Ok(status) => status,
        Err(error) => {
            eprintln!("umavez: cannot start {:?}: {error}", words[0]);
            return Ok(NOT_STARTED);
        }
    };
    match interception.ensure_nothing_was_missed().await {
        Err(error) if status.success() => return Err(error),
        Err(error) => eprintln!("umavez: {error:#}"),
        Ok(()) => {}
    }
    let code = status.code().or(status.signal().map(|signal| SIGNALLED + signal));
    Ok(code.and_then(|code| code.try_into().ok()).unwrap_or(OWN_FAILURE))
}
