//! Requests as commands for a POSIX shell. Everything that a client sent is in single quotes.

mod cards;
mod differences;

use maud::{Markup, html};
use umavez_domain::Kind;
use umavez_gateway::{Bodies, DEMO_API_KEY, Failure, JournalEntry};
use umavez_http::profile::{Credential, FirstPayment, HttpProfile};

use crate::scope::Scope;
use crate::session::demo_account;
use crate::steps::path_with_query;

const KEY_VARIABLE: &str = "$UMAVEZ_API_KEY";
const KINDS_WITH_A_CARD: [Kind; 5] =
    [Kind::Charge, Kind::Transaction, Kind::PaymentIntent, Kind::PaymentMethod, Kind::CardToken];

pub struct Target<'a> {
    scope: &'a Scope,
    /// The public demo key, or else the variable that holds the account's.
    key: &'static str,
}

pub struct Command {
    pub text: String,
    /// How it differs from what the client sent.
    pub differences: Vec<String>,
}

impl<'a> Target<'a> {
    pub async fn of(scope: &'a Scope) -> Result<Self, Failure> {
        let is_demo =
            demo_account(&scope.gateway).await?.is_some_and(|demo| demo.id == scope.account.id);
        let key = if is_demo { DEMO_API_KEY } else { KEY_VARIABLE };
        Ok(Self { scope, key })
    }

    /// What to do before running a command, if it does not hold the key itself.
    pub fn key_advice(&self) -> Markup {
        html! {
            @if self.key == KEY_VARIABLE {
                p.muted { "First give your shell this account's API key: " code { "export UMAVEZ_API_KEY=…" } }
            }
        }
    }

    fn curl(&self, method: &str, path: &str, credential: Credential) -> Vec<String> {
        let url = format!("{}{path}", self.scope.gateway.public_url());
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

pub async fn repeat(
    target: &Target<'_>,
    entry: &JournalEntry,
    bodies: &Bodies,
) -> Result<Command, Failure> {
    let Scope { gateway, profiles, account, .. } = target.scope;
    let api = profiles.named(&entry.profile);
    let credential = api.map_or(Credential::Bearer, |api| api.credentials[0]);
    let mut lines = target.curl(&entry.method, &path_with_query(entry), credential);
    for (name, value) in &bodies.request_headers {
        // To curl, a colon with nothing after it removes the header.
        let header = if value.is_empty() { format!("{name};") } else { format!("{name}: {value}") };
        lines.push(format!("-H {}", quote(&header)));
    }

    let mut body = bodies.request.clone().filter(|_| bodies.request_bytes > 0);
    let mut routes = profiles.routes().iter();
    let route = routes.find(|route| route.method == entry.method && route.matches(&entry.path));
    let schema = route.and_then(|route| route.body.as_deref()).filter(|schema| schema.has_card());
    let mut stand_ins = Vec::new();
    if let Some((body, schema)) = body.as_mut().zip(schema) {
        let ids = Vec::from_iter(entry.operation_id);
        let made = gateway.resources(account, ids, &KINDS_WITH_A_CARD).await?;
        let recorded = Vec::from_iter(made.iter().flat_map(cards::recorded_with));
        cards::fill_in(body, schema, &recorded, &mut stand_ins);
    }
    let body = body.zip(api).map(|(body, api)| api.body_format.encode(&body));
    lines.extend(body.as_ref().map(|body| format!("--data-raw {}", quote(body))));
    let differences = differences::list(entry, bodies, body.as_deref(), &stand_ins);
    Ok(Command { text: lines.join(" \\\n  "), differences })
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
