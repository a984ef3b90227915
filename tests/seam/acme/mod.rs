//! An invented provider: form bodies, Basic authentication, numeric ids, a PUT with the key in its
//! path, a card under other field names, and errors that replay.

mod routes;

use serde::Serialize;
use serde_json::value::RawValue;
use umavez_domain::{Kind, Status, numeric_id};
use umavez_gateway::{
    Answer, Cause, Failure, Message, Notice, Profile, Route, Rules, standard_headers,
};
use umavez_http::errors::{self, ErrorStatus};
use umavez_http::profile::{BodyFormat, Credential, HttpProfile, Webhooks, standard_webhook_body};
use umavez_http::wire::ErrorCode;
use utoipa::ToSchema;

pub static PROFILE: HttpProfile = HttpProfile {
    profile: &Acme,
    prefix: "/acme",
    hosts: &[],
    credentials: &[Credential::Basic, Credential::Bearer],
    api_key_prefix: "acme_test_",
    body_format: BodyFormat::Form,
    parse_id: numeric_id::parse,
    blank_key_is_absent: false,
    error_media_type: "application/json",
    error_schema: "Fault",
    webhooks: Webhooks {
        envelope: Webhooks::standard_envelope,
        headers: Webhooks::STANDARD_HEADERS,
        schemas: &[(Kind::PaymentIntent, "Money")],
    },
    api: routes::api,
    first_payment: None,
};

/// An error.
#[derive(Serialize, ToSchema)]
struct Fault<'a> {
    #[schema(value_type = ErrorCode)]
    fault: &'a str,
    why: &'a str,
}

struct Acme;

impl Profile for Acme {
    fn name(&self) -> &'static str {
        "acme"
    }

    fn rules(&self) -> &'static Rules {
        &Rules {
            replay: "AC-2",
            in_flight: "AC-3",
            mismatch: "AC-4",
            failure: "AC-5",
            retention: "AC-6",
            lost_result: None,
            store_unavailable: "AC-7",
            key_format: None,
            keys_differ: "AC-1",
            invalid_body: "AC-5",
            corrected_body: None,
        }
    }

    fn refuse(&self, failure: &Failure) -> Answer {
        let wire_error = ErrorStatus::of(failure, errors::common);
        wire_error.answer(&Fault { fault: wire_error.code, why: &failure.message })
    }

    fn replays_failure(&self, _: &Route, cause: Cause) -> bool {
        cause.is_business_rule()
    }

    fn mark_replay(&self, mut answer: Answer) -> Answer {
        answer.headers.push(("Acme-Replayed".into(), "true".into()));
        answer
    }

    fn numbers(&self, _: Kind) -> bool {
        true
    }

    fn status_name(&self, _: Kind, status: Status) -> &'static str {
        status.as_str()
    }

    fn event_type(&self, kind: Kind, status: Status) -> Option<&'static str> {
        ((kind, status) == (Kind::PaymentIntent, Status::Paid)).then_some("money.received")
    }

    fn webhook_body(&self, notice: &Notice<'_>) -> Box<RawValue> {
        standard_webhook_body(notice, routes::Money::of(notice.resource))
    }

    fn webhook_headers(&self, message: &Message<'_>) -> Vec<(&'static str, String)> {
        standard_headers(message)
    }
}
