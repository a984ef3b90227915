//! Requests as commands for a POSIX shell. Everything that a client sent is in single quotes.

use serde_json::Value;
use umavez_gateway::DEMO_API_KEY;
use umavez_gateway::{Bodies, Failure, JournalEntry};

use super::scope::Scope;
use super::session::demo_account;
use crate::payer::TEST_CARDS;
use umavez_http::profile::{Credential, Profiles};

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
        let credential = credential.form().replace("KEY", self.key);
        vec![format!("curl -i{literal}{method} {}", quote(&url)), format!("-H \"{credential}\"")]
    }
}

pub fn repeat(target: &Target, entry: &JournalEntry, bodies: &Bodies) -> Command {
    let dialect = target.profiles.named(&entry.profile);
    let credential = dialect.map_or(Credential::Bearer, |dialect| dialect.credential);
    let query = entry.query.as_ref().map(|query| format!("?{query}")).unwrap_or_default();
    let mut lines = target.curl(&entry.method, &format!("{}{query}", entry.path), credential);
    for (name, value) in bodies.request_headers.iter().filter(|(name, _)| name != "User-Agent") {
        // To curl, a colon with nothing after it removes the header.
        let header = if value.is_empty() { format!("{name};") } else { format!("{name}: {value}") };
        lines.push(format!("-H {}", quote(&header)));
    }
    let mut body = bodies.request.clone();
    let has_card = body.as_mut().is_some_and(put_test_cards);
    let body = body.as_ref().map(Value::to_string);
    lines.extend(body.as_ref().map(|body| format!("--data-raw {}", quote(body))));
    let caveat = match &body {
        None if bodies.request_bytes > 0 => Some("The body was not kept, so add it yourself."),
        Some(body) if body.contains("\"[string]\"") || body.contains("\"[number]\"") => {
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

pub fn first_payment(target: &Target) -> String {
    let body =
        r#"{"amount": 25.50, "payer": {"name": "Cliente Teste", "document": "123.456.789-09"}}"#;
    let mut lines = target.curl("POST", "/pix/v1/transactions", Credential::Bearer);
    lines.push("-H 'Idempotency-Key: order-1001-t1' -H 'Content-Type: application/json'".into());
    lines.push(format!("--data-raw {}", quote(body)));
    lines.join(" \\\n  ")
}

fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Fills each card in with the test card that ends as it did, or else the one that is approved.
fn put_test_cards(json: &mut Value) -> bool {
    let ending = json["number"]
        .as_str()
        .and_then(|kept| kept.strip_prefix("[card ending ")?.strip_suffix(']'));
    if let Some(ending) = ending {
        let (number, _) = TEST_CARDS
            .iter()
            .find(|(number, _)| number.ends_with(ending))
            .unwrap_or(&TEST_CARDS[0]);
        (json["number"], json["cvv"]) = (number.replace(' ', "").into(), "123".into());
        return true;
    }
    let children: Vec<&mut Value> = match json {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    children.into_iter().map(put_test_cards).filter(|&found| found).count() > 0
}
