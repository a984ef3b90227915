//! What to check, where, and how patiently.

use std::num::NonZeroUsize;
use std::time::Duration;

use crate::Scenario;

pub struct Plan {
    pub profile: Profile,
    /// The program and its arguments.
    pub command: Vec<String>,
    /// The gateway, with no prefix and no final slash.
    pub url: String,
    /// The gateway, as the command reaches it.
    pub client_url: String,
    pub access: Access,
    /// Empty for all of them.
    pub scenarios: Vec<Scenario>,
    /// For one run of the command.
    pub timeout: Duration,
    pub jobs: NonZeroUsize,
    /// The options, quoted for a shell, that a command to repeat one scenario must carry.
    pub repeat_options: Vec<String>,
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
}

pub enum Access {
    /// Each trial gets an account of its own.
    AdminToken(String),
    /// Every trial uses this account, as an application that is already running must.
    ApiKey(String),
}

impl Plan {
    /// The trials that follow the clean run.
    pub(crate) fn trials<'r>(&self, routes: &'r [String]) -> Vec<(Scenario, Option<&'r str>)> {
        let chosen = Scenario::ALL
            .into_iter()
            .filter(|each| self.scenarios.is_empty() || self.scenarios.contains(each));
        let on_routes = |scenario| match scenario {
            Scenario::Clean => Vec::new(),
            Scenario::TwoOrders => vec![(scenario, None)],
            _ => routes.iter().map(|route| (scenario, Some(route.as_str()))).collect(),
        };
        chosen.flat_map(on_routes).collect()
    }

    /// The shell command that runs this scenario alone.
    pub(crate) fn repeat(&self, scenario: Scenario) -> String {
        let words = self.command.iter().map(|word| shell_word(word));
        let options =
            self.repeat_options.iter().map(|option| format!(" {option}")).collect::<String>();
        let command = words.collect::<Vec<_>>().join(" ");
        format!(
            "umavez check --profile {} --scenario {scenario}{options} -- {command}",
            self.profile.name
        )
    }
}

/// Quotes one word for a POSIX shell.
pub fn shell_word(word: &str) -> String {
    shlex::try_quote(word).expect("a process's arguments hold no NUL").into_owned()
}
