//! Every way in which a command is not the request that it repeats.

use umavez_domain::brazil::Brand;
use umavez_gateway::{Bodies, Decision, JournalEntry};
use umavez_http::context::MAX_JOURNALLED_CHARACTERS;
use umavez_http::input::API_KEY_STAND_IN;

use super::cards::StandIn;

/// `body` is the command's, and each difference is a sentence.
pub fn list(
    entry: &JournalEntry,
    bodies: &Bodies,
    body: Option<&str>,
    stand_ins: &[StandIn],
) -> Vec<String> {
    let headers = bodies.request_headers.iter().map(|(_, value)| value);
    let head = Vec::from_iter(headers.chain([&entry.path]).chain(&entry.query));
    let kept = bodies.request.as_ref().map(ToString::to_string).unwrap_or_default();
    let has = |mark: &str| kept.contains(mark) || head.iter().any(|text| text.contains(mark));
    let is_outline = entry.decision == Decision::Refused
        && entry.purchase.is_none()
        && (has("\"[string]\"") || has("\"[number]\""));
    let query = entry.query.as_deref().unwrap_or_default();

    let mut found = Vec::from_iter(stand_ins.iter().map(card));
    let about_the_body = [
        (body.is_none() && bodies.request_bytes > 0, "The body was not kept, so add it yourself."),
        (is_outline, "Only names and types are kept of a refused body, so fill in its values."),
        (!entry.ignored_fields.is_empty(), "The values of unknown fields were not kept."),
        (
            has(API_KEY_STAND_IN) || has("CARD_") || has("[card]"),
            "Where the request repeated its API key or a card number, a mark stands in for it.",
        ),
    ];
    found.extend(those_that_apply(&about_the_body));
    if let Some(body) = body.filter(|body| found.is_empty() && body.len() != bodies.request_bytes) {
        found.push(format!(
            "The body is written out as the gateway read it, in {} bytes where the client sent {}. Spacing, \
             escapes, order and empty fields may differ.",
            body.len(),
            bodies.request_bytes
        ));
    }
    let about_the_head = [
        (
            query.split('&').any(|pair| !pair.is_empty() && !pair.contains('=')),
            "The values of query parameters that the route does not read were not kept.",
        ),
        (
            head.iter().any(|text| text.chars().count() >= MAX_JOURNALLED_CHARACTERS),
            "A very long path, query or header was cut short.",
        ),
        (
            head.iter().any(|text| text.contains(char::REPLACEMENT_CHARACTER)),
            "Bytes of a header that were not text have been replaced.",
        ),
    ];
    found.extend(those_that_apply(&about_the_head));
    found
}

fn those_that_apply(sentences: &[(bool, &str)]) -> impl Iterator<Item = String> {
    sentences.iter().filter(|(applies, _)| *applies).map(|(_, sentence)| (*sentence).to_owned())
}

fn card(StandIn { last4, brand }: &StandIn) -> String {
    let likeness = match brand {
        None => "Its brand was not recorded, and may differ".to_owned(),
        Some(Brand::Unknown) => {
            "Its brand is none that the gateway knows, and may differ".to_owned()
        }
        Some(brand) => format!("It has the same brand, {}", <&str>::from(brand)),
    };
    format!(
        "Card data is never kept, so a test number stands in for the card ending {last4}, with a made-up security \
         code. {likeness}. Unless both are the ones that were sent, the same key may get a mismatch, and a new \
         key another outcome."
    )
}
