//! The `mercadopago` profile: card tokens, the Payments API and the Orders API, for Brazil.

mod card_tokens;
mod errors;
mod fields;
mod ids;
mod metadata;
mod methods;
mod orders;
mod payer;
mod payments;
mod refunds;
mod search;
mod test_cards;
mod webhooks;

use std::ops::RangeInclusive;

use chrono::TimeDelta;
use serde_json::value::RawValue;
use umavez_domain::{Kind, Lifetimes, Payment, Resource, Status, numeric_id};
use umavez_gateway::{
    Answer, Failure, KeySource, KeyUse, Message, Notice, Profile, Route, Rules, Target, View,
};
use umavez_http::profile::{Api, BodyFormat, Conventions, Credential, HttpProfile};
use umavez_idempotency::{Abandoned, KeyFormat, OnFailure, Policy, Replay, Scope};
use utoipa::OpenApi;
use uuid::Uuid;

use orders::OrderStatus;
use payments::PaymentStatus;
use refunds::RefundStatus;

pub static PROFILE: HttpProfile = HttpProfile {
    profile: &MercadoPago,
    prefix: "/mercadopago",
    hosts: &["api.mercadopago.com"],
    credentials: &[Credential::Bearer],
    api_key_prefix: "TEST-",
    body_format: BodyFormat::Json,
    parse_id: ids::parse,
    blank_key_is_absent: true,
    error_media_type: "application/json",
    error_schema: "ErrorBody",
    webhooks: webhooks::WEBHOOKS,
    api,
    first_payment: None,
};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Umavez mercadopago",
        description = "Card tokens, payments, refunds and orders, as Mercado Pago's official SDKs call them in Brazil. \
                       This is a sandbox: it moves no real money."
    ),
    tags(
        (name = "card-tokens", description = "Cards that can be charged once."),
        (name = "payments", description = "Attempts to collect an amount, in reais."),
        (name = "refunds", description = "Money given back from an approved payment."),
        (name = "orders", description = "The newer API: one payment, processed at once or later. Its amounts are strings."),
    ),
    components(schemas(errors::ErrorBody, orders::OrderErrors, webhooks::PaymentNotice, webhooks::OrderNotice))
)]
struct Document;

fn api() -> Api {
    let conventions = Conventions {
        response_headers: Some(|exchange| vec![("x-request-id", exchange.request_id.to_string())]),
        no_route: Some(errors::no_route),
        ..Conventions::default()
    };
    let api = Api::new(Document::openapi()).with_conventions(conventions);
    refunds::add_routes(payments::add_routes(card_tokens::add_routes(api)))
        .with_errors("OrderErrors", orders::add_routes)
}

const KEY_SOURCES: &[KeySource] = &[KeySource::Header("X-Idempotency-Key")];

/// The provider says little here, so each choice is the one that hurts a careless client.
const KEYS: KeyUse = KeyUse::Honoured(Policy {
    format: KeyFormat::Text { min: 1, max: 128 },
    required: true,
    scope: Scope::Shared,
    retention: Some(TimeDelta::hours(24)),
    replay: Replay::Snapshot,
    on_failure: OnFailure::Free,
    abandoned: Abandoned::AwaitRetry,
});

/// Payments and orders list their refunds, which the core loads only when it is asked to.
fn with_refunds() -> Vec<String> {
    vec!["refunds".into()]
}

struct MercadoPago;

