//! The user's side of one trial: the command that places an order, the application, and its state.

use std::net::{Ipv4Addr, Ipv6Addr, TcpListener};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use serde::Deserialize;
use tempfile::TempDir;
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use crate::account::Account;
use crate::process::{Exit, Invocation};
use crate::{Plan, Secrets, secrets, state};

const PORT_POLL: Duration = Duration::from_millis(25);

/// Below the ports that systems give to outgoing connections, so that none is taken between the
/// choice and the application's start.
const PORTS: std::ops::Range<u32> = 10_000..32_000;

/// What the shop believes of an order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub struct ShopState {
    pub status: OrderStatus,
    #[serde(default, deserialize_with = "state::count_or_flag")]
    pub fulfilled: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum OrderStatus {
    Paid,
    Pending,
    Failed,
    /// The shop has no such order yet.
    None,
}

pub struct Client<'a> {
    plan: &'a Plan,
    environment: Vec<(&'static str, String)>,
    secrets: Secrets,
    pub order: Uuid,
    port: Option<u16>,
    /// It holds the application's task while that runs.
    application: JoinSet<Exit>,
    pub application_output: String,
    kill: CancellationToken,
    stop: CancellationToken,
    _folder: Option<TempDir>,
}

impl<'a> Client<'a> {
    pub fn new(
        plan: &'a Plan,
        account: &Account,
        port: Option<u16>,
        stop: &CancellationToken,
    ) -> Self {
        let folder = port.and_then(|_| TempDir::with_prefix("umavez-app-").ok());
        let mut environment = vec![
            ("UMAVEZ_URL", plan.client_url.clone()),
            ("UMAVEZ_BASE_URL", format!("{}{}", plan.client_url, plan.profile.prefix)),
            ("UMAVEZ_API_KEY", account.api_key.clone()),
        ];
        environment.extend(plan.profile_url().map(|url| ("UMAVEZ_PROFILE_URL", url)));
        environment
            .extend(account.webhook_secret.clone().map(|secret| ("UMAVEZ_WEBHOOK_SECRET", secret)));
        environment.extend(port.map(|port| ("UMAVEZ_APP_PORT", port.to_string())));
        environment.extend(
            folder.as_ref().map(|folder| ("UMAVEZ_APP_DIR", folder.path().display().to_string())),
        );
        environment.extend(proxy_exceptions(&plan.client_url));
        environment.extend(plan.interception.iter().cloned());
        let mut secrets = plan.secrets.clone();
        secrets.add(Some(&account.api_key), secrets::API_KEY);
        secrets.add(account.webhook_secret.as_deref(), secrets::WEBHOOK_SECRET);
        Self {
            plan,
            environment,
            secrets,
            order: Uuid::new_v4(),
            port,
            application: JoinSet::new(),
            application_output: String::new(),
            kill: CancellationToken::new(),
            stop: stop.child_token(),
            _folder: folder,
        }
    }

    pub fn place_order(&self) -> impl Future<Output = Exit> + use<> {
        self.invocation(self.plan.command.clone(), self.plan.timeout).run()
    }

    /// Kills every command that is running, and the application.
    pub async fn crash(&mut self) {
        std::mem::take(&mut self.kill).cancel();
        self.collect_application().await;
    }

    /// Starts the application unless it is running, and waits for its port. The error is for the user.
    pub async fn start_application(&mut self) -> Result<(), String> {
        if let Some(Ok(exit)) = self.application.try_join_next() {
            self.application_output += &exit.output;
        }
        let Some(start) =
            self.plan.start.as_ref().filter(|_| self.port.is_some() && self.application.is_empty())
        else {
            return Ok(());
        };
        self.application.spawn(self.invocation(shell(start), Duration::MAX).run());
        let deadline = Instant::now() + self.plan.timeout;
        while !self.application_listens().await {
            if let Some(Ok(exit)) = self.application.try_join_next() {
                self.application_output += &exit.output;
                return Err("The application ended before it listened on $UMAVEZ_APP_PORT. --start must run it in the \
                            foreground."
                    .to_owned());
            }
            if Instant::now() >= deadline {
                return Err("The application did not listen on $UMAVEZ_APP_PORT in time. If it is only slow, raise \
                            --timeout."
                    .to_owned());
            }
            sleep(PORT_POLL).await;
        }
        Ok(())
    }

