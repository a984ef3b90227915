//! The admin's list of accounts.

use std::sync::Arc;

use axum::extract::{RawQuery, State};
use axum::response::{IntoResponse, Redirect, Response};
use maud::html;
use serde::Deserialize;
use umavez_gateway::{Gateway, NewAccount, OpenedAccount, SettingsChange};
use umavez_http::wire::Name;

use crate::badges::badge;
use crate::layout::{self, heading, moment, table};
use crate::page::{Form, copy_button};
use crate::scope::{self, Query, Scope};
use crate::session::Visitor;
use crate::{PREFIX, Problem, Shown};

const ADMIN_ONLY: &str = "only the admin token opens and deletes accounts";

pub async fn home(
    State(gateway): State<Arc<Gateway>>,
    visitor: Visitor,
    RawQuery(query): RawQuery,
) -> Shown<Response> {
    if let Visitor::Owner(account) = visitor {
        return Ok(Redirect::to(&scope::home(&account)).into_response());
    }
    let query = Query(query.unwrap_or_default());
    let page = gateway.accounts(query.paging()?).await?;
    let rows = html! {
        @for account in &page.items {
            tr id={ "account-" (account.id) } {
                td.wide { a href=(scope::home(account)) { b { (account.name) } } }
                td.muted { code { (account.id) } }
                td.muted { (moment(account.created_at)) }
                td {
                    @if account.clock_frozen { (badge("info", "clock frozen")) " " }
                    @if !account.armed.is_empty() { (badge("fault", &format!("{} armed", account.armed.len()))) }
                }
            }
        }
    };
    let opening = html! {
        form.row.filters method="post" action="/console/accounts" {
            input name="name" maxlength="200" aria-label="Name of the new account" placeholder="Name";
            button.primary { "Open an account" }
        }
    };
    let content = html! {
        (heading("Accounts", "Each has its own keys, money, clock and faults. The newest is first.", opening))
        (table(&["Name", "Id", "Opened (UTC)", ""], rows))
        (query.pager(page.next_cursor))
    };
    Ok(layout::admin("Accounts", true, content).into_response())
}

#[derive(Deserialize)]
pub struct Opening {
    name: Option<Name>,
}

pub async fn open(
    State(gateway): State<Arc<Gateway>>,
    visitor: Visitor,
    Form(form): Form<Opening>,
) -> Shown {
    let Visitor::Admin = visitor else { return Err(Problem::forbidden(ADMIN_ONLY)) };
    let settings =
        SettingsChange { name: form?.name.map(|field| field.0), ..SettingsChange::default() };
    let new = NewAccount { settings, ..NewAccount::default() };
    let OpenedAccount { account, api_key } = gateway.open_account(new).await?;
    let go = html! { a.button.primary href=(scope::home(&account)) { "Go to the account" } };
    let content = html! {
        (heading(&account.name, "The account is open.", go))
        section.card.padded.stack {
            p.notice.warn { "Copy the API key now. It is stored hashed, and is never shown again." }
            div.row { code #key { (api_key) } (copy_button("key", "Copy", "Copied.")) }
        }
    };
    Ok(layout::admin("New account", false, content))
}

pub async fn delete(scope: Scope) -> Shown<Redirect> {
    if !scope.is_admin {
        return Err(Problem::forbidden(ADMIN_ONLY));
    }
    scope.gateway.delete_account(scope.account.id).await?;
    Ok(Redirect::to(PREFIX))
}
