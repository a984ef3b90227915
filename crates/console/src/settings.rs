//! One account's settings, and its reset.

use axum::response::Redirect;
use maud::html;
use serde::Deserialize;
use umavez_domain::reais;
use umavez_gateway::SettingsChange;
use umavez_http::wire::{Name, WebhookUrl};

use crate::Shown;
use crate::layout::{Frame, dangerous, heading, moment};
use crate::page::{Form, copy_button};
use crate::scope::Scope;

pub async fn show(scope: Scope) -> Shown {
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
            div.inputs {
                label { "Name" input name="name" value=(account.name) required maxlength="200"; }
                label.double {
                    "Webhook URL"
                    input type="url" name="webhook_url" value=[&account.webhook_url] placeholder="http://localhost:3000/webhooks";
                }
            }
            div { button.primary { "Save" } }
        }
        section.card.padded.stack {
            h2 { "Start again" }
            (dangerous(
                "Reset this account…",
                "This erases its requests, operations, keys, events and faults. The credentials stay.",
                html! { form method="post" action=(scope.url("/reset")) { button { "Reset" } } },
            ))
            @if scope.is_admin {
                (dangerous(
                    "Delete this account…",
                    "This erases the account and all its data. Its API key stops working.",
                    html! { form method="post" action=(scope.url("/delete")) { button { "Delete" } } },
                ))
            }
        }
    };
    Frame::of("Settings").around(&scope, content).await
}

#[derive(Deserialize)]
pub struct Settings {
    name: Name,
    webhook_url: Option<WebhookUrl>,
}

pub async fn change(scope: Scope, Form(form): Form<Settings>) -> Shown<Redirect> {
    let Settings { name, webhook_url } = form?;
    let (name, webhook_url) = (Some(name.0), Some(webhook_url.map(|field| field.0)));
    let change = SettingsChange { name, webhook_url, ..SettingsChange::default() };
    scope.gateway.change_account(&scope.account, change).await?;
    scope.go_to("/settings")
}

pub async fn reset(scope: Scope) -> Shown<Redirect> {
    scope.gateway.reset_account(&scope.account).await?;
    scope.go_to("")
}