    /// It is false with no `--start`.
    pub async fn application_listens(&self) -> bool {
        let Some(port) = self.port.filter(|_| self.plan.start.is_some()) else { return false };
        let addresses = [(Ipv4Addr::LOCALHOST, port).into(), (Ipv6Addr::LOCALHOST, port).into()];
        TcpStream::connect::<&[std::net::SocketAddr]>(&addresses).await.is_ok()
    }

    pub async fn stop_application(&mut self) {
        self.stop.cancel();
        self.collect_application().await;
    }

    /// `None` with no `--state`. The error is for the user.
    pub async fn state(&self) -> Result<Option<ShopState>, String> {
        let Some(command) = &self.plan.state else { return Ok(None) };
        let (exit, answer) = self.invocation(shell(command), self.plan.timeout).ask().await;
        let problem = match state::read(&answer) {
            Ok(state) if exit.succeeded() => return Ok(Some(state)),
            Ok(_) => String::new(),
            Err(problem) => format!(" Its answer on standard output {problem}."),
        };
        let printed = self.secrets.hide(&String::from_utf8_lossy(&answer)) + &exit.output;
        Err(format!(
            "The --state command must exit 0 and print JSON such as {{\"status\": \"paid\", \"fulfilled\": 1}}, where \
             the status is paid, pending or failed, or none if there is no such order yet. It {} and printed {:?}.{problem}",
            exit.ending,
            printed.trim().chars().take(300).collect::<String>(),
        ))
    }

    async fn collect_application(&mut self) {
        if let Some(Ok(exit)) = self.application.join_next().await {
            self.application_output += &exit.output;
        }
    }

    fn invocation(&self, words: Vec<String>, timeout: Duration) -> Invocation {
        let order = [("UMAVEZ_ORDER_ID", self.order.to_string())];
        let environment = [&self.environment[..], &order].concat();
        Invocation {
            words,
            environment,
            isolation: self.plan.isolation.clone(),
            secrets: self.secrets.clone(),
            timeout,
            kill: self.kill.clone(),
            stop: self.stop.clone(),
        }
    }
}

/// No port comes twice in a check of ordinary size, so an application may name its files after it.
pub fn free_port() -> Option<u16> {
    static NEXT: LazyLock<AtomicU32> = LazyLock::new(|| rand::random_range(PORTS).into());
    let next = || PORTS.start + NEXT.fetch_add(1, Ordering::Relaxed) % (PORTS.end - PORTS.start);
    let mut ports = PORTS.filter_map(|_| u16::try_from(next()).ok());
    ports.find(|&port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok())
}

fn shell(command: &str) -> Vec<String> {
    ["sh", "-c", command].map(str::to_owned).into()
}

/// The variables that keep a proxy named in the environment away from the gateway and from this
/// machine. The user's own exceptions stay, and so does the proxy for every other host.
fn proxy_exceptions(gateway_url: &str) -> [(&'static str, String); 2] {
    const NAMES: [&str; 2] = ["no_proxy", "NO_PROXY"];
    let url = reqwest::Url::parse(gateway_url).ok();
    let gateway = url.as_ref().and_then(|url| url.host_str()).unwrap_or_default();
    let own = NAMES.map(|name| std::env::var(name).unwrap_or_default());
    let hosts = [&own[0], &own[1], gateway.trim_matches(['[', ']']), "localhost", "127.0.0.1"];
    // A star means every host only when it stands alone.
    let list = match hosts.contains(&"*") {
        true => "*".to_owned(),
        false => Vec::from_iter(hosts.into_iter().filter(|host| !host.is_empty())).join(","),
    };
    NAMES.map(|name| (name, list.clone()))
}
