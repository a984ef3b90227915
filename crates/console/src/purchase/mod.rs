//! One purchase as a card: its findings, then each key's requests, webhooks and operations.

mod attempts;

use std::hash::{DefaultHasher, Hash, Hasher};

use attempts::{Attempt, Step};
use chrono::{DateTime, TimeDelta, Utc};
use maud::{Markup, html};
use umavez_domain::{Currency, Resource};
use umavez_gateway::{Decision, EventSummary, FaultKind, JournalEntry, PurchaseHistory};
use umavez_verdict::wording;

use crate::badges::{self, badge};
use crate::layout::moment;
use crate::page::{money, time_of};
use crate::scope::Scope;
use crate::steps::{self, Reception, RequestRow};
use crate::{findings, names, operations};

/// A short card shows a long list by this many items at each end.
const SHOWN_AT_EACH_END: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    Short,
    Whole,
}

struct Card<'a> {
    scope: &'a Scope,
    history: &'a PurchaseHistory,
    length: Length,
    whole_url: String,
}

pub fn card(scope: &Scope, history: &PurchaseHistory, length: Length) -> Markup {
    let (first, operation) = (history.requests.first(), history.operations.first());
    let id = operation.map(Resource::id).or(first.map(|entry| entry.id)).unwrap_or_default();
    let card = Card { scope, history, length, whole_url: scope.search_url(&id.to_string()) };
    let flags = &history.flags;
    let doubled = flags.iter().any(findings::is_double);
    let failed = flags.iter().any(|flag| flag.finding.is_error());
    let ids = history.operations.iter().map(|each| names::public_id(&scope.gateway, each));
    let ids = Vec::from_iter(ids);
    html! {
        article.card.purchase.failed[failed].doubled[doubled] id={ "purchase-" (card.identity()) } {
            header {
                (card.title())
                (findings::stamps(flags))
                @if let Some(first) = first { a.when.muted href=(card.whole_url) { (moment(first.at)) } }
            }
            @if !flags.is_empty() {
                div.findings { (card.abridged(flags, |flag| findings::strip(flag, &ids), "finding")) }
            }
            (card.abridged(&attempts::of(history), |attempt| card.attempt(attempt), "key"))
            @if length == Length::Whole && history.is_partial {
                p.gap { "Of a long run of requests, only the newest are here." }
            }
        }
    }
}

