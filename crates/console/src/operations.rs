//! Operations: their list, each one's history, and the buttons that play the payer or the bank.

use axum::response::Redirect;
use maud::{Markup, html};
use serde::Deserialize;
use umavez_domain::{Kind, Method, Payment, Price, Resource, Status};
use umavez_gateway::{Filter, Outcome, payer_path};

use crate::Shown;
use crate::badges::{self, badge, kind_name};
use crate::layout::{Frame, empty, heading, moment, short_link, table};
use crate::page::{Form, money};
use crate::purchase::{self, Length};
use crate::scope::Scope;

#[derive(Deserialize)]
struct Choice {
    kind: Option<Kind>,
    status: Option<Status>,
}

pub async fn list(scope: Scope) -> Shown {
    let Choice { kind, status } = scope.query.read()?;
    let kinds = Kind::OPERATIONS.into_iter().filter(|each| kind.is_none_or(|kind| kind == *each));
    let statuses = status.as_ref().map(std::slice::from_ref);
    let kinds = Vec::from_iter(kinds);
    let filter = Filter { statuses, ..Filter::of(&kinds) };
    let page = scope.gateway.operations(&scope.account, &filter, scope.query.paging()?).await?;
    let filters = html! {
        form.row.filters {
            select name="kind" aria-label="Kind" {
                option value="" { "Any kind" }
                @for each in Kind::OPERATIONS {
                    option value=(each.as_str()) selected[kind == Some(each)] { (kind_name(each)) }
                }
            }
            select name="status" aria-label="State" {
                option value="" { "Any state" }
                @for each in Status::ALL {
                    option value=(each.as_str()) selected[status == Some(each)] { (each.as_str().replace('_', " ")) }
                }
            }
            button { "Filter" }
        }
    };
    let rows = html! {
        @for operation in &page.items {
            @let head = operation.head();
            tr id={ "operation-" (head.id) } {
                td { (link(&scope, operation)) }
                td { (badges::status(&scope.gateway, operation)) }
                td.number { (amount(operation)) }
                td.wide { @if let Some(reference) = &head.order.reference { (reference) } }
                td.muted { (moment(head.created_at)) }
                td.controls { (controls(&scope, operation)) }
            }
        }
    };
    let content = html! {
        (heading("Operations", "Payments, refunds and payouts, in every profile.", filters))
        @if page.items.is_empty() {
            (empty("No operations", "Each charge, payment, refund and payout that is made appears here."))
        } @else {
            (table(&["Operation", "Status", "Amount", "Reference", "Created (UTC)", ""], rows))
        }
        (scope.query.pager(page.next_cursor))
    };
    Frame::of("Operations").around(&scope, content).await
}

pub async fn show(scope: Scope) -> Shown {
    let operation = scope.gateway.operation(&scope.account, scope.id).await?;
    let histories = scope.gateway.search(&scope.account, &scope.id.to_string()).await?;
    let title = kind_name(operation.kind());
    let content = html! {
        (heading(title, &scope.id.to_string(), controls(&scope, &operation)))
        section.card.padded { dl.facts.columns { (facts(&scope, &operation)) } }
        h2 { "History" }
        @for history in &histories { (purchase::card(&scope, history, Length::Whole)) }
    };
    Frame { title, ..Frame::of("Operations") }.around(&scope, content).await
}

#[derive(Deserialize)]
pub struct Settlement {
    outcome: Outcome,
}

pub async fn settle(scope: Scope, Form(form): Form<Settlement>) -> Shown<Redirect> {
    scope.gateway.settle(&scope.account, scope.id, form?.outcome).await?;
    scope.go_to(format_args!("/operations/{}", scope.id))
}

/// An operation inside a purchase's card.
pub fn line(scope: &Scope, operation: &Resource) -> Markup {
    html! {
        div.operation id={ "operation-" (operation.id()) } {
            (link(scope, operation))
            (badges::status(&scope.gateway, operation))
            span {
                (amount(operation))
                @if let Some(payment) = operation.payment().filter(|_| operation.kind() != Kind::PixCharge) {
                    " by " (method(payment.method()))
                }
            }
            (movement(operation))
            (controls(scope, operation))
        }
    }
}

fn link(scope: &Scope, operation: &Resource) -> Markup {
    let head = operation.head();
    html! { span.kind { b { (kind_name(operation.kind())) } " " (short_link(scope.url_of("operations", head.id), head.id)) } }
}

fn amount(operation: &Resource) -> Markup {
    html! { @if let Some(amount) = operation.amount() { (money(amount.cents())) } }
}

