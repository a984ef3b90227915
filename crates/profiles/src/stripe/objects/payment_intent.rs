//! A payment intent.

use serde::Serialize;
use serde_json::{Value, json};
use strum::IntoStaticStr;
use umavez_domain::{Currency, Kind, MerchantFields, Payment, PlannedCharge, Status};
use umavez_gateway::View;
use umavez_http::wire::qr_png_base64;
use utoipa::ToSchema;

use super::PaymentError;
use super::charge::is_shown;
use super::fields::{Link, Metadata, Names, Null, Part, Text, Time, currency, detail};
use crate::stripe::ids;
use crate::stripe::params::Shipping;

/// Where an intent stands. After a failed attempt it needs a payment method again.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, ToSchema, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum IntentStatus {
    #[default]
    RequiresPaymentMethod,
    RequiresConfirmation,
    RequiresAction,
    Processing,
    RequiresCapture,
    Succeeded,
    Canceled,
}

/// An amount to collect, in one or more attempts. Amounts are in cents.
#[derive(Default, Serialize, ToSchema)]
pub struct PaymentIntent {
    id: String,
    object: &'static str,
    allowed_payment_method_types: Names,
    amount: i64,
    amount_capturable: i64,
    amount_details: Part,
    amount_received: i64,
    application: Null,
    application_fee_amount: Null,
    automatic_payment_methods: Part,
    canceled_at: Time,
    cancellation_reason: Text,
    capture_method: String,
    /// Nothing here takes it, since Stripe.js is not served.
    client_secret: String,
    confirmation_method: String,
    created: i64,
    currency: String,
    customer: Link,
    customer_account: Null,
    description: Text,
    excluded_payment_method_types: Names,
    #[schema(required)]
    last_payment_error: Option<PaymentError>,
    latest_charge: Link,
    livemode: bool,
    managed_payments: Null,
    metadata: Metadata,
    /// Its `type` names its other field: `redirect_to_url`, `use_stripe_sdk`, `pix_display_qr_code` or `boleto_display_details`.
    next_action: Part,
    on_behalf_of: Null,
    payment_method: Link,
    payment_method_configuration_details: Null,
    payment_method_options: Part,
    payment_method_types: Vec<String>,
    payment_record: Null,
    processing: Part,
    receipt_email: Text,
    review: Null,
    setup_future_usage: Text,
    shipping: Part,
    source: Null,
    statement_descriptor: Text,
    statement_descriptor_suffix: Text,
    pub status: IntentStatus,
    transfer_data: Null,
    transfer_group: Text,
}

impl IntentStatus {
    pub fn of(intent: &PlannedCharge) -> Self {
        match intent.last_attempt().map(Payment::status) {
            _ if intent.canceled_at().is_some() => Self::Canceled,
            Some(Status::Paid | Status::Refunded) => Self::Succeeded,
            Some(Status::Authorized) => Self::RequiresCapture,
            Some(Status::Processing) => Self::Processing,
            Some(Status::Pending | Status::RequiresAction) => Self::RequiresAction,
            _ if planned_method_id(intent).is_some() => Self::RequiresConfirmation,
            _ => Self::RequiresPaymentMethod,
        }
    }
}

impl PaymentIntent {
    pub fn of(intent: &PlannedCharge, view: View<'_>) -> Self {
        let (meta, merchant, status) =
            (&intent.meta, &intent.meta.merchant, IntentStatus::of(intent));
        let (id, attempt) = (ids::spell(Kind::Charge, meta.id), intent.last_attempt());
        let attempt_if = |wanted| attempt.filter(|_| status == wanted);
        let standing_attempt =
            attempt.filter(|attempt| attempt.status().is_open() || attempt.was_approved());
        let used_method_id =
            standing_attempt.and_then(|attempt| Some(attempt.used_method.as_ref()?.id));
        let has_lapsed = attempt.is_some_and(|attempt| {
            attempt.status() == Status::Expired && attempt.authorized_cents().is_some()
        });
        let listed_types: Option<Vec<String>> = detail(merchant, "payment_method_types");
        let automatic = listed_types.is_none().then(|| {
            let redirects = detail(merchant, "allow_redirects").unwrap_or(json!("always"));
            json!({ "allow_redirects": redirects, "enabled": true })
        });
        let types = listed_types.unwrap_or_else(|| automatic_types(intent));
        Self {
            client_secret: ids::client_secret(intent),
            id,
            object: "payment_intent",
            allowed_payment_method_types: Names(detail(merchant, "allowed_payment_method_types")),
            amount: intent.amount().cents(),
            amount_capturable: attempt_if(IntentStatus::RequiresCapture)
                .map_or(0, Payment::asked_cents),
            amount_details: Part(json!({ "tip": {} })),
            amount_received: intent.transactions.paid_cents(),
            automatic_payment_methods: Part::of(automatic),
            canceled_at: Time(intent.canceled_at().map(|at| at.timestamp())),
            cancellation_reason: Text(
                has_lapsed.then(|| "expired".into()).or(detail(merchant, "cancellation_reason")),
            ),
            capture_method: detail(merchant, "capture_method").unwrap_or("automatic_async".into()),
            confirmation_method: detail(merchant, "confirmation_method")
                .unwrap_or("automatic".into()),
            created: meta.created_at.timestamp(),
            currency: currency(intent.amount()),
            customer: Link::to(Kind::Customer, merchant.customer_id),
            description: Text(merchant.description.clone()),
            excluded_payment_method_types: Names(detail(merchant, "excluded_payment_method_types")),
            last_payment_error: failed_attempt(intent).map(PaymentError::of_attempt),
            latest_charge: Link::to(
                Kind::Transaction,
                intent
                    .transactions
                    .payments()
                    .filter(|each| is_shown(each.status()))
                    .last()
                    .map(|each| each.meta.id),
            ),
            metadata: Metadata::of(merchant),
            next_action: Part::of(
                attempt_if(IntentStatus::RequiresAction).map(|each| next_action(each, view)),
            ),
            payment_method: Link::to(
                Kind::PaymentMethod,
                planned_method_id(intent).or(used_method_id),
            ),
            payment_method_options: method_options(intent, &types),
            payment_method_types: types,
            processing: Part::of(
                attempt_if(IntentStatus::Processing)
                    .and_then(Payment::card)
                    .map(|_| json!({ "type": "card" })),
            ),
            receipt_email: Text(detail(merchant, "receipt_email")),
            setup_future_usage: Text(detail(merchant, "setup_future_usage")),
            shipping: Part::of(detail::<Shipping>(merchant, "shipping")),
            statement_descriptor: Text(detail(merchant, "statement_descriptor")),
            statement_descriptor_suffix: Text(detail(merchant, "statement_descriptor_suffix")),
            status,
            transfer_group: Text(detail(merchant, "transfer_group")),
            ..Self::default()
        }
    }
}

