//! Requests as commands for a POSIX shell. Everything that a client sent is in single quotes.

use serde_json::Value;
use umavez_gateway::DEMO_API_KEY;
use umavez_gateway::{Bodies, Failure, JournalEntry};
use umavez_http::input::{CARD_ENDING, Role, Schema};
use umavez_http::profile::{Credential, FirstPayment, HttpProfile, Profiles};

use crate::payer::TEST_CARDS;
use crate::scope::Scope;
use crate::session::demo_account;

pub struct Target<'a> {
    url: &'a str,
    profiles: &'a Profiles,
    /// The public demo key, or else the variable that holds the account's.
    key: &'static str,
}

pub struct Command {
    pub text: String,
    /// How it differs from what the client sent.
    pub caveat: Option<&'static str>,
}

impl<'a> Target<'a> {
    pub async fn of(scope: &'a Scope) -> Result<Self, Failure> {
        let is_demo =
            demo_account(&scope.gateway).await?.is_some_and(|demo| demo.id == scope.account.id);
        let key = if is_demo { DEMO_API_KEY } else { "$UMAVEZ_API_KEY" };
        Ok(Self { url: scope.gateway.public_url(), profiles: &scope.profiles, key })
    }

    fn curl(&self, method: &str, path: &str, credential: Credential) -> Vec<String> {
        let url = format!("{}{path}", self.url);
        // curl would expand braces and brackets, and resolve dots.
        let literal = if url.contains(['{', '}', '[', ']']) || path.contains("/.") {
            " --globoff --path-as-is"
        } else {
            ""
        };
        let method = match method {
            "GET" => String::new(),
            "HEAD" => " --head".into(),
            "POST" => " -X POST".into(),
            other => format!(" -X {}", quote(other)),
        };
        let credential = match credential {
            Credential::Basic => format!("--user \"{}:\"", self.key),
            header => format!("-H \"{}\"", header.form().replace("KEY", self.key)),
        };
        vec![format!("curl -i{literal}{method} {}", quote(&url)), credential]
    }
}

pub fn repeat(target: &Target, entry: &JournalEntry, bodies: &Bodies) -> Command {
    let api = target.profiles.named(&entry.profile);
    let credential = api.map_or(Credential::Bearer, |api| api.credentials[0]);
    let query = entry.query.as_ref().map(|query| format!("?{query}")).unwrap_or_default();
    let mut lines = target.curl(&entry.method, &format!("{}{query}", entry.path), credential);
    for (name, value) in bodies.request_headers.iter().filter(|(name, _)| name != "User-Agent") {
        // To curl, a colon with nothing after it removes the header.
        let header = if value.is_empty() { format!("{name};") } else { format!("{name}: {value}") };
        lines.push(format!("-H {}", quote(&header)));
    }
    let mut body = bodies.request.clone();
    let mut routes = target.profiles.routes().iter();
    let route = routes.find(|route| route.method == entry.method && route.matches(&entry.path));
    let schema = route.and_then(|route| route.body.as_deref());
    let has_card =
        body.as_mut().zip(schema).is_some_and(|(body, schema)| put_test_cards(body, schema));
    let is_outline = body
        .as_ref()
        .map(Value::to_string)
        .is_some_and(|body| body.contains("\"[string]\"") || body.contains("\"[number]\""));
    let body = body.zip(api).map(|(body, api)| api.body_format.encode(&body));
    lines.extend(body.as_ref().map(|body| format!("--data-raw {}", quote(body))));
    let caveat = match &body {
        None if bodies.request_bytes > 0 => Some("The body was not kept, so add it yourself."),
        _ if is_outline => {
            Some("Only names and types are kept of a refused body, so fill in its values.")
        }
        _ if has_card => Some("Card data is never kept, so a test card stands in for it."),
        _ if !entry.ignored_fields.is_empty() => {
            Some("The values of unknown fields were not kept.")
        }
        _ => None,
    };
    Command { text: lines.join(" \\\n  "), caveat }
}

pub fn first_payment(target: &Target, api: &HttpProfile, payment: &FirstPayment) -> String {
    let FirstPayment { path, key_header, key, body, .. } = payment;
    let mut lines = target.curl("POST", &format!("{}{path}", api.prefix), api.credentials[0]);
    lines.push(format!(
        "-H '{key_header}: {key}' -H 'Content-Type: {}'",
        api.body_format.media_type()
    ));
    lines.push(format!("--data-raw {}", quote(body)));
    lines.join(" \\\n  ")
}

fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Fills each card in with the test card that ends as it did, or else the one that is approved.
fn put_test_cards(json: &mut Value, schema: &Schema) -> bool {
    let children: Vec<(&mut Value, &Schema)> = match json {
        Value::String(kept) if schema.role == Role::CardNumber => {
            let Some(ending) = kept.strip_prefix(CARD_ENDING) else { return false };
            let same = TEST_CARDS
                .iter()
                .find(|(number, _)| number.ends_with(ending.trim_end_matches(']')));
            *kept = same.unwrap_or(&TEST_CARDS[0]).0.replace(' ', "");
            return true;
        }
        Value::String(kept) if schema.role == Role::Secret => {
            *kept = "123".into();
            return true;
        }
        Value::Array(items) => items.iter_mut().map(|item| (item, schema.item())).collect(),
        Value::Object(fields) => {
            fields.iter_mut().map(|(name, field)| (field, schema.field(name))).collect()
        }
        _ => Vec::new(),
    };
    children.into_iter().fold(false, |found, (child, schema)| put_test_cards(child, schema) | found)
}
