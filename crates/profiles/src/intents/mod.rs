//! The `intents` profile: keys that last a day, replay the first response, and are freed by a failure.

mod card_tokens;
mod payment_intents;
mod payouts;

use chrono::TimeDelta;
use serde_json::value::RawValue;
use umavez_domain::{Kind, Status};
use umavez_gateway::{
    Answer, Cause, Failure, KeyUse, Message, Notice, Profile, Rules, Target, standard_headers,
};
use umavez_http::errors::{self, PROBLEM_JSON, Problem};
use umavez_http::profile::{
    Api, BodyFormat, Credential, HttpProfile, Webhooks, parse_uuid, standard_webhook_body,
};
use umavez_idempotency::{Abandoned, KeyFormat, OnFailure, Policy, Replay, Scope};
use utoipa::OpenApi;

use payment_intents::{PaymentIntent, PaymentIntentStatus};
use payouts::{PayoutStatus, RefundRequest, Withdrawal};

pub static PROFILE: HttpProfile = HttpProfile {
    profile: &Intents,
    prefix: "/api/v1",
    hosts: &[],
    credentials: &[Credential::Bearer],
    api_key_prefix: "sk_test_",
    body_format: BodyFormat::Json,
    parse_id: parse_uuid,
    blank_key_is_absent: false,
    error_media_type: PROBLEM_JSON,
    error_schema: "Problem",
    webhooks: Webhooks {
        envelope: Webhooks::standard_envelope,
        headers: Webhooks::STANDARD_HEADERS,
        schemas: &[
            (Kind::PaymentIntent, "PaymentIntent"),
            (Kind::Refund, "RefundRequest"),
            (Kind::Withdrawal, "Withdrawal"),
        ],
    },
    api,
    first_payment: None,
};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Umavez intents",
        description = "Payment intents, card tokens, refund requests and withdrawals. Unknown fields are accepted. \
                       This is a sandbox: it moves no real money."
    ),
    tags(
        (name = "payment-intents", description = "Attempts to collect an amount, in centavos."),
        (name = "card-tokens", description = "Cards that intents can use, and their 3DS sessions."),
        (name = "refunds", description = "Money given back from a paid intent."),
        (name = "withdrawals", description = "The balance, and money sent from it."),
    ),
    components(schemas(Problem))
)]
struct Document;

fn api() -> Api {
    payouts::add_routes(card_tokens::add_routes(payment_intents::add_routes(Api::new(
        Document::openapi(),
    ))))
}

/// The routes differ only in the key's length and whether it is required.
const fn keys(format: KeyFormat, required: bool) -> KeyUse {
    KeyUse::Honoured(Policy {
        format,
        required,
        scope: Scope::Target,
        // The provider promises at least 24 hours. We keep a key no longer, so that a client which
        // retries too late pays twice here, and not in production.
        retention: Some(TimeDelta::hours(24)),
        replay: Replay::Snapshot,
        on_failure: OnFailure::Free,
        abandoned: Abandoned::AwaitRetry,
    })
}

const KEY_FIELD: &str = "idempotencyKey";

struct Intents;

impl Profile for Intents {
    fn name(&self) -> &'static str {
        "intents"
    }

    fn rules(&self) -> &'static Rules {
        &Rules {
            replay: "IN-2",
            in_flight: "IN-3",
            mismatch: "IN-4",
            failure: "IN-7",
            retention: "IN-6",
            lost_result: None,
            store_unavailable: "IN-5",
            key_format: None,
            keys_differ: "IN-12",
            invalid_body: "IN-7",
            corrected_body: Some("IN-7"),
        }
    }

    fn refuse(&self, failure: &Failure) -> Answer {
        errors::problem_answer(failure)
    }

    fn not_found(&self, missing: Target, is_target: bool) -> Failure {
        match missing.kind {
            Kind::CardToken if !is_target => {
                Cause::NotFound.because("cardToken is not a card token of this account")
            }
            Kind::ThreeDsSession if !is_target => {
                Cause::NotFound.because("threeDsSessionId is not a 3DS session of this account")
            }
            kind => Failure::not_found(kind.noun()),
        }
    }

    fn status_name(&self, kind: Kind, status: Status) -> &'static str {
        match kind {
            Kind::PaymentIntent => PaymentIntentStatus::of(status).into(),
            _ => PayoutStatus::of(status).into(),
        }
    }

    fn event_type(&self, kind: Kind, status: Status) -> Option<&'static str> {
        match (kind, status) {
            (Kind::PaymentIntent, Status::Paid) => Some("payment_intent.succeeded"),
            (Kind::PaymentIntent, Status::Failed) => Some("payment_intent.failed"),
            (Kind::PaymentIntent, Status::Canceled | Status::Expired) => {
                Some("payment_intent.canceled")
            }
            (Kind::Refund, Status::Paid) => Some("refund.succeeded"),
            (Kind::Refund, Status::Failed) => Some("refund.failed"),
            (Kind::Withdrawal, Status::Paid) => Some("withdrawal.succeeded"),
            (Kind::Withdrawal, Status::Failed) => Some("withdrawal.failed"),
            _ => None,
        }
    }

    fn webhook_body(&self, notice: &Notice<'_>) -> Box<RawValue> {
        match notice.resource.kind() {
            Kind::Refund => standard_webhook_body(notice, RefundRequest::of(notice.resource)),
            Kind::Withdrawal => standard_webhook_body(notice, Withdrawal::of(notice.resource)),
            _ => standard_webhook_body(notice, PaymentIntent::of(notice.resource, notice.view)),
        }
    }

    fn webhook_headers(&self, message: &Message<'_>) -> Vec<(&'static str, String)> {
        standard_headers(message)
    }
}
