//! One purchase as a card: its findings, then each key's requests, webhooks and operations.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use maud::{Markup, html};
use umavez_domain::Resource;
use umavez_gateway::{
    Decision, EventSummary, FaultKind, JournalEntry, MAX_RELATED_ROWS, PurchaseHistory,
};
use umavez_verdict::{Finding, Rule, wording};
use uuid::Uuid;

use crate::badges::{self, badge};
use crate::layout::moment;
use crate::page::money;
use crate::scope::Scope;
use crate::{operations, verdict};

/// A short card shows a long list by this many items at each end.
const SHOWN_AT_EACH_END: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    Short,
    Whole,
}

/// The requests with one key, or one payment with none, and all that followed from them.
#[derive(Default)]
struct KeyHistory<'a> {
    first: Option<&'a JournalEntry>,
    /// Ids are in the order of real time, which also holds between requests and events.
    steps: BTreeMap<Uuid, Step<'a>>,
    operations: Vec<&'a Resource>,
}

enum Step<'a> {
    Request(&'a JournalEntry),
    Event(&'a EventSummary),
}

struct Card<'a> {
    scope: &'a Scope,
    length: Length,
    whole_url: String,
    began_at: DateTime<Utc>,
}

pub fn card(scope: &Scope, history: &PurchaseHistory, length: Length) -> Markup {
    let first = history.requests.first();
    let id = first.map(|entry| entry.id).or(history.operations.first().map(Resource::id));
    let id = id.unwrap_or_default();
    let began_at = first.map(|entry| entry.received_at).unwrap_or_default();
    let card = Card { scope, length, began_at, whole_url: scope.search_url(&id.to_string()) };
    let doubled = history.findings.iter().any(|finding| finding.rule == Rule::DuplicatePayment);
    let failed = history.findings.iter().any(Finding::is_error);
    html! {
        article.card.story.failed[failed].doubled[doubled] id={ "story-" (id) } {
            header {
                (title(history))
                @if doubled { span.stamp { (Rule::DuplicatePayment.title()) } }
                @if let Some(first) = first { a.when.muted href=(card.whole_url) { (moment(first.at)) } }
            }
            @if !history.findings.is_empty() {
                div.findings {
                    (card.abridged(&history.findings, |finding| verdict::brief(finding, &history.operations), "finding"))
                }
            }
            (card.abridged(&attempts(history), |attempt| card.attempt(attempt), "key"))
            @if length == Length::Whole && history.requests.len() >= MAX_RELATED_ROWS.into() {
                p.gap { "Of a long run of requests, only the newest may be here." }
            }
        }
    }
}

fn title(history: &PurchaseHistory) -> Markup {
    let purchase = history.requests.iter().find_map(|entry| entry.purchase.as_ref());
    let (operation, first) = (history.operations.first(), history.requests.first());
    let head = operation.map(Resource::head);
    let name = purchase.and_then(|purchase| purchase.identity.as_ref());
    let name = name.or(head.and_then(|head| head.order.reference.as_ref()));
    let description = head.and_then(|head| head.order.description.as_ref());
    let kind = operation.map(Resource::kind).or(purchase.map(|purchase| purchase.kind));
    let cents = operation.and_then(Resource::amount).map(|amount| amount.cents());
    let cents = cents.or(purchase.and_then(|purchase| purchase.amount_cents));
    let profile = first.map(|entry| &entry.profile).or(head.map(|head| &head.profile));
    html! {
        h2 {
            @match (kind, first) {
                (Some(kind), _) => (badges::kind_name(kind)),
                (None, Some(first)) => { (first.method) " " (first.route.as_ref().unwrap_or(&first.path)) }
                (None, None) => {}
            }
            @if let Some(cents) = cents { " of " (money(cents)) }
        }
        @if let Some(name) = name.or(description) { bdi.name { (name) } }
        @if let Some(profile) = profile { (badge("plain", profile)) }
    }
}

