//! The first page: the newest purchases, or a search's results.

use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use serde::Deserialize;
use umavez_gateway::{Coverage, SearchResults, Timeline};
use umavez_http::wire::Text;
use umavez_verdict::wording;

use crate::layout::{Frame, empty, heading};
use crate::purchase::{self, Length};
use crate::scope::Scope;
use crate::{PageResult, badges, tour, verdict};

#[derive(Deserialize)]
struct Search {
    q: Option<Text>,
}

pub async fn show(scope: Scope) -> PageResult<Response> {
    if let Some(Text(text)) = scope.query.read::<Search>()?.q {
        return search(&scope, &text).await;
    }
    let cursor = scope.query.paging()?.cursor;
    let timeline = scope.gateway.timeline(&scope.account, cursor).await?;
    let is_last = timeline.page.next_cursor.is_none();
    let armed = html! {
        @if !scope.account.armed.is_empty() {
            a.muted href=(scope.url("/faults")) { "Armed:" }
            @for fault in scope.account.armed.iter().take(3) { (badges::fault(fault.plan.kind)) }
        }
    };
    let content = html! {
        (heading("Timeline", "What your client sent, by purchase and key. The latest is first.", armed))
        (cards(&scope, &timeline, Length::Short))
        @if cursor.is_none() && is_last { (tour::show(&scope, &timeline.page.items).await?) }
        @if scope.account.journal_trimmed && is_last {
            p.muted { "Older requests have been dropped from the journal." }
        }
    };
    Ok(Frame::of("Timeline").around(&scope, content).await?.into_response())
}

fn cards(scope: &Scope, Timeline { page, coverage }: &Timeline, length: Length) -> Markup {
    let is_partial = *coverage == Coverage::Partial;
    html! {
        @if is_partial { (verdict::coverage(*coverage)) }
        @if !page.items.is_empty() {
            div #purchases.stack data-list {
                @for history in &page.items { (purchase::card(scope, history, length)) }
            }
        } @else if scope.query.has("before") {
            (empty("No other purchases here", "Each is shown once, with its latest request, on a newer page."))
        }
        (scope.query.pager(page.next_cursor))
        @if !is_partial { (verdict::coverage(*coverage)) }
    }
}

async fn search(scope: &Scope, text: &str) -> PageResult<Response> {
    let (gateway, account, cursor) = (&scope.gateway, &scope.account, scope.query.paging()?.cursor);
    // A profile may spell the id of an event or a request as a prefix and then the UUID.
    let id_in =
        |text: &str| scope.profiles.parse_id(text).or_else(|| text.split_once('_')?.1.parse().ok());
    let find = |text| gateway.search(account, text, id_in(text), cursor);
    let is_empty = |results: &SearchResults| results.timeline.page.items.is_empty();
    // Text copied from JSON or from a finding comes with its quotes.
    let bare = text.trim_matches(['"', '\'', ',']).trim();
    let mut results = find(text).await?;
    if is_empty(&results) && bare != text && !bare.is_empty() {
        results = find(bare).await?;
    }
    if is_empty(&results)
        && let Some(id) = gateway.search_event(account, bare, id_in(bare)).await?
    {
        return Ok(Redirect::to(&scope.url_of("webhooks", id)).into_response());
    }
    let (timeline, count) = (&results.timeline, results.timeline.page.items.len());
    let is_only_page = cursor.is_none() && timeline.page.next_cursor.is_none();
    let about = match is_only_page {
        true => format!("{} for “{text}”.", wording::count(count, "result")),
        false => format!("The orders whose name starts with “{text}”, the newest first."),
    };
    let content = html! {
        (heading("Search", &about, html! { a.button href=(scope.url("")) { "Clear" } }))
        (cards(scope, timeline, if count == 1 { Length::Whole } else { Length::Short }))
        @if count == 0 && is_only_page {
            (empty("Nothing found", "Give a whole idempotency key, the start of the name on an order's card, or the id \
                                     of a request, operation or event."))
        }
    };
    // A prefix can match the whole account, which is too much to sort every second.
    let live = !results.is_by_prefix || is_only_page;
    let frame = Frame { title: "Search", search: Some(text), live, ..Frame::of("Timeline") };
    Ok(frame.around(scope, content).await?.into_response())
}
