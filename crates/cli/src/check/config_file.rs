//! `umavez.toml`, which holds options of `umavez check`.

use anyhow::{Context, anyhow, bail};
use clap::Parser;

use super::Options;
use crate::verdict::CriteriaOptions;

pub const FILE: &str = "umavez.toml";

impl Options {
    /// Fills in from the file whatever the command line leaves out, and refuses options that conflict.
    pub fn with_file(self) -> anyhow::Result<Self> {
        let file = match std::fs::read_to_string(FILE) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
            text => text.with_context(|| format!("cannot read {FILE}"))?,
        };
        let file = Self::from_toml(&file).with_context(|| format!("in {FILE}"))?;
        fn either<T>(given: Vec<T>, saved: Vec<T>) -> Vec<T> {
            if given.is_empty() { saved } else { given }
        }
        let options = Self {
            profile: self.profile.or(file.profile),
            scenario: either(self.scenario, file.scenario),
            depth: self.depth.or(file.depth),
            fail_fast: self.fail_fast || file.fail_fast,
            start: self.start.or(file.start),
            webhook_url: self.webhook_url.or(file.webhook_url),
            webhook_events: either(self.webhook_events, file.webhook_events),
            state: self.state.or(file.state),
            settle: self.settle.or(file.settle),
            criteria: CriteriaOptions {
                expect: either(self.criteria.expect, file.criteria.expect),
                deny: either(self.criteria.deny, file.criteria.deny),
                allow: either(self.criteria.allow, file.criteria.allow),
            },
            patience: self.patience.or(file.patience),
            timeout: self.timeout.or(file.timeout),
            jobs: self.jobs.or(file.jobs),
            junit: self.junit.or(file.junit),
            html: self.html.or(file.html),
            json: self.json || file.json,
            url: self.url.or(file.url),
            admin_token: self.admin_token.or(file.admin_token).filter(|token| !token.is_empty()),
            api_key: self.api_key.or(file.api_key),
            client_url: self.client_url.or(file.client_url),
            listen: self.listen.or(file.listen),
            intercept: self.intercept || file.intercept,
            allow_host: either(self.allow_host, file.allow_host),
            command: either(self.command, file.command),
        };
        match &options {
            Self { profile: None, .. } => bail!("give --profile, or `profile` in {FILE}"),
            Self { command, .. } if command.is_empty() => {
                bail!("give the command that places an order after --, or as `command` in {FILE}")
            }
            Self { api_key: Some(_), url: None, .. } => bail!("--api-key needs --url"),
            Self { listen: Some(_), url: Some(_), .. } => {
                bail!("--listen is for a private gateway, so not with --url")
            }
            Self { allow_host, url: Some(_), .. } if !allow_host.is_empty() => {
                bail!("with --url, give --allow-host to the `umavez serve` that runs there")
            }
            Self { intercept: true, client_url: Some(_), .. } => {
                bail!("--intercept reaches no container or other machine, so not with --client-url")
            }
            _ => Ok(options),
        }
    }

    /// The file's keys become arguments, so both are checked by the same rules.
    fn from_toml(text: &str) -> anyhow::Result<Self> {
        use toml::Value;

        // The parser would keep a carriage return inside a string of several lines, and sh takes it for a letter.
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let mut table: toml::Table = text.parse()?;
        let command = match table.remove("command") {
            None => Vec::new(),
            Some(Value::String(script)) => vec!["sh".into(), "-c".into(), script],
            Some(words) => words
                .try_into()
                .map_err(|_| anyhow!("command must be a string or a list of strings"))?,
        };
        let mut arguments = vec!["check".to_owned()];
        for (key, value) in table {
            let option = format!("--{}", key.replace('_', "-"));
            for value in value.as_array().cloned().unwrap_or_else(|| vec![value]) {
                arguments.extend(match value {
                    Value::Boolean(is_set) => is_set.then(|| option.clone()),
                    Value::String(text) => Some(format!("{option}={text}")),
                    Value::Integer(number) => Some(format!("{option}={number}")),
                    other => bail!(
                        "{key} cannot be a {}: write it as on the command line",
                        other.type_str()
                    ),
                });
            }
        }
        let options = Self::try_parse_from(arguments).map_err(|error| {
            let problem = error.to_string();
            let lines = problem
                .lines()
                .map(str::trim)
                .filter(|line| line.starts_with("error: ") || line.contains("similar"));
            anyhow!(Vec::from_iter(lines.map(|line| line.trim_start_matches("error: "))).join("; "))
        })?;
        Ok(Self { command, ..options })
    }
}