impl Profile for MercadoPago {
    fn name(&self) -> &'static str {
        "mercadopago"
    }

    fn rules(&self) -> &'static Rules {
        &Rules {
            replay: "MP-3",
            in_flight: "MP-4",
            mismatch: "MP-5",
            failure: "MP-7",
            retention: "MP-6",
            lost_result: None,
            store_unavailable: "MP-9",
            key_format: None,
            keys_differ: "MP-1",
            invalid_body: "MP-7",
            corrected_body: None,
        }
    }

    fn refuse(&self, failure: &Failure) -> Answer {
        errors::answer(failure)
    }

    fn refuse_at(&self, path: &str, failure: &Failure) -> Answer {
        match path.strip_prefix("/mercadopago/v1/orders") {
            Some(rest) => {
                orders::refuse(rest.rsplit('/').next().unwrap_or_default(), failure, None)
            }
            None => errors::answer(failure),
        }
    }

    fn refuse_command(&self, route: &Route, failure: &Failure, view: View<'_>) -> Answer {
        match route.name.strip_suffix("_order") {
            Some(action) => orders::refuse(action, failure, view.related.first()),
            None => errors::answer(failure),
        }
    }

    fn not_found(&self, missing: Target, is_target: bool) -> Failure {
        errors::not_found(missing.kind, is_target)
    }

    fn compares_path(&self) -> bool {
        true
    }

    fn numbers(&self, kind: Kind) -> bool {
        matches!(kind, Kind::PaymentIntent | Kind::Refund)
    }

    fn lifetimes(&self, payment: &Payment) -> Lifetimes {
        // Only a payment of the Payments API has a number. Any other is an order's.
        let challenge = match numeric_id::is_numeric(payment.meta.id) {
            true => TimeDelta::hours(24),
            false => TimeDelta::minutes(40),
        };
        Lifetimes { challenge, authorization: TimeDelta::days(5) }
    }

    fn public_id(&self, kind: Kind, id: Uuid, parent_id: Option<Uuid>) -> String {
        match (kind, parent_id) {
            (Kind::Transaction, Some(order_id)) => ids::ulid(ids::ORDER_PAYMENT, order_id),
            (Kind::Refund, Some(payment_id)) if !numeric_id::is_numeric(payment_id) => {
                ids::ulid(ids::ORDER_REFUND, id)
            }
            (Kind::PaymentIntent | Kind::Refund, _) => numeric_id::number(id).to_string(),
            (Kind::Charge, _) => ids::ulid(ids::ORDER, id),
            (Kind::PaymentMethod, _) => ids::token(id),
            _ => id.to_string(),
        }
    }

    fn parse_part_id(&self, text: &str) -> Option<Uuid> {
        ids::parse_ulid(ids::ORDER_PAYMENT, text)
    }

    fn noun(&self, kind: Kind) -> &'static str {
        match kind {
            Kind::PaymentIntent => "payment",
            Kind::Charge => "order",
            Kind::PaymentMethod => "card token",
            _ => kind.noun(),
        }
    }

    fn status_name(&self, kind: Kind, status: Status) -> &'static str {
        match kind {
            Kind::PaymentIntent => PaymentStatus::of(status).into(),
            Kind::Refund => RefundStatus::of(status).into(),
            _ => OrderStatus::of(status).into(),
        }
    }

    fn status_name_of(&self, operation: &Resource) -> Option<&'static str> {
        let status = operation.status()?;
        Some(match operation {
            Resource::PlannedCharge(order) if order.transactions.is_empty() && status.is_open() => {
                OrderStatus::Created.into()
            }
            Resource::Refund(refund) if refund.charge_id.is_some() => {
                OrderStatus::of_refund(status).into()
            }
            _ => self.status_name(operation.kind(), status),
        })
    }

    fn other_status_names(&self, kind: Kind, status: Status) -> &'static [&'static str] {
        match (kind, status) {
            (Kind::Charge, Status::Pending) => &["created"],
            (Kind::Refund, Status::Paid) => &["processed"],
            (Kind::Refund, Status::Failed) => &["failed"],
            (Kind::Refund, _) => &["processing"],
            _ => &[],
        }
    }

    fn reference_in<'a>(&self, body: &'a serde_json::Value, _: Option<&'a str>) -> Option<&'a str> {
        body["external_reference"].as_str()
    }

    fn event_type(&self, kind: Kind, status: Status) -> Option<&'static str> {
        webhooks::action(kind, status)
    }

    fn events(&self, before: Option<&Resource>, after: &Resource) -> Vec<&'static str> {
        Vec::from_iter(webhooks::action_for_change(before, after))
    }

    fn event_types(&self, kind: Kind) -> Vec<&'static str> {
        webhooks::actions(kind)
    }

    fn sdk_advice(&self, user_agent: &str) -> Option<&'static str> {
        match user_agent.strip_prefix("MercadoPago ")?.split_once(" SDK")?.0 {
            "Python" => Some(
                "Mercado Pago's Python SDK makes a new key for each call, unless you pass \
                 RequestOptions(custom_headers={\"x-idempotency-key\": KEY}).",
            ),
            "Node.js" => Some(
                "Mercado Pago's Node SDK makes a new key for each call, unless you pass \
                 requestOptions: { idempotencyKey: KEY }. It then keeps that key for later calls on the same \
                 MercadoPagoConfig, so give every call its own.",
            ),
            _ => None,
        }
    }

    fn return_query(
        &self,
        payment: &Resource,
        _: Option<&Resource>,
    ) -> Vec<(&'static str, String)> {
        vec![match payment.parent_id() {
            Some(order_id) => ("order_id", self.public_id(Kind::Charge, order_id, None)),
            None => ("payment_id", self.public_id_of(payment)),
        }]
    }

    fn webhook_body(&self, notice: &Notice<'_>) -> Box<RawValue> {
        webhooks::body(notice)
    }

    fn webhook_headers(&self, message: &Message<'_>) -> Vec<(&'static str, String)> {
        webhooks::headers(message)
    }

    fn acknowledgements(&self) -> RangeInclusive<u16> {
        200..=201
    }

    fn webhook_query(&self, message: &Message<'_>) -> Vec<(&'static str, String)> {
        webhooks::query(message)
    }
}
