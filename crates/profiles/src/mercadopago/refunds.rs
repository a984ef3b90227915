//! Refunds of payments.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use strum::IntoStaticStr;
use umavez_domain::{self as domain, Kind, MerchantChange, Resource, Status, numeric_id};
use umavez_gateway::{Cause, Filter, Paging, RefundPayment, Route, Target};
use umavez_http::context::{Reply, RequestContext, list_answer};
use umavez_http::profile::{Api, Endpoint, answer_with};
use umavez_http::route;
use utoipa::ToSchema;

use super::fields::{Money, PartAmount, Timestamp};
use super::metadata::Metadata;
use super::{KEY_SOURCES, KEYS, errors, ids};

/// The provider's list has no pages.
const MAX_LISTED: u16 = 10_000;

pub fn add_routes(api: Api) -> Api {
    api.endpoint(route!(create_refund), &CREATE)
        .route(route!(list_refunds), &[])
        .route(route!(list_refunds_with_slash), &[])
        .route(route!(get_refund), &[])
}

/// The failures that a refund adds, in both APIs.
pub const CAUSES: &[Cause] = &[
    Cause::InvalidState,
    Cause::RefundExceedsPayment,
    Cause::RefundWindowClosed,
    Cause::InsufficientBalance,
];

static CREATE: Endpoint = Endpoint {
    route: Route {
        name: "create_refund",
        moves_money: true,
        keys: KEYS,
        key_sources: KEY_SOURCES,
        rule: "MP-1",
        answer: |made, _| answer_with(201, Refund::in_resource(made)),
    },
    causes: CAUSES,
};

/// Refund a payment
///
/// With no `amount`, all that is left of it.
#[utoipa::path(
    post, path = "/v1/payments/{id}/refunds", tag = "refunds", request_body = RefundInput,
    params(("id" = u64, Path, description = "The payment.")),
    responses((status = 201, body = Refund, description = "The refund."))
)]
async fn create_refund(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    errors::refuse_query(context)?;
    let refund = |body: RefundInput| {
        let metadata = body.metadata.map(|metadata| metadata.0).unwrap_or_default();
        let payment = Target { kind: Kind::PaymentIntent, id };
        Ok(RefundPayment {
            merchant: MerchantChange {
                clears_metadata: true,
                metadata,
                ..MerchantChange::default()
            },
            at_once: true,
            ..RefundPayment::new(payment, body.amount.map(|amount| amount.0.cents()))
        })
    };
    context.run(refund).await
}

/// List a payment's refunds
///
/// Oldest first, and at most 10,000. The payment itself shows only its latest 100.
#[utoipa::path(
    get, path = "/v1/payments/{id}/refunds", tag = "refunds", params(("id" = u64, Path, description = "The payment.")),
    responses((status = 200, body = Vec<Refund>, description = "The refunds."))
)]
async fn list_refunds(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    let payment_id = Some(context.active.require(Kind::PaymentIntent, id).await?);
    let filter = Filter { payment_id, oldest_first: true, ..Filter::of(&[Kind::Refund]) };
    let page = context.active.list(&filter, Paging { cursor: None, limit: MAX_LISTED }).await?;
    Ok(list_answer(&page, &Vec::from_iter(page.items.iter().filter_map(Refund::in_resource))))
}

/// List a payment's refunds, as the Node SDK does
///
/// It ends this one path with a slash.
#[utoipa::path(
    get, path = "/v1/payments/{id}/refunds/", tag = "refunds", params(("id" = u64, Path, description = "The payment.")),
    responses((status = 200, body = Vec<Refund>, description = "The refunds."))
)]
async fn list_refunds_with_slash(context: &mut RequestContext) -> Reply {
    list_refunds(context).await
}

/// Get a refund
///
/// It must be one of this payment's.
#[utoipa::path(
    get, path = "/v1/payments/{id}/refunds/{refund_id}", tag = "refunds",
    params(("id" = u64, Path, description = "The payment."), ("refund_id" = u64, Path, description = "The refund.")),
    responses((status = 200, body = Refund, description = "The refund."))
)]
async fn get_refund(context: &mut RequestContext) -> Reply {
    let (payment_id, id) =
        (context.path_id(), numeric_id::parse(context.path_text(1)).unwrap_or_default());
    let refund = context.active.find(Kind::Refund, id).await?;
    if refund.parent_id() != Some(payment_id) {
        return Err(errors::not_found(Kind::Refund, true));
    }
    Ok(answer_with(200, Refund::in_resource(&refund)).showing([&refund]))
}

/// A refund. A field that is not listed is refused.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({ "amount": 10.50 })))]
struct RefundInput {
    amount: Option<PartAmount>,
    metadata: Option<Metadata>,
}

/// It is `approved` at once, unless a fault says otherwise.
#[derive(Clone, Copy, Serialize, ToSchema, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RefundStatus {
    InProcess,
    Approved,
    Rejected,
}

impl RefundStatus {
    pub fn of(status: Status) -> Self {
        match status {
            Status::Paid => Self::Approved,
            Status::Failed => Self::Rejected,
            _ => Self::InProcess,
        }
    }
}

/// Money given back from a payment.
#[derive(Serialize, ToSchema)]
pub struct Refund<'a> {
    id: u64,
    payment_id: u64,
    status: RefundStatus,
    amount: Money,
    amount_refunded_to_payer: Money,
    adjustment_amount: Money,
    date_created: Timestamp,
    #[schema(value_type = Object)]
    metadata: Map<String, Value>,
    source: RefundSource,
    refund_mode: &'a str,
    unique_sequence_number: Option<&'a str>,
    reason: Option<&'a str>,
    labels: Vec<&'a str>,
    #[schema(value_type = Vec<Object>)]
    partition_details: Vec<Value>,
}

/// Who asked for the refund: always the seller.
#[derive(Serialize, ToSchema)]
struct RefundSource {
    id: String,
    name: &'static str,
    r#type: &'static str,
}

impl<'a> Refund<'a> {
    pub fn of(refund: &'a domain::Refund) -> Self {
        let (meta, cents) = (&refund.payout.meta, refund.payout.price.amount.cents());
        Self {
            id: numeric_id::number(meta.id),
            payment_id: numeric_id::number(refund.payment_id),
            status: RefundStatus::of(refund.payout.status()),
            amount: Money::of(cents),
            amount_refunded_to_payer: Money::of(cents),
            adjustment_amount: Money::default(),
            date_created: meta.created_at.into(),
            metadata: meta.merchant.metadata.clone().unwrap_or_default(),
            source: RefundSource {
                id: ids::COLLECTOR.to_string(),
                name: "Umavez Sandbox",
                r#type: "collector",
            },
            refund_mode: "standard",
            unique_sequence_number: None,
            reason: None,
            labels: Vec::new(),
            partition_details: Vec::new(),
        }
    }

    fn in_resource(resource: &'a Resource) -> Option<Self> {
        let Resource::Refund(refund) = resource else { return None };
        Some(Self::of(refund))
    }
}
