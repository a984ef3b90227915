//! What there is to say of one operation.

use maud::{Markup, html};
use umavez_domain::{Currency, Method, Payment, Price, Resource, Status, Transactions};
use umavez_gateway::Gateway;

use crate::badges::{self, badge};
use crate::layout::moment;
use crate::names::Links;
use crate::page::money;

pub fn amount(operation: &Resource) -> Markup {
    html! { @if let Some(amount) = operation.amount() { (money(amount.cents(), amount.currency())) } }
}

/// What it has done to the balance. A charge's money moves in its transactions.
pub fn movement(operation: &Resource) -> Markup {
    let currency = operation.amount().map_or(Currency::BRL, |amount| amount.currency());
    let money = |cents| money(cents, currency);
    let collected = |attempts: &Transactions| {
        html! {
            (money(attempts.paid_cents())) " paid"
            @if attempts.refunded_cents() > 0 { ", " b { (money(attempts.refunded_cents())) } " refunded" }
        }
    };
    html! {
        span.movement {
            @match (operation, operation.payment(), operation.payout()) {
                (_, Some(payment), _) if payment.paid().is_some() => {
                    @if payment.asked_cents() > payment.price.amount.cents() {
                        "captured of " (money(payment.asked_cents())) ", "
                    }
                    b.good { "+" (money(payment.merchant_cents())) } " to the balance"
                }
                (.., Some(payout)) if payout.status() != Status::Failed => {
                    b { (money(-payout.price.gross_cents())) }
                    @if payout.status().is_open() { " held" } " from the balance"
                }
                (Resource::Charge(charge), ..) => (collected(&charge.transactions)),
                (Resource::PlannedCharge(charge), ..) => (collected(&charge.transactions)),
                _ if operation.status().is_some_and(Status::is_open) => "no money moved yet",
                _ => "no money moved",
            }
        }
    }
}

/// The terms and descriptions of a list.
pub fn all(gateway: &Gateway, operation: &Resource, parent: &Links) -> Markup {
    let (meta, order) = (operation.meta(), &operation.meta().merchant);
    let text = |name: &str, value: Option<&str>| html! { @if let Some(value) = value { dt { (name) } dd { (value) } } };
    html! {
        dt { "Status" } dd { (badges::status(gateway, operation)) " " (badge("plain", &meta.profile)) }
        dt { "Amount" } dd { b { (amount(operation)) } }
        dt { "Money" } dd { (movement(operation)) }
        @if let Some(payment) = operation.payment() { (of_payment(payment)) }
        @if let Some(payout) = operation.payout() { (fee(payout.price, payout.status())) }
        @match operation {
            Resource::Refund(refund) => {
                (text("Sent to", Some("the payer")))
                (text("Reason", refund.reason.as_deref()))
            }
            Resource::Withdrawal(withdrawal) => (text("Sent to", Some(withdrawal.pix_key.as_str()))),
            Resource::PixTransfer(transfer) => (text("Sent to", Some(transfer.destination.address()))),
            _ => {}
        }
        @if let Some(id) = operation.parent_id() { dt { "Belongs to" } dd { (parent.get(id)) } }
        (text("Reference", order.reference.as_deref()))
        (text("Description", order.description.as_deref()))
        @if let Some(customer) = &order.customer {
            dt { "Customer" } dd { bdi { (customer.name) } " " span.muted { (customer.document.as_str()) } }
        }
        (text("Webhook URL", order.webhook_url.as_deref()))
        dt { "Created" } dd { (moment(meta.created_at)) " UTC" }
        @if let Some(due_at) = operation.due_at() {
            dt { @if operation.status() == Some(Status::Processing) { "Settles" } @else { "Expires" } }
            dd { (moment(due_at)) " UTC" }
        }
    }
}

fn of_payment(payment: &Payment) -> Markup {
    let money = |cents| money(cents, payment.price.amount.currency());
    html! {
        @if let Some(cents) = payment.authorized_cents() { dt { "Authorized" } dd { (money(cents)) } }
        (fee(payment.price, payment.status()))
        @if !payment.shares.is_empty() && !moved_nothing(payment.status()) { dt { "Split" } dd { (money(payment.price.net_cents() - payment.merchant_cents())) } }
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

pub fn method(method: Method) -> &'static str {
    match method {
        Method::CreditCard => "credit card",
        Method::DebitCard => "debit card",
        Method::Pix => "Pix",
        Method::Boleto => "boleto",
        Method::HostedForm => "card form",
    }
}

fn moved_nothing(status: Status) -> bool {
    matches!(status, Status::Failed | Status::Expired | Status::Canceled)
}

/// A fee is charged only on money that moves.
fn fee(price: Price, status: Status) -> Markup {
    html! {
        @if !moved_nothing(status) {
            dt { "Fee" }
            dd {
                (money(price.fee_cents, price.amount.currency()))
                @if price.cover_fee { ", on top" }
                @if status.is_open() { ", if it goes through" }
            }
        }
    }
}
