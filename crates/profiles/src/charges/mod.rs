//! The `charges` profile: optional UUID keys that never expire, replay the present state, and are
//! spent by a failure.

mod errors;
mod requests;
mod responses;
mod routes;

use serde_json::value::RawValue;
use umavez_domain::{Kind, Resource, Status};
use umavez_gateway::{Answer, Failure, Message, Notice, Profile, Rules, standard_headers};
use umavez_http::profile::{
    BodyFormat, Credential, HttpProfile, Webhooks, parse_uuid, standard_webhook_body,
};

use responses::{Charge, ChargeStatus, Transaction, TransactionStatus};

pub static PROFILE: HttpProfile = HttpProfile {
    profile: &Charges,
    prefix: "/v1",
    hosts: &[],
    credentials: &[Credential::Header("api_key")],
    api_key_prefix: "sk_test_",
    body_format: BodyFormat::Json,
    parse_id: parse_uuid,
    blank_key_is_absent: true,
    error_media_type: "application/json",
    error_schema: "ApiError",
    webhooks: Webhooks {
        envelope: Webhooks::standard_envelope,
        headers: Webhooks::STANDARD_HEADERS,
        schemas: &[(Kind::Charge, "Charge"), (Kind::Transaction, "Transaction")],
    },
    api: routes::api,
    first_payment: None,
};

struct Charges;

impl Profile for Charges {
    fn name(&self) -> &'static str {
        "charges"
    }

    fn rules(&self) -> &'static Rules {
        &Rules {
            replay: "CH-5",
            in_flight: "CH-7",
            mismatch: "CH-9",
            failure: "CH-8",
            retention: "CH-4",
            lost_result: Some("CH-10"),
            store_unavailable: "CH-11",
            key_format: Some("CH-2"),
            keys_differ: "ALL-9",
            invalid_body: "CH-12",
            corrected_body: None,
        }
    }

    fn refuse(&self, failure: &Failure) -> Answer {
        errors::answer(failure)
    }

    fn status_name(&self, kind: Kind, status: Status) -> &'static str {
        match kind {
            Kind::Charge => ChargeStatus::of(status).into(),
            Kind::Transaction => TransactionStatus::of(status).into(),
            // This API shows no refund of its own.
            _ => status.as_str(),
        }
    }

    fn event_type(&self, kind: Kind, status: Status) -> Option<&'static str> {
        match (kind, status) {
            (Kind::Charge, Status::Paid) => Some("charge.paid"),
            (Kind::Charge, Status::Canceled) => Some("charge.canceled"),
            (Kind::Transaction, Status::Paid) => Some("transaction.paid"),
            (Kind::Transaction, Status::Failed) => Some("transaction.declined"),
            (Kind::Transaction, Status::Expired) => Some("transaction.expired"),
            (Kind::Transaction, Status::Refunded) => Some("transaction.refunded"),
            _ => None,
        }
    }

    fn webhook_body(&self, notice: &Notice<'_>) -> Box<RawValue> {
        match notice.resource {
            Resource::Charge(_) => {
                standard_webhook_body(notice, Charge::of(notice.resource, notice.view))
            }
            _ => standard_webhook_body(notice, Transaction::of(notice.resource, notice.view)),
        }
    }

    fn webhook_headers(&self, message: &Message<'_>) -> Vec<(&'static str, String)> {
        standard_headers(message)
    }
}
