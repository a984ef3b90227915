//! The list of operations, and the page of each one's history.

use std::collections::BTreeSet;

use maud::{Markup, html};
use serde::Deserialize;
use umavez_domain::{Kind, Resource, Status};
use umavez_gateway::{Filter, Gateway, Profile};

use crate::layout::{Frame, empty, heading, moment, table};
use crate::operations::{controls, facts, name};
use crate::purchase::{self, Length};
use crate::scope::Scope;
use crate::{PageResult, badges, names, verdict};

/// Profiles have their own words for kinds and statuses, so the filters take the words that the rows show.
#[derive(Deserialize)]
struct Choice {
    kind: Option<String>,
    status: Option<String>,
}

/// The words that a row of this profile, kind and status can have in one column.
type Wording = fn(&dyn Profile, Kind, Status) -> Vec<&'static str>;

const NOUN: Wording = |profile, kind, _| vec![profile.noun(kind)];
const STATUS: Wording = names::statuses;

pub async fn list(scope: Scope) -> PageResult {
    let (gateway, account, paging) = (&scope.gateway, &scope.account, scope.query.paging()?);
    let Choice { kind, status } = scope.query.read()?;
    let is_filtered = kind.is_some() || status.is_some();
    let is_chosen = |profile: &dyn Profile, its_kind, its_status| {
        [(&kind, NOUN), (&status, STATUS)].iter().all(|(chosen, words)| {
            words(profile, its_kind, its_status).iter().any(|word| fits(chosen, word))
        })
    };
    let has_status =
        |each: &Resource| names::status(gateway, each).is_some_and(|word| fits(&status, word));
    let page = match is_filtered {
        true => gateway.operations_where(account, &is_chosen, &has_status, paging).await?,
        false => gateway.operations(account, &Filter::of(&Kind::OPERATIONS), paging).await?,
    };
    let filters = html! {
        form.row.filters {
            (select(gateway, "kind", NOUN, kind.as_deref()))
            (select(gateway, "status", STATUS, status.as_deref()))
            button { "Filter" }
        }
    };
    let rows = html! { @for operation in &page.items { (row(&scope, operation)) } };
    let content = html! {
        (heading("Operations", "Payments, refunds and payouts, in every profile.", filters))
        @if !page.items.is_empty() {
            (table(&["Operation", "Status", "Amount", "Reference", "Created (UTC)", ""], rows))
        } @else if is_filtered && (paging.cursor.is_some() || page.next_cursor.is_some()) {
            (empty("None on this page", "Another page may have some with this kind and status."))
        } @else if is_filtered {
            (empty("No such operations", "None has this kind and status."))
        } @else {
            (empty("No operations", "Each charge, payment, refund and payout that is made appears here."))
        }
        (scope.query.pager(page.next_cursor))
    };
    Frame::of("Operations").around(&scope, content).await
}

fn fits(chosen: &Option<String>, word: &str) -> bool {
    chosen.as_ref().is_none_or(|chosen| is_same_word(chosen, word))
}

fn is_same_word(one: &str, other: &str) -> bool {
    one.replace('_', " ").eq_ignore_ascii_case(&other.replace('_', " "))
}

/// It offers every word that a row can have.
fn select(gateway: &Gateway, name: &str, wording: Wording, chosen: Option<&str>) -> Markup {
    let states = Kind::OPERATIONS.into_iter().flat_map(|kind| Status::ALL.map(|each| (kind, each)));
    let words = states.flat_map(|(kind, status)| {
        gateway.profiles().iter().flat_map(move |profile| wording(*profile, kind, status))
    });
    html! {
        select name=(name) aria-label=(names::capitalized(name)) {
            option value="" { "Any " (name) }
            @for word in BTreeSet::from_iter(words.map(str::to_lowercase)) {
                option selected[chosen.is_some_and(|chosen| is_same_word(chosen, &word))] { (word) }
            }
        }
    }
}

fn row(scope: &Scope, operation: &Resource) -> Markup {
    let meta = operation.meta();
    html! {
        tr id={ "operation-" (meta.id) } {
            td.stacked { (name(scope, operation)) }
            td { (badges::status(&scope.gateway, operation)) }
            td.number { (facts::amount(operation)) }
            td.wide { @if let Some(reference) = &meta.merchant.reference { bdi { (reference) } } }
            td.muted { (moment(meta.created_at)) }
            td.controls { (controls::form(scope, operation)) }
        }
    }
}

pub async fn show(scope: Scope) -> PageResult {
    let (gateway, account) = (&scope.gateway, &scope.account);
    let operation = gateway.operation(account, scope.id).await?;
    let history = gateway.history_of(account, scope.id).await?;
    let parent = names::Links::to(&scope, Vec::from_iter(operation.parent_id())).await?;
    let title = names::noun(gateway, &operation.meta().profile, operation.kind());
    let content = html! {
        (heading(&title, &names::public_id(gateway, &operation), controls::form(&scope, &operation)))
        section.card.padded { dl.facts.columns { (facts::all(gateway, &operation, &parent)) } }
        h2 { "History" }
        @for history in &history.page.items { (purchase::card(&scope, history, Length::Whole)) }
        (verdict::coverage(history.coverage))
    };
    Frame { title: &title, ..Frame::of("Operations") }.around(&scope, content).await
}
