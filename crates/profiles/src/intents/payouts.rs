//! Refund requests, withdrawals, and the balance that both draw on.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use umavez_domain::brazil::{self, PixKey};
use umavez_domain::{Kind, MerchantFields, Resource, Status};
use umavez_gateway::{
    Answer, Cause, Failure, KeySource, Page, RefundPayment, Route, Target, Withdraw,
};
use umavez_http::context::{PageQuery, Reply, RequestContext, list_answer, statuses_shown_as};
use umavez_http::input::invalid;
use umavez_http::profile::{Api, Endpoint, answer_with, key_field};
use umavez_http::route;
use umavez_http::wire::{Centavos, Description, PixKeyText, Reference, WebhookUrl};
use umavez_idempotency::KeyFormat;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::{KEY_FIELD, keys};

pub fn add_routes(api: Api) -> Api {
    api.endpoint(route!(create_refund_request), &REFUND)
        .route(route!(list_refund_requests), &[])
        .route(route!(get_refund_request), &[])
        .endpoint(route!(create_withdrawal), &WITHDRAW)
        .route(route!(list_withdrawals), &[])
        .route(route!(get_withdrawal), &[])
        .route(route!(get_balance), &[])
}

const REFUND_KEY: KeyFormat = KeyFormat::Text { min: 1, max: 200 };
key_field!(RefundKey, REFUND_KEY);

static REFUND: Endpoint = Endpoint {
    route: Route {
        name: "create_refund_request",
        moves_money: true,
        keys: keys(REFUND_KEY, false),
        key_sources: &[KeySource::Field(KEY_FIELD)],
        rule: "IN-9",
        answer: |made, _| answer_with(201, RefundRequest::of(made)),
    },
    causes: &[
        Cause::InvalidState,
        Cause::RefundExceedsPayment,
        Cause::RefundWindowClosed,
        Cause::InsufficientBalance,
    ],
};

/// Request a refund
///
/// It needs balance and returns no fee. A Pix can be refunded for 90 days. The `Idempotency-Key`
/// header is ignored here.
#[utoipa::path(
    post, path = "/paymentintents/{id}/refund-requests", tag = "refunds", request_body = RefundInput,
    params(("id" = Uuid, Path, description = "The intent.")),
    responses((status = 201, body = RefundRequest, description = "The refund, with its funds held."))
)]
async fn create_refund_request(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    let refund = |body: RefundInput| {
        let payment = Target { kind: Kind::PaymentIntent, id };
        let mut refund = RefundPayment::new(payment, body.amount.map(|field| field.0.cents()));
        refund.reason = body.reason.map(|field| field.0);
        Ok(refund)
    };
    context.run(refund).await
}

/// List refund requests
///
/// Newest first. `reference` is that of the intent.
#[utoipa::path(
    get, path = "/refund-requests", tag = "refunds", params(PageQuery, PayoutFilter),
    responses((status = 200, body = RefundRequestList, description = "A page of refunds."))
)]
async fn list_refund_requests(context: &mut RequestContext) -> Reply {
    let page = list(context, Kind::Refund).await?;
    let data = page.items.iter().filter_map(RefundRequest::of).collect();
    Ok(list_answer(&page, &RefundRequestList { data, next_cursor: page.next_cursor }))
}

/// Get a refund request
///
/// Its present state.
#[utoipa::path(
    get, path = "/refund-requests/{id}", tag = "refunds", params(("id" = Uuid, Path, description = "The refund.")),
    responses((status = 200, body = RefundRequest, description = "The refund."))
)]
async fn get_refund_request(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    context.show(Kind::Refund, id, |refund, _| answer_with(200, RefundRequest::of(refund))).await
}

const WITHDRAWAL_KEY: KeyFormat = KeyFormat::Text { min: 10, max: 200 };
key_field!(WithdrawalKey, WITHDRAWAL_KEY);

