//! What the forms call their fields. They share their rules with the control API, whose errors name
//! a field as a request spells it.

pub const KIND: &str = "Kind";
pub const ROUTE: &str = "Route";
pub const TIMES: &str = "Times";
pub const SKIP: &str = "Skip first";
pub const STATUS: &str = "Status";
pub const LONGEST_WAIT: &str = "Longest wait (ms)";
pub const EVENT: &str = "Webhook event";
pub const NAME: &str = "Name";
pub const WEBHOOK_URL: &str = "Webhook URL";
pub const SECONDS: &str = "Seconds";
pub const SEARCH: &str = "Search";

const BY_FIELD: [(&str, &str); 11] = [
    ("kind", KIND),
    ("path", ROUTE),
    ("times", TIMES),
    ("skip", SKIP),
    ("status", STATUS),
    ("ms", LONGEST_WAIT),
    ("event", EVENT),
    ("name", NAME),
    ("webhook_url", WEBHOOK_URL),
    ("seconds", SECONDS),
    ("q", SEARCH),
];

/// A message about a field starts with that field's name, which this replaces with its label.
pub fn in_message(message: &str) -> String {
    let labelled = BY_FIELD.iter().find_map(|(field, label)| {
        Some(format!("“{label}” {}", message.strip_prefix(field)?.strip_prefix(' ')?))
    });
    labelled.unwrap_or_else(|| message.to_owned())
}
