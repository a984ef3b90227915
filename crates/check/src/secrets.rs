//! The credentials that must stay out of reports, which end up in logs and in CI artifacts.
//!
//! Each is replaced by the name of the variable that holds it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use reqwest::Method;
use serde_json::Value;

use crate::{Control, ControlError, shell_word};

pub const API_KEY: &str = "$UMAVEZ_API_KEY";
pub const WEBHOOK_SECRET: &str = "$UMAVEZ_WEBHOOK_SECRET";
const ADMIN_TOKEN: &str = "$UMAVEZ_ADMIN_TOKEN";

/// Each secret with its variable. The longest comes first, since one may hold another.
#[derive(Clone, Default)]
pub struct Secrets(Vec<(String, &'static str)>);

impl Secrets {
    /// These credentials, and the webhook secret of the key's account.
    pub async fn of(
        control: &Control,
        admin_token: Option<&str>,
        api_key: Option<&str>,
    ) -> Result<Self, ControlError> {
        let mut secrets = Self::default();
        secrets.add(admin_token, ADMIN_TOKEN);
        secrets.add(api_key, API_KEY);
        if let Some(api_key) = api_key {
            let account: Value = control.call(api_key, Method::GET, "/account", None).await?;
            secrets.add(account["webhookSecret"].as_str(), WEBHOOK_SECRET);
        }
        Ok(secrets)
    }

    /// A credential that everyone knows may be shown.
    pub fn except(mut self, public: &[&str]) -> Self {
        self.0.retain(|(secret, _)| !public.contains(&secret.as_str()));
        self
    }

    pub(crate) fn add(&mut self, secret: Option<&str>, variable: &'static str) {
        let secret = secret.map(str::trim).filter(|secret| !secret.is_empty());
        self.0.extend(secret.map(|secret| (secret.to_owned(), variable)));
        self.0.sort_by_key(|(secret, _)| std::cmp::Reverse(secret.len()));
    }

    /// It also drops terminal styles, which may be inside a secret, as after `grep --color`.
    pub fn hide(&self, text: &str) -> String {
        let mut text = anstream::adapter::strip_str(text).to_string();
        for (secret, variable) in &self.0 {
            for spelling in spellings(secret) {
                text = text.replace(&spelling, variable);
            }
        }
        text
    }

    /// Hides them in words that are quoted for a shell, which will then read each from its variable.
    pub fn hide_in_shell_words(&self, quoted: &str) -> String {
        let words = shlex::split(quoted).unwrap_or_default();
        match words.iter().any(|word| self.0.iter().any(|(secret, _)| word.contains(secret))) {
            true => Vec::from_iter(words.iter().map(|word| self.quote(word))).join(" "),
            false => quoted.to_owned(),
        }
    }

    fn quote(&self, word: &str) -> String {
        let split =
            self.0.iter().find_map(|(secret, variable)| Some((word.split_once(secret)?, variable)));
        let Some(((before, after), variable)) = split else { return shell_word(word) };
        let part = |text: &str| if text.is_empty() { String::new() } else { self.quote(text) };
        format!("{}\"{variable}\"{}", part(before), part(after))
    }

    pub(crate) fn longest_bytes(&self) -> usize {
        self.0
            .iter()
            .flat_map(|(secret, _)| spellings(secret))
            .map(|each| each.len())
            .max()
            .unwrap_or(0)
    }
}

/// A secret as it is, in a URL, and in Base64, as `curl --verbose` shows it in a Basic credential.
fn spellings(secret: &str) -> impl Iterator<Item = String> {
    // Base64 takes three bytes at a time, so the spelling depends on where in a group the secret starts.
    let in_base64 = (0..3).filter_map(|start| {
        let rest = secret.as_bytes().get(start..).filter(|rest| rest.len() >= 6)?;
        Some(BASE64_STANDARD_NO_PAD.encode(&rest[..rest.len() / 3 * 3]))
    });
    let in_url = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
    [secret.to_owned(), in_url].into_iter().chain(in_base64)
}
