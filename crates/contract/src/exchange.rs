//! A request and its answer, as a report shows them: without credentials or card data.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use crate::reply::Reply;
use crate::server::Request;

const LONGEST_TEXT: usize = 700;
const CREDENTIAL_HEADERS: [&str; 2] = ["Authorization", "api_key"];
/// Those that some rule is about. The rest may hold cookies.
const ANSWER_HEADERS: [&str; 9] = [
    "Allow",
    "Connection",
    "Idempotent-Replayed",
    "Original-Request",
    "Request-Id",
    "Retry-After",
    "Stripe-Should-Retry",
    "Stripe-Version",
    "WWW-Authenticate",
];

/// Each pattern's first group is kept. They work on text, since some bodies are malformed on purpose.
static CARD_DATA: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
    let fields = "(?:card_)?number|cvv|cvc|security_code|client_secret|webhookSecret|apiKey|holder_?[nN]ame\
                  |exp(?:iration)?_?(?:[mM]onth|[yY]ear)";
    let in_json = format!(r#"("(?:{fields})"[ ]*:[ ]*)(?:"[^"]*"|[0-9]+)"#);
    let in_form = format!(r"(\[(?:{fields})\]=)[^&]*");
    let anywhere = r"(?-u:\b)[3-5][0-9]{3}(?:[ +-]?[0-9]{4}){3}(?-u:\b)";
    Regex::new(&[&in_json, &in_form, anywhere].join("|"))
});

pub struct Exchange {
    pub request: Request,
    /// `None` if no whole answer came.
    pub reply: Option<Reply>,
}

#[derive(Clone, Serialize)]
pub struct Shown {
    pub request: Message,
    pub response: Option<Message>,
}

#[derive(Clone, Serialize)]
pub struct Message {
    /// The method and URL, or the status.
    pub line: String,
    pub headers: Vec<String>,
    pub body: String,
}

pub struct Redactor {
    secrets: Vec<String>,
}

impl Redactor {
    pub fn of<const N: usize>(secrets: [&str; N]) -> Self {
        Self { secrets: secrets.into_iter().filter(|s| !s.is_empty()).map(Into::into).collect() }
    }

    /// One line of bounded length, with nothing in it that a terminal or XML would act on.
    pub fn line(&self, text: &str) -> String {
        let Ok(card_data) = &*CARD_DATA else { return "[hidden]".into() };
        let hide = |text: String, secret: &String| text.replace(secret, "[API key]");
        let text = self.secrets.iter().fold(text.to_owned(), hide);
        let text = card_data.replace_all(&text, "$1$2[hidden]");
        let mut line = String::new();
        for character in text.chars().take(LONGEST_TEXT) {
            match character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}') {
                true => line.extend(character.escape_default()),
                false => line.push(character),
            }
        }
        line + if text.chars().nth(LONGEST_TEXT).is_some() { "…" } else { "" }
    }

    pub fn show(&self, Exchange { request, reply }: &Exchange) -> Shown {
        let header = |name: &str, value: &str| self.line(&format!("{name}: {value}"));
        let sent = request.headers.iter().filter(|(name, _)| !CREDENTIAL_HEADERS.contains(name));
        let request = Message {
            line: self.line(&format!("{} {}", request.method, request.url)),
            headers: sent.map(|(name, value)| header(name, value)).collect(),
            body: self.line(&String::from_utf8_lossy(&request.body)),
        };
        let response = reply.as_ref().map(|reply| {
            let received = |name: &&str| Some(header(name, reply.header(name)?));
            Message {
                line: reply.status.to_string(),
                headers: ANSWER_HEADERS.iter().filter_map(received).collect(),
                body: self.line(&reply.text),
            }
        });
        Shown { request, response }
    }
}
