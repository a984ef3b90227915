//! The admin's list of accounts.

use std::sync::Arc;

use axum::extract::{RawQuery, State};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};
use maud::html;
use serde::Deserialize;
use umavez_gateway::{
    Credentials, Gateway, NewAccount, SettingsChange, check_api_key, random_api_key,
};
use umavez_http::input;
use umavez_http::wire::Name;

use crate::action::{self, Action, Submission, Work};
use crate::badges::badge;
use crate::layout::{self, heading, moment, table};
use crate::page::copy_button;
use crate::scope::{self, Query};
use crate::session::{self, Visitor};
use crate::{PREFIX, PageResult, Problem, labels, secrets};

const ADMIN_ONLY: &str = "only the admin token opens and deletes accounts";

pub async fn home(
    State(gateway): State<Arc<Gateway>>,
    visitor: Visitor,
    RawQuery(query): RawQuery,
) -> PageResult<Response> {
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
            (action::token())
            input type="hidden" name="api_key" value=(random_api_key());
            input name="name" maxlength="200" aria-label="Name of the new account" placeholder=(labels::NAME);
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
struct Opening {
    name: Option<Name>,
    /// The page chooses it. A key is stored hashed, so a second copy of the form could not show it otherwise.
    api_key: String,
}

pub async fn open(
    State(gateway): State<Arc<Gateway>>,
    visitor: Visitor,
    headers: HeaderMap,
    form: Submission,
) -> PageResult {
    let Visitor::Admin = visitor else { return Err(Problem::forbidden(ADMIN_ONLY)) };
    let Opening { name, api_key } = form.fields()?;
    check_api_key(&api_key).map_err(|problem| input::invalid("api_key", problem))?;
    let (name, own) =
        (name.map(|field| field.0), session::credential(&headers).unwrap_or_default());
    secrets::refuse(&gateway, &own, "name", name.as_deref().unwrap_or_default()).await?;
    let new = NewAccount {
        credentials: Credentials { api_key: Some(api_key.clone()), webhook_secret: None },
        settings: SettingsChange { name, ..SettingsChange::default() },
    };
    let opener = gateway.clone();
    let work: Work = Box::pin(async move { opener.open_account(new).await.map(drop) });
    gateway.submit_once(&form.identity, work).await?;
    let Some(Visitor::Owner(account)) = Visitor::with(&gateway, &api_key).await? else {
        return Err(action::out_of_date("this form's account was opened and then deleted").into());
    };
    let go = html! { a.button.primary href=(scope::home(&account)) { "Go to the account" } };
    let content = html! {
        (heading(&account.name, "The account is open.", go))
        section.card.padded.stack {
            p.notice.warn { "Copy the API key now. It is stored hashed, so no other page can show it." }
            div.row { code #key { (api_key) } (copy_button("key", "Copy", "Copied.")) }
        }
    };
    Ok(layout::admin("New account", false, content))
}

pub async fn delete(action: Action) -> PageResult<Redirect> {
    if !action.scope.is_admin {
        return Err(Problem::forbidden(ADMIN_ONLY));
    }
    let work = action.run(PREFIX.into(), |gateway, account| async move {
        gateway.delete_account(account.id).await
    });
    work.await
}
