//! Operations: their list, and each one's history.

mod controls;
mod facts;

use std::collections::BTreeSet;

pub use controls::settle;
use maud::{Markup, html};
use serde::Deserialize;
use umavez_domain::{Kind, Resource, Status};
use umavez_gateway::{Filter, Gateway, Profile};

use crate::layout::{Frame, empty, heading, moment, table};
use crate::purchase::{self, Length};
use crate::scope::Scope;
use crate::{Shown, badges, names, verdict};

#[derive(Deserialize)]
struct Choice {
    kind: Option<Kind>,
    /// A word that a badge has, in any case.
    status: Option<String>,
}

pub async fn list(scope: Scope) -> Shown {
    let (gateway, account, paging) = (&scope.gateway, &scope.account, scope.query.paging()?);
    let Choice { kind, status } = scope.query.read()?;
    let kinds = Kind::OPERATIONS.into_iter().filter(|each| kind.is_none_or(|kind| kind == *each));
    let (kinds, word) = (Vec::from_iter(kinds), status.map(|word| word.to_lowercase()));
    let page = match &word {
        None => gateway.operations(account, &Filter::of(&kinds), paging).await?,
        Some(word) => {
            let has_word = |profile: &dyn Profile, kind, status| {
                kinds.contains(&kind)
                    && profile.status_name(kind, status).eq_ignore_ascii_case(word)
            };
            gateway.operations_where(account, has_word, paging).await?
        }
    };
    let filters = html! {
        form.row.filters {
            select name="kind" aria-label="Kind" {
                option value="" { "Any kind" }
                @for each in Kind::OPERATIONS {
                    option value=(each) selected[kind == Some(each)] { (names::capitalized(each.noun())) }
                }
            }
            select name="status" aria-label="Status" {
                option value="" { "Any status" }
                @for each in status_words(gateway) { option selected[word.as_ref() == Some(&each)] { (each) } }
            }
            button { "Filter" }
        }
    };
    let rows = html! { @for operation in &page.items { (row(&scope, operation)) } };
    let content = html! {
        (heading("Operations", "Payments, refunds and payouts, in every profile.", filters))
        @if !page.items.is_empty() {
            (table(&["Operation", "Status", "Amount", "Reference", "Created (UTC)", ""], rows))
        } @else if page.next_cursor.is_some() {
            (empty("None among these", "Older operations may have this status."))
        } @else if kind.is_some() || word.is_some() {
            (empty("No such operations", "None has this kind and status."))
        } @else {
            (empty("No operations", "Each charge, payment, refund and payout that is made appears here."))
        }
        (scope.query.pager(page.next_cursor))
    };
    Frame::of("Operations").around(&scope, content).await
}

/// Every word that a badge can have, in lower case.
fn status_words(gateway: &Gateway) -> BTreeSet<String> {
    let states = Kind::OPERATIONS.into_iter().flat_map(|kind| Status::ALL.map(|each| (kind, each)));
    let words = states.flat_map(|(kind, status)| {
        gateway.profiles().iter().map(move |profile| profile.status_name(kind, status))
    });
    words.map(str::to_lowercase).collect()
}

fn row(scope: &Scope, operation: &Resource) -> Markup {
    let head = operation.head();
    html! {
        tr id={ "operation-" (head.id) } {
            td.stacked { (name(scope, operation)) }
            td { (badges::status(&scope.gateway, operation)) }
            td.number { (facts::amount(operation)) }
            td.wide { @if let Some(reference) = &head.order.reference { bdi { (reference) } } }
            td.muted { (moment(head.created_at)) }
            td.controls { (controls::form(scope, operation)) }
        }
    }
}

pub async fn show(scope: Scope) -> Shown {
    let (gateway, account) = (&scope.gateway, &scope.account);
    let operation = gateway.operation(account, scope.id).await?;
    let history = gateway.history_of(account, scope.id).await?;
    let parent = names::Links::to(&scope, Vec::from_iter(operation.parent_id())).await?;
    let title = names::noun(gateway, &operation.head().profile, operation.kind());
    let content = html! {
        (heading(&title, &names::public_id(gateway, &operation), controls::form(&scope, &operation)))
        section.card.padded { dl.facts.columns { (facts::all(gateway, &operation, &parent)) } }
        h2 { "History" }
        @for history in &history.page.items { (purchase::card(&scope, history, Length::Whole)) }
        (verdict::coverage(history.coverage))
    };
    Frame { title: &title, ..Frame::of("Operations") }.around(&scope, content).await
}

/// An operation inside a purchase's card.
pub fn line(scope: &Scope, operation: &Resource) -> Markup {
    html! {
        div.operation id={ "operation-" (operation.id()) } {
            (name(scope, operation))
            (badges::status(&scope.gateway, operation))
            span {
                (facts::amount(operation))
                @if let Some(payment) = operation.payment().filter(|_| operation.kind() != Kind::PixCharge) {
                    " by " (facts::method(payment.method()))
                }
            }
            (facts::movement(operation))
            (controls::form(scope, operation))
        }
    }
}

fn name(scope: &Scope, operation: &Resource) -> Markup {
    let noun = names::noun(&scope.gateway, &operation.head().profile, operation.kind());
    html! { span.kind { b { (noun) } " " (names::link(scope, operation)) } }
}
