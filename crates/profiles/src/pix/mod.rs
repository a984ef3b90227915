//! The `pix` profile: required keys that name the operation for good, and 202 while it is unsettled.

mod errors;
mod requests;
mod responses;
mod routes;

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use umavez_domain::{Kind, Status};
use umavez_gateway::{Answer, Failure, Message, Notice, Profile, Route, Rules, hex_signature};
use umavez_http::profile::{
    BodyFormat, Credential, FirstPayment, HttpProfile, Webhooks, parse_uuid,
};
use uuid::Uuid;

use responses::{Transaction, TransactionStatus};

const SIGNATURE_HEADER: &str = "X-NyxPag-Signature";
const EVENT_HEADER: &str = "X-NyxPag-Event";
const DELIVERY_HEADER: &str = "X-NyxPag-Delivery";

pub static PROFILE: HttpProfile = HttpProfile {
    profile: &Pix,
    prefix: "/pix/v1",
    hosts: &["api.nyxpag.com.br"],
    credentials: &[Credential::Bearer],
    api_key_prefix: "nyx_test_",
    body_format: BodyFormat::Json,
    parse_id: parse_uuid,
    blank_key_is_absent: true,
    error_media_type: "application/json",
    error_schema: "ErrorResponse",
    webhooks: Webhooks {
        envelope: |types, data| Webhooks::envelope("event", "createdAt", types, data),
        headers: &[
            (
                SIGNATURE_HEADER,
                "`t=UNIX,v1=HEX`: HMAC-SHA256 of `UNIX.BODY`, keyed by the whole secret.",
            ),
            (EVENT_HEADER, "The event's type."),
            (DELIVERY_HEADER, "The event's id, the same on every attempt."),
        ],
        schemas: &[(Kind::PixCharge, "Transaction"), (Kind::PixTransfer, "Transaction")],
    },
    api: routes::api,
    first_payment: Some(FirstPayment {
        path: "/transactions",
        key_header: "Idempotency-Key",
        key: "order-1001-t1",
        second_key: "order-1001-t2",
        body: r#"{"amount": 25.50, "payer": {"name": "Cliente Teste", "document": "123.456.789-09"}}"#,
    }),
};

struct Pix;

impl Profile for Pix {
    fn name(&self) -> &'static str {
        "pix"
    }

    fn rules(&self) -> &'static Rules {
        &Rules {
            replay: "PX-5",
            in_flight: "PX-9",
            mismatch: "PX-6, PX-7",
            failure: "PX-12",
            retention: "PX-11",
            lost_result: None,
            store_unavailable: "PX-12",
            key_format: Some("PX-2"),
            keys_differ: "PX-3",
            invalid_body: "PX-12",
            corrected_body: None,
        }
    }

    fn resumable_routes(&self) -> &'static [&'static Route] {
        &routes::RESUMABLE
    }

    fn refuse(&self, failure: &Failure) -> Answer {
        errors::answer(failure)
    }

    fn status_name(&self, _: Kind, status: Status) -> &'static str {
        TransactionStatus::of(status).into()
    }

    fn reference_in<'a>(&self, _: &'a serde_json::Value, key: Option<&'a str>) -> Option<&'a str> {
        key
    }

    fn event_type(&self, _: Kind, status: Status) -> Option<&'static str> {
        match status {
            Status::Paid => Some("transaction.approved"),
            Status::Failed => Some("transaction.failed"),
            Status::Expired | Status::Canceled => Some("transaction.cancelled"),
            _ => None,
        }
    }

    fn webhook_body(&self, notice: &Notice<'_>) -> Box<RawValue> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Envelope<'a> {
            id: Uuid,
            event: &'a str,
            created_at: DateTime<Utc>,
            data: Option<Transaction<'a>>,
        }
        let data = Transaction::of(notice.resource);
        to_raw_value(&Envelope {
            id: notice.id,
            event: notice.event_type,
            created_at: notice.at,
            data,
        })
        .expect("wire types are plain data")
    }

    fn webhook_headers(&self, message: &Message<'_>) -> Vec<(&'static str, String)> {
        vec![
            (SIGNATURE_HEADER, hex_signature(message)),
            (EVENT_HEADER, message.event_type.into()),
            (DELIVERY_HEADER, message.event_id.to_string()),
        ]
    }

    /// The provider advises keys such as `ORDER-t1` and `ORDER-t2` for attempts at one order.
    fn purchase_identity<'a>(&self, key: &'a str) -> &'a str {
        let is_attempt =
            |number: &str| !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit());
        key.rsplit_once("-t")
            .filter(|(_, number)| is_attempt(number))
            .map_or(key, |(order, _)| order)
    }
}
