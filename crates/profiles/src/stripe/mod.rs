//! The `stripe` profile: form bodies, and one space of keys that replays failures too.
//!
//! | Stripe's | The core's |
//! | --- | --- |
//! | Payment intent | A `Charge` with a plan |
//! | Charge | A `Transaction`, which is one attempt to pay it |
//!
//! [`params`] turns forms into commands, and [`objects`] turns resources into answers.

mod errors;
mod events;
mod expand;
mod headers;
mod ids;
mod objects;
mod params;
mod refusals;
mod routes;
mod test_cards;

use serde_json::value::RawValue;
use umavez_domain::{Currency, Kind, MerchantFields, Method, Resource, Status};
use umavez_gateway::{
    Answer, Cause, Failure, Message, Notice, Profile, Route, Rules, Target, View, hex_signature,
};
use umavez_http::profile::{BodyFormat, Credential, HttpProfile, Webhooks};
use uuid::Uuid;

const SIGNATURE_HEADER: &str = "Stripe-Signature";

pub static PROFILE: HttpProfile = HttpProfile {
    profile: &Stripe,
    prefix: "/stripe",
    hosts: &["api.stripe.com"],
    credentials: &[Credential::Bearer, Credential::Basic],
    api_key_prefix: "sk_test_",
    body_format: BodyFormat::Form,
    parse_id: ids::parse_any,
    blank_key_is_absent: true,
    error_media_type: "application/json",
    error_schema: "ErrorBody",
    webhooks: Webhooks {
        envelope: events::envelope,
        headers: &[(
            SIGNATURE_HEADER,
            "`t=TIME,v1=HEX`: the HMAC-SHA256 of `TIME.BODY`, at the attempt's real time.",
        )],
        schemas: &[
            (Kind::Charge, "PaymentIntent"),
            (Kind::Transaction, "Charge"),
            (Kind::Refund, "Refund"),
        ],
    },
    api: routes::api,
    first_payment: None,
};

struct Stripe;

