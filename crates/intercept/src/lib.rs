//! Sends a command's calls to the providers' host names into a gateway, with no change to its code.
//!
//! A relay on loopback speaks TLS under those names, and passes the bytes to the gateway as they are,
//! one connection for each, so a fault reaches the client as it would directly. Node and Python are
//! led there by a hook at the socket, because a proxy changes how some of their clients retry. Other
//! programs are led there by `HTTPS_PROXY`.
//!
//! A client can miss all of those, and must then reach nothing. So the command gets no `live_keys`,
//! and a `hosts_file` in which the names lead to `dead_ends`. A call that ends there is one of the `misses`.

mod dead_ends;
mod environment;
mod hosts_file;
mod identity;
mod live_keys;
mod misses;
mod proxy;
mod relay;

use std::fs::File;
use std::net::{Ipv4Addr, SocketAddr};
use std::os::fd::AsFd;

use anyhow::{Context, bail, ensure};
use dead_ends::DeadEndWatch;
pub use identity::Identity;
use misses::Misses;
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use umavez_supervisor::{Isolation, Supervised};

/// It works until it is dropped.
pub struct Interception {
    /// The variables that the command must be given.
    pub environment: Vec<(&'static str, String)>,
    pub isolation: Isolation,
    /// A clause that says what this system cannot guarantee.
    pub caveat: Option<String>,
    misses: Misses,
    watch: Option<DeadEndWatch>,
    _listeners: JoinSet<()>,
    _folder: TempDir,
}

impl Interception {
    /// `names` are in lower case. The gateway is at `gateway_host`, whose addresses are `gateway`.
    pub async fn start(
        names: Vec<String>,
        gateway_host: &str,
        gateway: Vec<SocketAddr>,
    ) -> anyhow::Result<Self> {
        let identity = Identity::new(&names)?;
        let bind = || TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
        let (relay, proxy) = (bind().await?, bind().await?);
        let setup = environment::Setup {
            names: &names,
            ca: &identity.ca,
            relay: relay.local_addr()?,
            proxy: proxy.local_addr()?,
            gateway_host,
        };
        let folder = TempDir::with_prefix("umavez-intercept-")?;
        let environment = setup.write(folder.path()).context("cannot write the hooks")?;

        let dead_ends =
            Vec::from_iter(names.iter().map(|name| (name.clone(), hosts_file::dead_end())));
        let mounts =
            hosts_file::write(folder.path(), &dead_ends).context("cannot write the hosts file")?;
        let mut isolation = Isolation { withheld: live_keys::variables(), mounts };
        let misses = Misses::new();
        let (watch, caveat) = match try_out(&isolation).await {
            Ok(()) => match DeadEndWatch::start(dead_ends, misses.clone()).await {
                Ok(watch) => (Some(watch), None),
                Err(error) => (
                    None,
                    Some(format!(
                        "noticing a call that interception misses not guaranteed, since the system does not report \
                     closed sockets ({error})"
                    )),
                ),
            },
            Err(why) => {
                if let Some(file) = live_keys::env_file() {
                    bail!(
                        "{} holds a key that looks live, and a call that interception missed could take it to \
                         the provider, since {why}. Take the key out of that file, or move the file away",
                        file.display()
                    );
                }
                isolation.mounts.clear();
                (
                    None,
                    Some(format!(
                        "stopping or noticing a call that interception misses not guaranteed, since {why}"
                    )),
                )
            }
        };

        let mut listeners = JoinSet::new();
        listeners
            .spawn(proxy::Proxy::new(names, relay.local_addr()?, misses.clone())?.serve(proxy));
        listeners.spawn(relay::serve(relay, identity.acceptor()?, gateway, misses.clone()));
        Ok(Self {
            environment,
            isolation,
            caveat,
            misses,
            watch,
            _listeners: listeners,
            _folder: folder,
        })
    }

    /// Returns as soon as a call has been missed.
    pub async fn first_miss(&self) {
        self.misses.first().await;
    }

    /// Fails if a call to a provider has not reached the gateway. The error is for the user.
    pub async fn ensure_nothing_was_missed(&self) -> anyhow::Result<()> {
        if let Some(watch) = &self.watch {
            watch.catch_up().await.context("cannot tell whether interception missed a call")?;
        }
        let misses = self.misses.all();
        ensure!(
            misses.is_empty(),
            "interception missed a call: the command {}. The call failed, and reached neither the sandbox nor \
             the real provider. docs/hosts.md says which clients are covered, and what the others can use",
            misses.join(", and ")
        );
        Ok(())
    }
}

/// Only an attempt shows whether a system allows the mounts, since a container or AppArmor may forbid any step.
async fn try_out(isolation: &Isolation) -> std::io::Result<()> {
    let command = isolation.command(&["/bin/sh", "-c", ":"])?;
    let mut command = Supervised::spawn(command, File::open("/dev/null")?.as_fd())?;
    let status = command.wait().await;
    command.stop().await;
    status?.success().then_some(()).ok_or_else(|| std::io::Error::other("a trial command failed"))
}
