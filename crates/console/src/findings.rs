//! A finding, wherever it is shown.

use maud::{Markup, html};
use umavez_gateway::{Flag, short_id};
use umavez_verdict::{Movement, Rule};

/// What was doubled is named, since a card holds a payment together with its refunds.
pub fn title(flag: &Flag) -> String {
    match flag.kind.filter(|_| is_double(flag)) {
        Some(kind) => format!("Double {}", Movement::of(kind)),
        None => flag.finding.rule.title().to_owned(),
    }
}

pub fn is_double(flag: &Flag) -> bool {
    flag.finding.rule == Rule::DuplicatePayment
}

pub fn tone(flag: &Flag) -> &'static str {
    if flag.finding.is_error() { "bad" } else { "warn" }
}

/// One for each way in which money moved twice.
pub fn stamps(flags: &[Flag]) -> Markup {
    let mut titles = Vec::from_iter(flags.iter().filter(|flag| is_double(flag)).map(title));
    titles.sort_unstable();
    titles.dedup();
    html! { @for title in titles { span.stamp { (title) } } }
}

/// It spells the operations with these ids as a card does.
pub fn sentence(flag: &Flag, public_ids: &[String]) -> Markup {
    let shorten = |text: String, id: &String| text.replace(id, &short_id(id));
    let explanation = public_ids.iter().fold(flag.finding.explanation.clone(), shorten);
    html! { b { (title(flag)) "." } " " (explanation) }
}

/// A strip across a card, which opens to show the fix.
pub fn strip(flag: &Flag, public_ids: &[String]) -> Markup {
    html! {
        details.(tone(flag)) {
            summary { (sentence(flag, public_ids)) " " u { "How to fix it" } }
            p { (flag.finding.advice) }
        }
    }
}
