//! One account's settings, and its reset.

use axum::http::HeaderMap;
use axum::response::Redirect;
use maud::html;
use serde::Deserialize;
use serde_json::json;
use umavez_domain::reais;
use umavez_gateway::{Account, SettingsChange};
use umavez_http::wire::{Name, WebhookUrl};

use crate::action::{self, Action};
use crate::layout::{Frame, dangerous, heading, moment};
use crate::page::copy_button;
use crate::scope::Scope;
use crate::{PageResult, labels, secrets, session};

pub async fn show(scope: Scope) -> PageResult {
    let account = &scope.account;
    let content = html! {
        (heading("Settings", "The API key is stored hashed, so it cannot be shown.", html! {}))
        section.card.padded {
            dl.facts {
                dt { "Account id" } dd { code { (account.id) } }
                dt { "Opened" } dd { (moment(account.created_at)) " UTC" }
                dt { "Fee" } dd { (reais(account.fee.bps()).normalize()) "% on money in and out" }
                @for api in scope.profiles.all() {
                    dt { "Profile " code { (api.profile.name()) } }
                    dd {
                        code { (scope.gateway.public_url()) (api.prefix) }
                        span.muted { " with " code { (api.credentials[0].form()) } }
                    }
                }
                dt { "Webhook secret" }
                dd {
                    details {
                        summary { "Show" }
                        div.row { code #secret { (account.webhook_secret) } (copy_button("secret", "Copy", "Copied.")) }
                    }
                }
            }
        }
        form.card.padded.stack method="post" action=(scope.url("/settings")) data-done="Saved." {
            (action::guards(&scope, shown(account)))
            div.inputs {
                label { (labels::NAME) input name="name" value=(account.name) required maxlength="200"; }
                label.double {
                    (labels::WEBHOOK_URL)
                    input type="url" name="webhook_url" value=[&account.webhook_url] placeholder="http://localhost:3000/webhooks";
                }
            }
            div { button.primary { "Save" } }
        }
        section.card.padded.stack {
            h2 { "Start again" }
            (dangerous(
                "Reset this account…",
                "This erases its requests, operations, keys, events and faults. Its name, webhook URL, fee, balance and \
                 clock go back to what they were when it was opened. The credentials stay.",
                html! { form method="post" action=(scope.url("/reset")) { (action::guards(&scope, "")) button { "Reset" } } },
            ))
            @if scope.is_admin {
                (dangerous(
                    "Delete this account…",
                    "This erases the account and all its data. Its API key stops working.",
                    html! { form method="post" action=(scope.url("/delete")) { (action::guards(&scope, "")) button { "Delete" } } },
                ))
            }
        }
    };
    Frame::of("Settings").around(&scope, content).await
}

#[derive(Deserialize)]
struct Settings {
    name: Name,
    webhook_url: Option<WebhookUrl>,
}

/// The settings that the form shows, and that saving it replaces.
fn shown(account: &Account) -> String {
    json!([account.name, account.webhook_url]).to_string()
}

pub async fn change(headers: HeaderMap, action: Action) -> PageResult<Redirect> {
    let (Settings { name, webhook_url }, seen) =
        (action.form.fields()?, action.form.seen::<String>()?);
    let (name, webhook_url) = (name.0, webhook_url.map(|field| field.0));
    let (gateway, own) = (&action.scope.gateway, session::credential(&headers).unwrap_or_default());
    secrets::refuse(gateway, &own, "name", &name).await?;
    secrets::refuse(gateway, &own, "webhook_url", webhook_url.as_deref().unwrap_or_default())
        .await?;
    let (name, webhook_url) = (Some(name), Some(webhook_url));
    let change = SettingsChange { name, webhook_url, ..SettingsChange::default() };
    let next = action.scope.url("/settings");
    let work = action.run(next, move |gateway, account| async move {
        let changed =
            gateway.change_account_if(&account, change, &|now| shown(now) == seen).await?;
        changed.then_some(()).ok_or_else(|| {
            action::out_of_date("the settings have changed since this page showed them")
        })
    });
    work.await
}

pub async fn reset(action: Action) -> PageResult<Redirect> {
    let next = action.scope.url("");
    action
        .run(next, |gateway, account| async move {
            gateway.reset_account(&account, Some(account.epoch)).await
        })
        .await
}
