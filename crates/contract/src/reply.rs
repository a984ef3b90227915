//! A response, and the claims that checks make about one.

use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::json::Json;
use crate::outcome::{Outcome, Stop, ensure, same};
use crate::profile::Profile;
use crate::server::Response;
use crate::session::Session;

/// What a rate limit or a proxy in trouble answers. Unless a rule asks for one, it blames no rule.
const NOT_THE_APIS_OWN: [u16; 4] = [429, 502, 503, 504];

#[derive(Clone)]
pub struct Reply {
    /// The method and path of its request.
    pub line: String,
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    /// `null` when the body is not JSON.
    pub json: Value,
    profile: &'static Profile,
    is_ours: bool,
}

impl Reply {
    pub fn new(session: &Session, line: String, response: Response) -> Self {
        let Response { status, headers, text } = response;
        let json = serde_json::from_str(&text).unwrap_or_default();
        let (profile, is_ours) = (session.profile, session.is_ours());
        Self { line, status, headers, text, json, profile, is_ours }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// Whether the answer says that real money is moving, which a key's spelling need not.
    pub fn is_live(&self) -> bool {
        let environment = self.json["data"]["environment"].as_str();
        self.json["livemode"] == true
            || self.json["live_mode"] == true
            || matches!(environment, Some("live" | "production"))
    }

    /// Whether it speaks of the idempotency key, in any of the providers' languages.
    pub fn is_about_the_key(&self) -> bool {
        self.text.to_lowercase().contains("idempot")
    }

    fn first_text(&self, pointers: &[&str]) -> &str {
        pointers.iter().find_map(|at| self.json.pointer(at)?.as_str()).unwrap_or_default()
    }

    /// Empty if it is not the profile's error body.
    pub fn code(&self) -> &str {
        self.first_text(self.profile.error_code)
    }

    pub fn message(&self) -> &str {
        self.first_text(self.profile.error_message)
    }

    fn unexpected(&self, wanted: &str) -> Stop {
        let found = format!("{} {}", self.status, self.code());
        let what = format!("expected {wanted}, and {} answered {}", self.line, found.trim_end());
        if NOT_THE_APIS_OWN.contains(&self.status) {
            Stop::Broken(what)
        } else {
            Stop::Differs(what)
        }
    }

    pub fn answers(self, status: u16) -> Outcome<Self> {
        if self.status == status { Ok(self) } else { Err(self.unexpected(&status.to_string())) }
    }

    /// Claims the status, and gives the body.
    pub fn expect(self, status: u16) -> Outcome<Value> {
        Ok(self.answers(status)?.json)
    }

    /// Claims a status that comes with the profile's own error body.
    pub fn refused(self, status: u16) -> Outcome<Self> {
        let reply = self.answers(status)?;
        ensure(!reply.code().is_empty(), &format!("the profile's error body from {}", reply.line))?;
        if reply.is_ours {
            ensure(!reply.message().is_empty(), "the error to have a message")?;
            reply.has_header("Content-Type", Some(reply.profile.error_type))?;
            reply.json.has((reply.profile.error_envelope)(&reply))?;
        }
        Ok(reply)
    }

    pub fn fails(self, status: u16, code: &str) -> Outcome<Self> {
        match (self.status == status, self.code() == code) {
            (true, true) => self.refused(status),
            _ => Err(self.unexpected(&format!("{status} {code}"))),
        }
    }

    /// Claims a validation error that names the field.
    pub fn invalid(self, field: &str) -> Outcome<Self> {
        let reply =
            if self.is_ours { self.fails(400, "validation_error") } else { self.refused(400) }?;
        let name = field.rsplit('.').next().unwrap_or(field);
        ensure(reply.text.contains(name), &format!("the error to name {field}"))?;
        reply.says(field)
    }

    /// On Umavez, also claims that the error's message has these words. Others word theirs freely.
    pub fn says(self, words: &str) -> Outcome<Self> {
        let is_said = !self.is_ours || self.message().contains(words);
        ensure(is_said, &format!("the error's message to say {words:?}")).map(|()| self)
    }

    pub fn has_header(&self, name: &str, value: Option<&str>) -> Outcome {
        same(&format!("the header {name}"), self.header(name), value)
    }

    /// Claims the status and the very bytes of an earlier answer.
    pub fn repeats(self, first: &Self) -> Outcome<Self> {
        let reply = self.answers(first.status)?;
        ensure(reply.text == first.text, "the body of the first answer, byte for byte")?;
        Ok(reply)
    }
}