/// What it has done to the balance. A charge's money moves in its transactions.
fn movement(operation: &Resource) -> Markup {
    html! {
        span.movement {
            @match (operation, operation.payment(), operation.payout()) {
                (_, Some(payment), _) if payment.paid().is_some() => {
                    b.good { "+" (money(payment.merchant_cents())) } " to the balance"
                }
                (.., Some(payout)) if payout.status() != Status::Failed => {
                    b { (money(-payout.price.gross_cents())) }
                    @if payout.status().is_open() { " held" } " from the balance"
                }
                (Resource::Charge(charge), ..) => { (money(charge.paid_cents())) " paid" }
                _ if operation.status().is_some_and(Status::is_open) => "no money moved yet",
                _ => "no money moved",
            }
        }
    }
}

fn controls(scope: &Scope, operation: &Resource) -> Markup {
    let (labels, payer_page): (&[&str], _) = match (operation.payment(), operation.payout()) {
        (Some(payment), _) => match payment.status() {
            Status::Pending => (&["Pay", "Decline", "Expire"], Some(payer_path(payment))),
            Status::RequiresAction => {
                (&["Pass 3DS", "Fail 3DS", "Expire"], Some(payer_path(payment)))
            }
            Status::Processing => (&["Approve", "Decline"], None),
            Status::Authorized => (&["Capture", "Decline", "Expire"], None),
            _ => return html! {},
        },
        (_, Some(payout)) if payout.status().is_open() => (&["Settle", "Fail"], None),
        _ => return html! {},
    };
    let outcomes = [Outcome::Succeeded, Outcome::Failed, Outcome::Expired];
    html! {
        form.row.settle method="post" data-done="Done."
            action={ (scope.url_of("operations", operation.id())) "/settle" } {
            @if let Some(path) = payer_page { a href=(path) target="_blank" { "Payer's page" } }
            @for (label, outcome) in labels.iter().zip(outcomes) {
                button name="outcome" value=(outcome) { (label) }
            }
        }
    }
}

fn facts(scope: &Scope, operation: &Resource) -> Markup {
    let (head, order) = (operation.head(), &operation.head().order);
    let text = |name: &str, value: Option<&str>| html! { @if let Some(value) = value { dt { (name) } dd { (value) } } };
    html! {
        dt { "Status" } dd { (badges::status(&scope.gateway, operation)) " " (badge("plain", &head.profile)) }
        dt { "Amount" } dd { b { (amount(operation)) } }
        dt { "Money" } dd { (movement(operation)) }
        @if let Some(payment) = operation.payment() { (payment_facts(payment)) }
        @if let Some(payout) = operation.payout() { (fee(payout.price)) }
        @match operation {
            Resource::Refund(refund) => {
                (text("Sent to", Some("the payer")))
                (text("Reason", refund.reason.as_deref()))
            }
            Resource::Withdrawal(withdrawal) => (text("Sent to", Some(withdrawal.pix_key.as_str()))),
            Resource::PixTransfer(transfer) => (text("Sent to", Some(transfer.destination.address()))),
            _ => {}
        }
        @if let Some(id) = operation.parent_id() {
            dt { "Belongs to" } dd { (short_link(scope.url_of("operations", id), id)) }
        }
        (text("Reference", order.reference.as_deref()))
        (text("Description", order.description.as_deref()))
        @if let Some(customer) = &order.customer {
            dt { "Customer" } dd { bdi { (customer.name) } " " span.muted { (customer.document.as_str()) } }
        }
        (text("Webhook URL", order.webhook_url.as_deref()))
        dt { "Created" } dd { (moment(head.created_at)) " UTC" }
        @if let Some(due_at) = operation.due_at() {
            dt { @if operation.status() == Some(Status::Processing) { "Settles" } @else { "Expires" } }
            dd { (moment(due_at)) " UTC" }
        }
    }
}

fn payment_facts(payment: &Payment) -> Markup {
    html! {
        (fee(payment.price))
        @if !payment.shares.is_empty() { dt { "Split" } dd { (money(payment.price.net_cents() - payment.merchant_cents())) } }
        @if payment.refunded_cents() > 0 { dt { "Refunded" } dd { (money(payment.refunded_cents())) } }
        dt { "Method" }
        dd.sentence {
            (method(payment.method()))
            @if let Some(card) = payment.card() { ", " (<&str>::from(card.brand)) " ending " (card.last4) }
            @if payment.installments() > 1 { ", in " (payment.installments()) " installments" }
        }
        @if let Some(decline) = payment.decline() {
            dt { "Decline" } dd { (decline.code) ", " (decline.reason.as_str().replace('_', " ")) }
        }
        @if let Some(paid) = payment.paid() { dt { "Paid" } dd { (moment(paid.at)) " UTC" } }
    }
}

fn method(method: Method) -> &'static str {
    match method {
        Method::CreditCard => "credit card",
        Method::DebitCard => "debit card",
        Method::Pix => "Pix",
        Method::Boleto => "boleto",
        Method::HostedForm => "card form",
    }
}

fn fee(price: Price) -> Markup {
    html! { dt { "Fee" } dd { (money(price.fee_cents)) @if price.cover_fee { ", on top" } } }
}
