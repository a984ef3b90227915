//! A charge, which is one attempt to pay an intent.

use serde::Serialize;
use serde_json::{Value, json};
use umavez_domain::brazil::DeclineReason;
use umavez_domain::{Kind, Method, Payment, Status, Transaction};
use umavez_gateway::View;
use utoipa::ToSchema;

use super::PaymentError;
use super::fields::{Link, Metadata, Null, Part, Text, currency, detail};
use crate::stripe::ids;
use crate::stripe::params::{MethodDetails, Shipping};
use crate::stripe::test_cards::Behaviour;

const MERCHANT: &str = "UMAVEZ SANDBOX";

/// One attempt to pay an intent. Amounts are in cents.
#[derive(Default, Serialize, ToSchema)]
pub struct Charge {
    id: String,
    object: &'static str,
    amount: i64,
    amount_captured: i64,
    amount_refunded: i64,
    application: Null,
    application_fee: Null,
    application_fee_amount: Null,
    balance_transaction: Link,
    billing_details: Part,
    calculated_statement_descriptor: Text,
    captured: bool,
    created: i64,
    currency: String,
    customer: Link,
    description: Text,
    destination: Null,
    dispute: Null,
    disputed: bool,
    failure_balance_transaction: Null,
    failure_code: Text,
    failure_message: Text,
    fraud_details: Part,
    livemode: bool,
    metadata: Metadata,
    on_behalf_of: Null,
    order: Null,
    outcome: Part,
    paid: bool,
    payment_intent: Link,
    payment_method: Text,
    payment_method_details: Part,
    radar_options: Part,
    receipt_email: Text,
    receipt_number: Null,
    receipt_url: Text,
    refunded: bool,
    review: Null,
    shipping: Part,
    source: Null,
    source_transfer: Null,
    statement_descriptor: Text,
    statement_descriptor_suffix: Text,
    /// `succeeded`, even before its capture; `pending`; or `failed`.
    status: &'static str,
    transfer_data: Null,
    transfer_group: Text,
}

/// An attempt that still waits for the payer is not a charge yet.
pub fn is_shown(status: Status) -> bool {
    !status.awaits_payer()
}

impl Charge {
    pub fn statuses() -> Vec<Status> {
        Status::ALL.into_iter().filter(|status| is_shown(*status)).collect()
    }

    pub fn of(transaction: &Transaction, view: View<'_>) -> Self {
        let attempt = &transaction.payment;
        let (meta, merchant) = (&attempt.meta, &attempt.meta.merchant);
        let captured = attempt.paid().is_some();
        let paid = attempt.was_approved();
        let error =
            (!paid && !attempt.status().is_open()).then(|| PaymentError::of_attempt(attempt));
        let (method, suffix) =
            (MethodDetails::of_attempt(attempt), detail(merchant, "statement_descriptor_suffix"));
        let descriptor = match &suffix {
            Some(suffix) => format!("{MERCHANT}* {suffix}"),
            None => MERCHANT.to_owned(),
        };
        Self {
            id: ids::spell(Kind::Transaction, meta.id),
            object: "charge",
            amount: attempt.asked_cents(),
            amount_captured: if captured { attempt.price.amount.cents() } else { 0 },
            amount_refunded: attempt.refunded_cents(),
            balance_transaction: Link::to_balance_transaction(meta.id, captured),
            billing_details: Part::of(&method.billing_details),
            calculated_statement_descriptor: Text(attempt.card().map(|_| descriptor)),
            captured,
            created: meta.created_at.timestamp(),
            currency: currency(attempt.price.amount),
            customer: Link::to(Kind::Customer, merchant.customer_id),
            description: Text(merchant.description.clone()),
            failure_code: Text(error.as_ref().and_then(|error| error.code).map(Into::into)),
            failure_message: Text(error.as_ref().map(|error| error.message.clone())),
            fraud_details: Part::empty(),
            metadata: Metadata::of(merchant),
            outcome: Part::of(
                (paid || error.is_some()).then(|| outcome(attempt, &method, error.as_ref())),
            ),
            paid,
            payment_intent: Link::to(Kind::Charge, transaction.charge_id),
            payment_method: Text(
                attempt.used_method.as_ref().map(|used| ids::spell(Kind::PaymentMethod, used.id)),
            ),
            payment_method_details: Part(method_details(attempt, &method, paid)),
            radar_options: Part::empty(),
            receipt_email: Text(detail(merchant, "receipt_email")),
            receipt_url: Text(paid.then(|| view.payer_url(attempt))),
            refunded: attempt.status() == Status::Refunded,
            shipping: Part::of(detail::<Shipping>(merchant, "shipping")),
            statement_descriptor: Text(detail(merchant, "statement_descriptor")),
            statement_descriptor_suffix: Text(suffix),
            status: match error {
                Some(_) => "failed",
                None if paid => "succeeded",
                None => "pending",
            },
            transfer_group: Text(detail(merchant, "transfer_group")),
            ..Self::default()
        }
    }
}

