//! A finding, wherever it is shown.

use maud::{Markup, html};
use umavez_gateway::Flag;
use umavez_verdict::{Movement, Rule};

use crate::names;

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

/// A strip across a card. It spells the operations with these ids as the card does.
pub fn strip(flag: &Flag, public_ids: &[String]) -> Markup {
    let shorten = |text: String, id: &String| text.replace(id, &names::short(id));
    let explanation = public_ids.iter().fold(flag.finding.explanation.clone(), shorten);
    html! {
        details.(tone(flag)) {
            summary { b { (title(flag)) "." } " " (explanation) " " u { "How to fix it" } }
            p { (flag.finding.advice) }
        }
    }
}
