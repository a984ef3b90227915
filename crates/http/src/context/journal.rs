//! What the journal keeps of a request's line and headers. A merchant's own identifiers stay exact,
//! because the verdict compares them and the console offers them to be sent again.

use axum::http::HeaderMap;
use umavez_domain::brazil::mask_card_numbers;
use umavez_gateway::ActiveRequest;

use super::keys::header_text;
use crate::input::{Kind, Schema, Secrets, kept_name};

/// Enough for the longest reference, with every character escaped.
pub const MAX_JOURNALLED_CHARACTERS: usize = 4096;

/// A path is exact if it can hold a key or one of the profile's ids. In any other, a number that looks
/// like a card is there by mistake, and is masked.
pub fn path(path: &str, is_exact: bool, secrets: &Secrets) -> String {
    shortened(&if is_exact { secrets.clear_escaped(path) } else { secrets.mask(path).into() })
}

/// Keeps only the name of a parameter that the route does not read.
pub fn query(query: &str, schema: Option<&Schema>, secrets: &Secrets) -> String {
    let query = cleared_query(query, secrets);
    let pairs = query.split('&').map(|pair| {
        let key = pair.split('=').next().unwrap_or_default();
        // A nested key belongs to the parameter that it starts with, as `expand[]` does to `expand`.
        let name = key.split(['[', '%']).next().unwrap_or_default();
        match schema.map(|schema| schema.field(name)) {
            None | Some(Schema { kind: Kind::Unknown, .. }) => kept_name(key).into(),
            Some(Schema { is_free_text: true, .. }) if key == name => pair.into(),
            Some(_) => mask_card_numbers(pair),
        }
    });
    shortened(&Vec::from_iter(pairs).join("&"))
}

pub fn cleared_query(query: &str, secrets: &Secrets) -> String {
    let query = secrets.clear(query);
    Vec::from_iter(query.split('&').map(|pair| secrets.clear_parameter(pair))).join("&")
}

/// Journals the key as it was sent, even if it turns out to be invalid or ignored.
fn key(active: &mut ActiveRequest, key: &str, secrets: &Secrets) {
    if !key.trim().is_empty() {
        active.saw_key(shortened(&secrets.clear_key(key)));
    }
}

/// `key_headers` are those of all the profile's routes, so that one sent where it is ignored is seen.
/// `own_key` is the one that this route reads. A second call replaces what the first journalled.
pub fn headers_and_key(
    active: &mut ActiveRequest,
    headers: &HeaderMap,
    key_headers: &[&str],
    own_key: Option<&str>,
    secrets: &Secrets,
) {
    active.bodies().request_headers.clear();
    for &name in [&["Content-Type"], key_headers, &["User-Agent"]].concat().iter() {
        let Some(text) = headers.get(name).map(header_text) else { continue };
        let kept = if key_headers.contains(&name) {
            key(active, &text, secrets);
            shortened(&secrets.clear_key(&text))
        } else {
            shortened(&secrets.mask(&text))
        };
        active.bodies().request_headers.push((name.into(), kept));
    }
    if let Some(own_key) = own_key {
        key(active, own_key, secrets);
    }
}

fn shortened(text: &str) -> String {
    text.chars().take(MAX_JOURNALLED_CHARACTERS).collect()
}