static WITHDRAW: Endpoint = Endpoint {
    route: Route {
        name: "create_withdrawal",
        moves_money: true,
        keys: keys(WITHDRAWAL_KEY, true),
        key_sources: &[KeySource::STANDARD_HEADER, KeySource::Field(KEY_FIELD)],
        rule: "IN-10",
        answer: |made, _| answer_with(201, Withdrawal::of(made)),
    },
    causes: &[Cause::InsufficientBalance],
};

/// Withdraw to a Pix key
///
/// The balance falls by `amount` at once, and the fee comes out of it. A failure gives it all back.
#[utoipa::path(
    post, path = "/withdrawals", tag = "withdrawals", request_body = WithdrawalInput,
    responses((status = 201, body = Withdrawal, description = "The withdrawal, with its funds held."))
)]
async fn create_withdrawal(context: &mut RequestContext) -> Reply {
    context.run(WithdrawalInput::command).await
}

/// List withdrawals
///
/// Newest first.
#[utoipa::path(
    get, path = "/withdrawals", tag = "withdrawals", params(PageQuery, PayoutFilter),
    responses((status = 200, body = WithdrawalList, description = "A page of withdrawals."))
)]
async fn list_withdrawals(context: &mut RequestContext) -> Reply {
    let page = list(context, Kind::Withdrawal).await?;
    let data = page.items.iter().filter_map(Withdrawal::of).collect();
    Ok(list_answer(&page, &WithdrawalList { data, next_cursor: page.next_cursor }))
}

/// Get a withdrawal
///
/// Its present state.
#[utoipa::path(
    get, path = "/withdrawals/{id}", tag = "withdrawals", params(("id" = Uuid, Path, description = "The withdrawal.")),
    responses((status = 200, body = Withdrawal, description = "The withdrawal."))
)]
async fn get_withdrawal(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    context
        .show(Kind::Withdrawal, id, |withdrawal, _| answer_with(200, Withdrawal::of(withdrawal)))
        .await
}

/// Get the balance
///
/// One balance serves every profile of an account.
#[utoipa::path(get, path = "/balance", tag = "withdrawals", responses((status = 200, body = Balance, description = "The balance.")))]
async fn get_balance(context: &mut RequestContext) -> Reply {
    context
        .active
        .available_cents()
        .await
        .map(|available| Answer::json(200, &Balance { available }))
}

async fn list(context: &mut RequestContext, kind: Kind) -> Result<Page<Resource>, Failure> {
    let filter: PayoutFilter = context.query()?;
    context
        .list(&[kind], statuses_shown_as(filter.status, PayoutStatus::of), filter.reference)
        .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PayoutFilter {
    /// Only those with this status.
    status: Option<PayoutStatus>,
    /// Only those with this reference.
    #[param(inline)]
    reference: Option<Reference>,
}

/// How much to refund, and why.
#[derive(Deserialize, ToSchema)]
#[schema(examples(json!({ "amount": 500, "reason": "Returned", "idempotencyKey": "refund-of-order-1001" })))]
struct RefundInput {
    /// In centavos. By default, all that is left.
    amount: Option<Centavos>,
    reason: Option<Description>,
    #[serde(rename = "idempotencyKey")]
    _key: Option<RefundKey>,
}

/// A new withdrawal.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({ "amount": 5000, "pixKey": "loja@example.com", "idempotencyKey": "withdrawal-2027-01-04" })))]
struct WithdrawalInput {
    amount: Centavos,
    pix_key: PixKeyText,
    pix_key_type: Option<PixKeyType>,
    reference: Option<Reference>,
    webhook_url: Option<WebhookUrl>,
    #[serde(rename = "idempotencyKey")]
    _key: Option<WithdrawalKey>,
}

/// Inferred when absent. Eleven bare digits are then a CPF.
#[derive(Clone, Copy, Deserialize, ToSchema)]
enum PixKeyType {
    Cpf,
    Cnpj,
    Email,
    Phone,
    Evp,
}

impl WithdrawalInput {
    fn command(self) -> Result<Withdraw, Failure> {
        let key_type = self.pix_key_type.map(|key_type| match key_type {
            PixKeyType::Cpf => brazil::PixKeyType::Cpf,
            PixKeyType::Cnpj => brazil::PixKeyType::Cnpj,
            PixKeyType::Email => brazil::PixKeyType::Email,
            PixKeyType::Phone => brazil::PixKeyType::Phone,
            PixKeyType::Evp => brazil::PixKeyType::Evp,
        });
        let key =
            PixKey::parse(&self.pix_key.0, key_type).map_err(|error| invalid("pixKey", error))?;
        let merchant = MerchantFields {
            reference: self.reference.map(|field| field.0),
            webhook_url: self.webhook_url.map(|field| field.0),
            ..MerchantFields::default()
        };
        Ok(Withdraw { merchant, amount: self.amount.0, pix_key: key })
    }
}

/// The funds are held while it is `Processing`, and come back if it fails.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, IntoStaticStr)]
pub enum PayoutStatus {
    Processing,
    Succeeded,
    Failed,
}

impl PayoutStatus {
    pub fn of(status: Status) -> Self {
        match status {
            Status::Paid => Self::Succeeded,
            Status::Failed => Self::Failed,
            _ => Self::Processing,
        }
    }
}

/// Money given back from a paid intent. The amount is in centavos.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RefundRequest<'a> {
    id: Uuid,
    payment_intent_id: Uuid,
    amount: i64,
    status: PayoutStatus,
    #[schema(required)]
    reason: Option<&'a str>,
    created_at: DateTime<Utc>,
    updated_at: DateTime<Utc>,
}

