//! What the journal keeps of a request's line and headers. A merchant's own identifiers stay exact,
//! because the verdict compares them and the console offers them to be sent again.

use axum::http::HeaderMap;
use umavez_domain::brazil::mask_card_numbers;
use umavez_gateway::Call;

use super::keys::header_text;
use crate::input::Secrets;
use crate::profile::KEY_HEADER;

/// Enough for the longest reference, with every character escaped.
const MAX_CHARACTERS: usize = 4096;
const JOURNALLED_PARAMETERS: [&str; 5] = ["cursor", "limit", "reference", "refresh", "status"];

/// Only a path that takes a key can hold an identifier of the merchant's. In any other, a number that
/// looks like a card is there by mistake, and is masked.
pub fn path(path: &str, takes_key: bool, secrets: &Secrets) -> String {
    let path = secrets.clear_escaped(path);
    shortened(&if takes_key { path } else { mask_card_numbers(&path).into_owned().into() })
}

/// Keeps only the name of a parameter that no route reads.
pub fn query(query: &str, secrets: &Secrets) -> String {
    let query = cleared_query(query, secrets);
    let pairs = query.split('&').map(|pair| match pair.split_once('=') {
        Some(("reference", _)) => pair.into(),
        Some((name, _)) if !JOURNALLED_PARAMETERS.contains(&name) => mask_card_numbers(name),
        _ => mask_card_numbers(pair),
    });
    shortened(&Vec::from_iter(pairs).join("&"))
}

pub fn cleared_query(query: &str, secrets: &Secrets) -> String {
    let query = secrets.clear(query);
    Vec::from_iter(query.split('&').map(|pair| secrets.clear_escaped(pair))).join("&")
}

/// Journals the key as it was sent, even if it turns out to be invalid or ignored.
pub fn key(call: &mut Call, key: &str, secrets: &Secrets) {
    if !key.trim().is_empty() {
        call.saw_key(shortened(&secrets.clear_key(key)));
    }
}

pub fn headers(call: &mut Call, headers: &HeaderMap, secrets: &Secrets) {
    for name in ["Content-Type", KEY_HEADER, "User-Agent"] {
        let Some(text) = headers.get(name).map(header_text) else { continue };
        let kept = if name == KEY_HEADER {
            key(call, &text, secrets);
            shortened(&secrets.clear_key(&text))
        } else {
            shortened(&mask_card_numbers(&secrets.clear(&text)))
        };
        call.bodies().request_headers.push((name.into(), kept));
    }
}

fn shortened(text: &str) -> String {
    text.chars().take(MAX_CHARACTERS).collect()
}
