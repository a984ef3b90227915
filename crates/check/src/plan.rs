//! What to check, where, and how patiently.

use std::num::NonZeroUsize;
use std::time::Duration;

use umavez_supervisor::Isolation;
use umavez_verdict::Criteria;

use crate::sequence::Sequence;
use crate::{Scenario, Secrets};

pub struct Plan {
    pub profile: Profile,
    /// The program that places one order, and its arguments.
    pub command: Vec<String>,
    /// A shell command that runs the application.
    pub start: Option<String>,
    /// A shell command that prints what the shop believes of an order.
    pub state: Option<String>,
    /// It may hold `$UMAVEZ_APP_PORT`.
    pub webhook_url: Option<String>,
    /// The types of event that the receiver is sent. With none, it is sent all.
    pub webhook_events: Vec<String>,
    /// The gateway, with no prefix and no final slash.
    pub url: String,
    /// The gateway, as the command reaches it.
    pub client_url: String,
    /// The variables that send the command's calls to a provider's host to the gateway, under `--intercept`.
    pub interception: Vec<(&'static str, String)>,
    /// What keeps a call that interception misses away from the provider.
    pub isolation: Isolation,
    /// A clause that says what interception cannot guarantee on this system.
    pub interception_caveat: Option<String>,
    pub access: Access,
    pub secrets: Secrets,
    /// Empty for a search.
    pub scenarios: Vec<Scenario>,
    /// How many steps a sequence may have.
    pub depth: usize,
    /// No sequence is started once one has failed.
    pub fails_fast: bool,
    pub criteria: Criteria,
    /// For one run of the command.
    pub timeout: Duration,
    /// The cap on a wait for the client to give up.
    pub patience: Duration,
    /// How long the account must be quiet before a run has ended.
    pub settle: Duration,
    /// An earlier search may have left the application with work, which must end first.
    pub waits_for_leftovers: bool,
    pub jobs: NonZeroUsize,
    /// What follows `--scenario` in a command that repeats one, quoted for a shell.
    pub repeat_words: Vec<String>,
}

/// One of the APIs that the gateway says it serves.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    pub name: String,
    pub prefix: String,
    /// The header that carries the API key, with `KEY` in its place.
    pub credential: String,
    /// Some clients choose their environment by how the API key begins.
    pub api_key_prefix: String,
    /// The port that it has to itself on the gateway's host.
    pub port: Option<u16>,
}

pub enum Access {
    /// Each trial gets an account of its own. A gateway that is thrown away need not delete them.
    AdminToken { token: String, deletes_accounts: bool },
    /// Every trial uses this account, as an application that is already running must.
    ApiKey(String),
}

impl Plan {
    /// For an application that may work in the background. It is above the first backoffs of most queues.
    pub const DEFAULT_SETTLE: Duration = Duration::from_secs(5);

    pub(crate) fn borrows_account(&self) -> bool {
        matches!(self.access, Access::ApiKey(_))
    }

    /// Whether the client is a program that keeps running and remembers its orders.
    pub(crate) fn has_application(&self) -> bool {
        self.start.is_some() || self.state.is_some() || self.borrows_account()
    }

    pub(crate) fn subscribes_to(&self, event_type: &str) -> bool {
        self.webhook_events.is_empty() || self.webhook_events.iter().any(|each| each == event_type)
    }

    /// The profile's own port, as the command reaches it.
    pub(crate) fn profile_url(&self) -> Option<String> {
        let gateway = reqwest::Url::parse(&self.client_url).ok()?;
        Some(format!("http://{}:{}", gateway.host_str()?, self.profile.port?))
    }

    /// Whether requests may come while no command is running.
    pub(crate) fn has_background(&self) -> bool {
        self.start.is_some() || !self.settle.is_zero()
    }

    /// The command that places an order, quoted for a shell.
    pub(crate) fn command_line(&self) -> String {
        let words = self.command.iter().map(|word| shell_word(word));
        self.secrets.hide_in_shell_words(&Vec::from_iter(words).join(" "))
    }

    /// The shell command that plays this sequence alone.
    pub(crate) fn repeat(&self, sequence: &Sequence) -> String {
        let scenario = format!("umavez check --scenario {}", shell_word(&sequence.to_string()));
        let words = self.repeat_words.iter().map(|words| self.secrets.hide_in_shell_words(words));
        Vec::from_iter([scenario].into_iter().chain(words)).join(" ")
    }
}

/// Quotes one word for a POSIX shell.
pub fn shell_word(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| format!("{word:?}"), Into::into)
}