impl Card<'_> {
    /// The card's id in the page. It stays the same from one update to the next, while older polls drop out.
    fn identity(&self) -> String {
        let PurchaseHistory { requests, operations, .. } = self.history;
        let first_write = requests.iter().find(|entry| entry.method != "GET").map(|entry| entry.id);
        let id = first_write.or(operations.first().map(Resource::id));
        id.map_or_else(
            || digest(requests.first().map(|first| (&first.path, &first.query))),
            String::from,
        )
    }

    fn title(&self) -> Markup {
        let PurchaseHistory { requests, operations, .. } = self.history;
        let purchase = requests.iter().find_map(|entry| entry.purchase.as_ref());
        let (operation, first) = (operations.first(), requests.first());
        let meta = operation.map(Resource::meta);
        // An update can rename an order, and a search finds it by the name that it has now.
        let name = match meta
            .map(|meta| (&meta.merchant, self.scope.gateway.profile(&meta.profile)))
        {
            Some((order, Ok(profile))) => {
                let name = order.reference.as_deref().map(|it| profile.purchase_identity(it));
                name.or(order.description.as_deref())
            }
            _ => requests.iter().filter(|it| it.method != "GET").find_map(JournalEntry::order_name),
        };
        let kind = operation.map(Resource::kind).or(purchase.map(|purchase| purchase.kind));
        let made = operation.and_then(Resource::amount).map(|each| (each.cents(), each.currency()));
        let asked = purchase.and_then(|purchase| {
            Some((purchase.amount_cents?, purchase.currency.unwrap_or(Currency::BRL)))
        });
        let profile = first.map(|entry| &entry.profile).or(meta.map(|meta| &meta.profile));
        let profile = profile.map_or("", String::as_str);
        html! {
            h2 {
                @match (kind, first) {
                    (Some(kind), _) => (names::noun(&self.scope.gateway, profile, kind)),
                    (None, Some(first)) => { (first.method) " " (first.route.as_ref().unwrap_or(&first.path)) }
                    (None, None) => {}
                }
                @if let Some((cents, currency)) = made.or(asked) { " of " (money(cents, currency)) }
            }
            @if let Some(name) = name { bdi.name { (name) } }
            (badge("plain", profile))
        }
    }

    fn abridged<T>(&self, items: &[T], mut show: impl FnMut(&T) -> Markup, noun: &str) -> Markup {
        let left_out = SHOWN_AT_EACH_END..items.len().saturating_sub(SHOWN_AT_EACH_END);
        let is_cut = self.length == Length::Short && left_out.len() > 1;
        html! {
            @for (position, item) in items.iter().enumerate() {
                @if !(is_cut && left_out.contains(&position)) {
                    (show(item))
                } @else if position == left_out.start {
                    a.gap href=(self.whole_url) { "Show " (wording::count(left_out.len(), &format!("more {noun}"))) }
                }
            }
        }
    }

    fn attempt(&self, attempt: &Attempt) -> Markup {
        // A row must keep its id from one update to the next, but the oldest polls drop out of the card.
        // So a row of polls takes its id from what they asked and from the step before them.
        let mut before = None;
        let step = |step: &Step| match (*step, step.as_poll()) {
            (Step::Request { entry, times }, Some(poll)) => {
                self.request(entry, times, &digest((before, &entry.key, poll)))
            }
            (Step::Request { entry, times }, None) => {
                before = Some(entry.id);
                self.request(entry, times, &entry.id.to_string())
            }
            (Step::Event(event), _) => {
                before = Some(event.id);
                self.event(event)
            }
        };
        let first_write = attempt.first.filter(|first| first.method != "GET");
        html! {
            section.attempt id=[first_write.map(|first| format!("attempt-{}", first.id))] {
                @match attempt.first {
                    Some(JournalEntry { key: None, purchase: None, .. }) => {}
                    Some(first) => (steps::key_heading(first.key.as_deref())),
                    None => h3.muted { "Its request is no longer in the journal" }
                }
                (self.abridged(&attempt.steps(), step, "step"))
                (self.abridged(&attempt.operations, |each| operations::line(self.scope, each), "operation"))
            }
        }
    }

    fn request(&self, entry: &JournalEntry, times: usize, row_id: &str) -> Markup {
        let url = self.scope.url_of("requests", entry.id);
        let or_more = if self.history.is_partial { "+" } else { "" };
        let row = RequestRow {
            since: self.since(entry.received_at),
            method: &entry.method,
            target: steps::path_with_query(entry),
            decision: entry.decision,
            reception: Reception::of(entry, &self.history.holds),
            why: if entry.decision == Decision::Read { "" } else { &entry.explanation },
            times: (times > 1).then(|| format!("{times}{or_more} times")),
        };
        html! {
            details id={ "request-" (row_id) } {
                summary.step { (row.cells()) }
                // A new id has the row load again once its request has been answered.
                div.exchange data-load=(url) id={ "exchange-" (row_id) "-" (entry.answered_at.is_some()) } {
                    a href=(url) { "Open this request" }
                }
            }
        }
    }

    fn event(&self, event: &EventSummary) -> Markup {
        let fault = event.fault.as_ref().map(|fault| fault.0);
        let accepted = event.attempts.iter().find(|attempt| attempt.succeeded());
        let (tone, outcome) = match (accepted, event.attempts.len()) {
            (Some(_), _) => ("good", "delivered".into()),
            (None, 0) if !event.has_receiver => ("plain", "no webhook URL".into()),
            (None, 0) if fault == Some(FaultKind::WebhookDrop) => ("bad", "never sent".into()),
            (None, 0) => ("warn", "not sent yet".into()),
            (None, failures) => ("bad", format!("failed {}", wording::count(failures, "time"))),
        };
        html! {
            a.step.event id={ "event-" (event.id) } href=(self.scope.url_of("webhooks", event.id)) {
                (steps::since(time_of(event.id).and_then(|at| self.since(at))))
                code.what { span.muted { "webhook " } (event.event_type) }
                span.row { @if let Some(kind) = fault { (badges::fault(kind)) } }
                span.answer { b.(tone) { (outcome) } }
            }
        }
    }

    fn since(&self, at: DateTime<Utc>) -> Option<TimeDelta> {
        Some(at - self.history.requests.first()?.received_at)
    }
}

fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:x}", hasher.finish())
}