fn attempts(history: &PurchaseHistory) -> Vec<KeyHistory<'_>> {
    let mut attempts: Vec<KeyHistory> = Vec::new();
    let holder_of = |attempts: &[KeyHistory], operation_id: Uuid| {
        let operation = history.operations.iter().find(|each| each.id() == operation_id)?;
        attempts.iter().position(|each| each.steps.contains_key(&operation.head().request_id))
    };
    for entry in &history.requests {
        let is_like = |each: &KeyHistory| {
            each.first.is_some_and(|first| {
                first.key == entry.key && (entry.key.is_some() || first.purchase.is_none())
            })
        };
        let position = match (&entry.key, &entry.purchase) {
            (None, Some(_)) => None,
            (Some(_), _) => attempts.iter().position(is_like),
            (None, None) => entry
                .operation_id
                .and_then(|id| holder_of(&attempts, id))
                .or_else(|| attempts.iter().position(is_like)),
        };
        let attempt = at(&mut attempts, position);
        attempt.first.get_or_insert(entry);
        attempt.steps.insert(entry.id, Step::Request(entry));
    }
    for operation in &history.operations {
        let position = holder_of(&attempts, operation.id());
        let attempt = at(&mut attempts, position);
        attempt.operations.push(operation);
        let events = history.events.iter().filter(|event| event.operation_id == operation.id());
        attempt.steps.extend(events.map(|event| (event.id, Step::Event(event))));
    }
    attempts
}

/// `None` adds one.
fn at<'v, 'a>(
    attempts: &'v mut Vec<KeyHistory<'a>>,
    position: Option<usize>,
) -> &'v mut KeyHistory<'a> {
    let position = position.unwrap_or(attempts.len());
    attempts.resize_with(attempts.len().max(position + 1), KeyHistory::default);
    &mut attempts[position]
}

impl Card<'_> {
    fn abridged<T>(&self, items: &[T], show: impl Fn(&T) -> Markup, noun: &str) -> Markup {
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

    fn attempt(&self, attempt: &KeyHistory) -> Markup {
        let step = |step: &&Step| match step {
            Step::Request(entry) => self.request(entry),
            Step::Event(event) => self.event(event),
        };
        html! {
            section.attempt id=[attempt.first.map(|first| format!("attempt-{}", first.id))] {
                @match attempt.first {
                    Some(JournalEntry { key: Some(key), .. }) => h3 { span.muted { "Key " } code { bdi { (key) } } }
                    Some(JournalEntry { purchase: Some(_), .. }) => h3.warn { "No key" }
                    Some(_) => {}
                    None => h3.muted { "Its request is no longer in the journal" }
                }
                (self.abridged(&Vec::from_iter(attempt.steps.values()), step, "step"))
                (self.abridged(&attempt.operations, |each| operations::line(self.scope, each), "operation"))
            }
        }
    }

    fn request(&self, entry: &JournalEntry) -> Markup {
        let url = self.scope.url_of("requests", entry.id);
        html! {
            details id={ "request-" (entry.id) } {
                summary.step {
                    (self.since(entry.received_at))
                    code.what {
                        b { (entry.method) } " " (entry.path)
                        @if let Some(query) = &entry.query { "?" (query) }
                    }
                    span.row { @for kind in &entry.faults { (badges::fault(*kind)) } (badges::decision(entry.decision)) }
                    (badges::answer(entry))
                    @if entry.decision != Decision::Read { span.why { (entry.explanation) } }
                }
                // A new id has the row load again once its request has been answered.
                div.exchange data-load=(url) id={ "exchange-" (entry.id) "-" (entry.answered_at.is_some()) } {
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
        let made_at = event.id.get_timestamp().map(|time| time.to_unix());
        let made_at = made_at
            .and_then(|(seconds, nanos)| DateTime::from_timestamp(seconds.try_into().ok()?, nanos));
        html! {
            a.step.event id={ "event-" (event.id) } href=(self.scope.url_of("webhooks", event.id)) {
                (self.since(made_at.unwrap_or(self.began_at)))
                code.what { span.muted { "webhook " } (event.event_type) }
                span.row { @if let Some(kind) = fault { (badges::fault(kind)) } }
                span.answer { b.(tone) { (outcome) } }
            }
        }
    }

    /// In real time, which is what a client's timeouts and retries run on.
    fn since(&self, at: DateTime<Utc>) -> Markup {
        let span = at - self.began_at;
        let text = match span.num_milliseconds().max(0) {
            _ if self.began_at == DateTime::<Utc>::default() => String::new(),
            ms @ ..1_000 => format!("+{ms} ms"),
            ms @ ..120_000 => format!("+{}.{} s", ms / 1000, ms / 100 % 10),
            ..7_200_000 => format!("+{} min", span.num_minutes()),
            _ => format!("+{} h", span.num_hours()),
        };
        html! { span.since title="Real time since the purchase's first request" { (text) } }
    }
}