impl<'a> RefundRequest<'a> {
    pub fn of(resource: &'a Resource) -> Option<Self> {
        let Resource::Refund(refund) = resource else { return None };
        Some(Self {
            id: refund.payout.meta.id,
            payment_intent_id: refund.payment_id,
            amount: refund.payout.price.amount.cents(),
            status: PayoutStatus::of(refund.payout.status()),
            reason: refund.reason.as_deref(),
            created_at: refund.payout.meta.created_at,
            updated_at: refund.payout.updated_at(),
        })
    }
}

/// Money sent from the balance to a Pix key. Amounts are in centavos.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Withdrawal<'a> {
    id: Uuid,
    amount: i64,
    fee: i64,
    /// What the recipient gets.
    net_amount: i64,
    status: PayoutStatus,
    /// In its canonical form.
    pix_key: &'a str,
    #[schema(required)]
    reference: Option<&'a str>,
    /// Set once it has succeeded.
    #[schema(required)]
    end_to_end_id: Option<String>,
    created_at: DateTime<Utc>,
    updated_at: DateTime<Utc>,
}

impl<'a> Withdrawal<'a> {
    pub fn of(resource: &'a Resource) -> Option<Self> {
        let Resource::Withdrawal(withdrawal) = resource else { return None };
        Some(Self {
            id: withdrawal.payout.meta.id,
            amount: withdrawal.payout.price.amount.cents(),
            fee: withdrawal.payout.price.fee_cents,
            net_amount: withdrawal.payout.price.net_cents(),
            status: PayoutStatus::of(withdrawal.payout.status()),
            pix_key: withdrawal.pix_key.as_str(),
            reference: withdrawal.payout.meta.merchant.reference.as_deref(),
            end_to_end_id: withdrawal.end_to_end_id(),
            created_at: withdrawal.payout.meta.created_at,
            updated_at: withdrawal.payout.updated_at(),
        })
    }
}

/// A page of refunds, newest first.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RefundRequestList<'a> {
    data: Vec<RefundRequest<'a>>,
    /// Null on the last page.
    #[schema(required)]
    next_cursor: Option<Uuid>,
}

/// A page of withdrawals, newest first.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct WithdrawalList<'a> {
    data: Vec<Withdrawal<'a>>,
    /// Null on the last page.
    #[schema(required)]
    next_cursor: Option<Uuid>,
}

/// What refunds and withdrawals can draw on.
#[derive(Serialize, ToSchema)]
struct Balance {
    /// In centavos.
    available: i64,
}
