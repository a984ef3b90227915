//! What a user asks for, and what is refused before a request is sent.

use reqwest::Url;

use crate::{Error, Profile, Rule};

pub struct Plan {
    pub profiles: Vec<&'static Profile>,
    /// As [`base_url`] gives it.
    pub base_url: String,
    pub credential: Credential,
    /// Whether withdrawals and transfers may be sent.
    pub payouts: bool,
    /// Ids or families. None means every rule.
    pub only: Vec<String>,
    pub skip: Vec<String>,
}

pub enum Credential {
    /// Every check runs in this key's account, through the profile's routes alone.
    ApiKey(String),
    /// Of an Umavez gateway. Every check gets an account of its own, with its clock and faults.
    AdminToken(String),
}

impl Plan {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        let option = match &self.credential {
            Credential::ApiKey(key) if looks_live(key) => return Err(Error::LiveKey),
            Credential::ApiKey(_) => "--api-key",
            Credential::AdminToken(_) => "--admin-token",
        };
        if self.secret().is_empty() || !self.secret().chars().all(|c| matches!(c, ' '..='~')) {
            return Err(Error::MalformedCredential { option });
        }
        let rules = Vec::from_iter(self.profiles.iter().flat_map(|profile| profile.rules()));
        let is_unknown = |name: &&String| !rules.iter().any(|rule| rule.is_named(name));
        if let Some(name) = self.only.iter().chain(&self.skip).find(is_unknown) {
            return Err(Error::NoSuchRule(name.clone()));
        }
        rules.iter().any(|rule| self.wants(rule)).then_some(()).ok_or(Error::NoRules)
    }

    pub(crate) fn wants(&self, rule: &Rule) -> bool {
        let is_in = |names: &[String]| names.iter().any(|name| rule.is_named(name));
        (self.only.is_empty() || is_in(&self.only)) && !is_in(&self.skip)
    }

    pub(crate) fn secret(&self) -> &str {
        let (Credential::ApiKey(secret) | Credential::AdminToken(secret)) = &self.credential;
        secret
    }

    pub(crate) fn has_admin_token(&self) -> bool {
        matches!(self.credential, Credential::AdminToken(_))
    }
}

/// Mercado Pago's production tokens begin with `APP_USR`, and the others say so in a word.
fn looks_live(key: &str) -> bool {
    let key = key.to_lowercase();
    let mut words = key.split(|c: char| !c.is_ascii_alphanumeric());
    key.contains("app_usr") || words.any(|word| ["live", "prod", "production"].contains(&word))
}

/// Checks an address that a user typed, and gives it with no final slash.
pub fn base_url(text: &str) -> Result<String, &'static str> {
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.query().or(url.fragment()).or(url.password()).is_none()
            && url.username().is_empty()
    };
    let url = Url::parse(text.trim()).ok().filter(is_plain).ok_or(
        "must begin with http:// or https://, and have no query or password, as in http://localhost:8080",
    )?;
    Ok(url.as_str().trim_end_matches('/').to_owned())
}
