//! The buttons that play the payer or the bank.

use axum::response::Redirect;
use maud::{Markup, html};
use serde::Deserialize;
use umavez_domain::{Resource, Status};
use umavez_gateway::{Cause, SettlementOutcome, payer_path};

use crate::PageResult;
use crate::action::{self, Action};
use crate::scope::Scope;

pub fn form(scope: &Scope, operation: &Resource) -> Markup {
    let (id, Some(status)) = (operation.id(), operation.status()) else { return html! {} };
    let (labels, payer_page): (&[&str], _) = match (operation.payment(), status) {
        (Some(payment), Status::Pending) => (&["Pay", "Decline", "Expire"], Some(payment)),
        (Some(payment), Status::RequiresAction) => {
            (&["Pass 3DS", "Fail 3DS", "Expire"], Some(payment))
        }
        (Some(_), Status::Processing) => (&["Approve", "Decline"], None),
        (Some(_), Status::Authorized) => (&["Capture", "Decline", "Expire"], None),
        _ if operation.payout().is_some() && status.is_open() => (&["Settle", "Fail"], None),
        _ => return html! {},
    };
    let outcomes =
        [SettlementOutcome::Succeeded, SettlementOutcome::Failed, SettlementOutcome::Expired];
    html! {
        // Each status has a form of its own, so that an update never gives a button a new meaning.
        form.row.settle id={ "settle-" (id) "-" (status.as_str()) } method="post" data-done="Done."
            action={ (scope.url_of("operations", id)) "/settle" } {
            (action::guards(scope, status.as_str()))
            @if let Some(payment) = payer_page { a href=(payer_path(payment)) target="_blank" { "Payer's page" } }
            @for (label, outcome) in labels.iter().zip(outcomes) {
                button name="outcome" value=(outcome) { (label) }
            }
        }
    }
}

#[derive(Deserialize)]
struct Settlement {
    outcome: SettlementOutcome,
}

pub async fn settle(action: Action) -> PageResult<Redirect> {
    let (Settlement { outcome }, seen) = (action.form.fields()?, action.form.seen()?);
    let (id, next) = (action.scope.id, action.scope.url_of("operations", action.scope.id));
    let work = action.run(next, move |gateway, account| async move {
        let settled = gateway.settle(&account, id, Some(seen), outcome).await;
        settled.map_err(|failure| match failure.cause {
            Cause::Conflict => {
                action::out_of_date("the operation has moved on since this page showed it")
            }
            _ => failure,
        })
    });
    work.await
}