/// The attempt whose failure left the intent without a payment method.
pub fn failed_attempt(intent: &PlannedCharge) -> Option<&Payment> {
    intent.last_attempt().filter(|attempt| {
        matches!(attempt.status(), Status::Failed | Status::Expired)
            && IntentStatus::of(intent) == IntentStatus::RequiresPaymentMethod
    })
}

fn planned_method_id(intent: &PlannedCharge) -> Option<uuid::Uuid> {
    intent.settings().payment_method_id
}

/// The kinds of method that can pay it, where the merchant has not listed them.
fn automatic_types(intent: &PlannedCharge) -> Vec<String> {
    let merchant = &intent.meta.merchant;
    let is_cash_possible = intent.amount().currency() == Currency::BRL && intent.settings().capture;
    let types =
        ["card", "boleto", "pix"].into_iter().filter(|name| *name == "card" || is_cash_possible);
    types.filter(|name| allows_type(merchant, name)).map(String::from).collect()
}

/// Whether each of the intent's three lists of types lets this one pay.
pub fn allows_type(merchant: &MerchantFields, name: &str) -> bool {
    let is_listed = |list: &str| {
        detail::<Vec<String>>(merchant, list).map(|names| names.iter().any(|each| each == name))
    };
    is_listed("payment_method_types") != Some(false)
        && is_listed("allowed_payment_method_types") != Some(false)
        && is_listed("excluded_payment_method_types") != Some(true)
}

fn method_options(intent: &PlannedCharge, types: &[String]) -> Part {
    let (merchant, plan) = (&intent.meta.merchant, intent.settings());
    let three_d_secure = detail(merchant, "request_three_d_secure").unwrap_or(json!("automatic"));
    let options = types.iter().filter_map(|name| {
        let options = match name.as_str() {
            "card" => json!({
                "installments": null, "mandate_options": null, "network": null,
                "request_three_d_secure": three_d_secure,
            }),
            "pix" => {
                json!({ "expires_after_seconds": plan.pix_lifetime_seconds, "expires_at": null })
            }
            "boleto" => json!({ "expires_after_days": plan.boleto_term_days }),
            _ => return None,
        };
        Some((name, options))
    });
    Part(options.collect())
}

fn next_action(attempt: &Payment, view: View<'_>) -> Value {
    let (url, expires_at) = (view.payer_url(attempt), attempt.due_at().map(|at| at.timestamp()));
    let (name, action) = match (attempt.pix_code(), attempt.boleto(), &attempt.return_url) {
        (Some(code), ..) => {
            let png = format!("data:image/png;base64,{}", qr_png_base64(&code.br_code));
            let svg = format!(
                "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 1 1'>\
                 <image width='1' height='1' href='{png}'/></svg>"
            );
            let action = json!({
                "data": code.br_code.as_str(), "expires_at": expires_at, "hosted_instructions_url": url,
                "image_url_png": png,
                "image_url_svg": svg.replace('<', "%3C").replace('>', "%3E").replace(' ', "%20").replace('\'', "%27"),
            });
            ("pix_display_qr_code", action)
        }
        (_, Some(boleto), _) => (
            "boleto_display_details",
            json!({ "expires_at": expires_at, "hosted_voucher_url": url, "number": boleto.line, "pdf": null }),
        ),
        (.., Some(return_url)) => {
            ("redirect_to_url", json!({ "return_url": return_url, "url": url }))
        }
        _ => ("use_stripe_sdk", json!({ "type": "three_d_secure_redirect", "stripe_js": url })),
    };
    json!({ "type": name, name: action })
}