fn outcome(attempt: &Payment, method: &MethodDetails, error: Option<&PaymentError>) -> Value {
    let is_blocked =
        attempt.decline().is_some_and(|decline| decline.reason == DeclineReason::SuspectedFraud);
    let (r#type, network_status, reason, seller_message) = match error {
        Some(_) if is_blocked => (
            "blocked",
            "not_sent_to_network",
            Some("highest_risk_level"),
            "The payment was blocked as too risky.",
        ),
        Some(error) => {
            ("issuer_declined", "declined_by_network", error.decline_code, error.message.as_str())
        }
        None => ("authorized", "approved_by_network", None, "Payment complete."),
    };
    let (risk_level, risk_score) = match method.behaviour {
        _ if is_blocked => ("highest", 95),
        Behaviour::ElevatedRisk => ("elevated", 70),
        _ => ("normal", 20),
    };
    json!({
        "advice_code": error.and_then(|error| error.advice_code),
        "network_advice_code": null,
        "network_decline_code": error.and_then(|error| error.network_decline_code),
        "network_status": network_status,
        "reason": reason,
        "risk_level": risk_level,
        "risk_score": risk_score,
        "seller_message": seller_message,
        "type": r#type,
    })
}

fn method_details(attempt: &Payment, method: &MethodDetails, is_approved: bool) -> Value {
    let card = match (attempt.card(), attempt.method()) {
        (Some(card), _) => card,
        (None, Method::Pix) => {
            return json!({ "type": "pix", "pix": { "bank_transaction_id": attempt.end_to_end_id() } });
        }
        (None, _) => return json!({ "type": "boleto", "boleto": { "tax_id": method.tax_id } }),
    };
    let digits = |count: u32| {
        let number = attempt.meta.id.as_u128() % 10_u128.pow(count);
        is_approved.then(|| format!("{number:0count$}", count = count as usize))
    };
    let was_challenged = match method.behaviour {
        Behaviour::Challenges | Behaviour::ChallengesAnd(_) | Behaviour::ChallengesOnSession => {
            detail(&attempt.meta.merchant, "allows_challenge").unwrap_or(true)
        }
        _ => false,
    };
    let three_d_secure = (was_challenged && is_approved).then(|| {
        json!({
            "authentication_flow": "challenge", "electronic_commerce_indicator": "05", "exemption_indicator": null,
            "result": "authenticated", "result_reason": null, "transaction_id": attempt.meta.id, "version": "2.2.0",
        })
    });
    let mut shown = json!({
        "amount_authorized": is_approved.then(|| attempt.asked_cents()),
        "authorization_code": digits(6),
        "brand": method.brand,
        "checks": method.checks(true),
        "country": method.country,
        "electronic_commerce_indicator": null,
        "exp_month": card.expiry.month,
        "exp_year": card.expiry.year,
        "extended_authorization": { "status": "disabled" },
        "fingerprint": method.fingerprint,
        "funding": method.funding,
        "incremental_authorization": { "status": "unavailable" },
        "installments": null,
        "last4": card.last4,
        "mandate": null,
        "multicapture": { "status": "unavailable" },
        "network": method.brand,
        "network_token": { "used": false },
        "network_transaction_id": digits(12),
        "overcapture": { "maximum_amount_capturable": attempt.asked_cents(), "status": "unavailable" },
        "regulated_status": "unregulated",
        "three_d_secure": three_d_secure,
        "transaction_link_id": null,
        "wallet": null,
    });
    if let Some(expires_at) = attempt.due_at().filter(|_| attempt.status() == Status::Authorized) {
        shown["capture_before"] = expires_at.timestamp().into();
    }
    json!({ "type": "card", "card": shown })
}