impl Profile for Stripe {
    fn name(&self) -> &'static str {
        "stripe"
    }

    fn rules(&self) -> &'static Rules {
        &Rules {
            replay: "STR-2",
            in_flight: "STR-3",
            mismatch: "STR-4",
            failure: "STR-5",
            retention: "STR-7",
            lost_result: None,
            store_unavailable: "STR-8",
            key_format: Some("STR-1"),
            keys_differ: "STR-1",
            invalid_body: "STR-6",
            corrected_body: None,
        }
    }

    fn refuse(&self, failure: &Failure) -> Answer {
        errors::refuse(failure)
    }

    fn refuse_command(&self, route: &Route, failure: &Failure, view: View<'_>) -> Answer {
        let answer = refusals::refuse(route, failure, view);
        if self.replays_failure(route, failure.cause) {
            headers::mark_as_run(answer, view)
        } else {
            answer
        }
    }

    fn not_found(&self, missing: Target, is_target: bool) -> Failure {
        let param = if missing.kind == Kind::Customer { "customer" } else { "payment_method" };
        let id = ids::spell(missing.kind, missing.id);
        ids::no_such(missing.kind, &id, Some(param).filter(|_| !is_target))
    }

    fn replays_failure(&self, _: &Route, cause: Cause) -> bool {
        cause.is_business_rule() || matches!(cause, Cause::Declined | Cause::Internal)
    }

    fn compares_path(&self) -> bool {
        true
    }

    fn mark_replay(&self, mut answer: Answer) -> Answer {
        answer.headers.push(("Idempotent-Replayed".into(), true.to_string()));
        answer
    }

    /// Stripe's is about half a dollar, and nothing is converted here.
    fn least_cents(&self, currency: Currency) -> i64 {
        if currency.as_str() == "GBP" { 30 } else { 50 }
    }

    fn allows_method(&self, merchant: &MerchantFields, method: Method) -> bool {
        let name = if method.uses_card() { "card" } else { method.into() };
        objects::allows_type(merchant, name)
    }

    fn public_id(&self, kind: Kind, id: Uuid, _parent_id: Option<Uuid>) -> String {
        ids::spell(kind, id)
    }

    fn noun(&self, kind: Kind) -> &'static str {
        match kind {
            Kind::Charge => "payment intent",
            Kind::Transaction => "charge",
            _ => kind.noun(),
        }
    }

    fn status_name(&self, kind: Kind, status: Status) -> &'static str {
        match (kind, status) {
            (Kind::Charge, Status::Canceled) => "canceled",
            (_, Status::Paid | Status::Refunded) => "succeeded",
            (Kind::Charge, _) => "requires_payment_method",
            (_, Status::Authorized) => "succeeded",
            (_, Status::Failed | Status::Expired | Status::Canceled) => "failed",
            _ => "pending",
        }
    }

    /// An open intent's status follows its attempt. A charge that was authorized stays `succeeded`,
    /// even if it is never captured.
    fn status_name_of(&self, operation: &Resource) -> Option<&'static str> {
        Some(match operation {
            Resource::PlannedCharge(intent) => objects::IntentStatus::of(intent).into(),
            Resource::Transaction(attempt) if attempt.payment.was_approved() => "succeeded",
            _ => self.status_name(operation.kind(), operation.status()?),
        })
    }

    fn other_status_names(&self, kind: Kind, status: Status) -> &'static [&'static str] {
        match (kind, status) {
            (Kind::Charge, Status::Pending) => {
                &["requires_confirmation", "requires_action", "processing", "requires_capture"]
            }
            (Kind::Transaction, Status::Failed | Status::Expired | Status::Canceled) => {
                &["succeeded"]
            }
            _ => &[],
        }
    }

    fn reference_in<'a>(&self, body: &'a serde_json::Value, _: Option<&'a str>) -> Option<&'a str> {
        params::REFERENCE_KEYS.iter().find_map(|key| body["metadata"][key].as_str())
    }

    fn event_type(&self, kind: Kind, status: Status) -> Option<&'static str> {
        match (kind, status) {
            (Kind::Charge, Status::Paid) => Some("payment_intent.succeeded"),
            (Kind::Transaction, Status::Paid) => Some("charge.succeeded"),
            (Kind::Refund, Status::Paid) => Some("refund.updated"),
            _ => None,
        }
    }

    fn events(&self, before: Option<&Resource>, after: &Resource) -> Vec<&'static str> {
        events::of_change(before, after)
    }

    fn event_types(&self, kind: Kind) -> Vec<&'static str> {
        events::types(kind).into()
    }

    fn sdk_advice(&self, user_agent: &str) -> Option<&'static str> {
        Some(match user_agent.strip_prefix("Stripe/v1 ")?.split_once("Bindings")?.0 {
            "Python" => {
                "Stripe's Python SDK makes a new key for each call, unless you pass \
                 idempotency_key: in the options of a StripeClient call, or else as a keyword."
            }
            "Node" => {
                "Stripe's Node SDK makes a new key for each call, unless you pass \
                 { idempotencyKey } after the parameters."
            }
            _ => "Stripe's SDK needs the idempotency key in the options of each request.",
        })
    }

    fn return_query(
        &self,
        attempt: &Resource,
        charge: Option<&Resource>,
    ) -> Vec<(&'static str, String)> {
        let Some(Resource::PlannedCharge(intent)) = charge else { return Vec::new() };
        let status = match attempt.status() {
            Some(Status::Authorized | Status::Paid | Status::Refunded) => "succeeded",
            _ => "failed",
        };
        vec![
            ("payment_intent", ids::spell(Kind::Charge, intent.meta.id)),
            ("payment_intent_client_secret", ids::client_secret(intent)),
            ("redirect_status", status.into()),
        ]
    }

    fn webhook_body(&self, notice: &Notice<'_>) -> Box<RawValue> {
        events::body(notice)
    }

    fn webhook_headers(&self, message: &Message<'_>) -> Vec<(&'static str, String)> {
        vec![(SIGNATURE_HEADER, hex_signature(message))]
    }
}
