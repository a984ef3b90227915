//! The routes, each beside its key policy.

use umavez_domain::{Kind, Resource};
use umavez_gateway::{
    Answer, CancelCharge, Cause, CollectPayment, KeySource, KeyUse, PayCharge, RefundPayment,
    Route, Target, View,
};
use umavez_http::context::{PageQuery, Reply, RequestContext, list_answer, statuses_shown_as};
use umavez_http::profile::{Api, Endpoint, answer_with};
use umavez_http::route;
use umavez_idempotency::{Abandoned, KeyFormat, OnFailure, Policy, Replay, Scope};
use utoipa::OpenApi;

use super::errors::ApiError;
use super::requests::{ChargeFilter, ChargeInput, PaymentsInput, RefundInput};
use super::responses::{Charge, ChargeList, ChargeStatus, Transaction};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Umavez charges",
        description = "A charge is an amount owed, and each attempt to pay part of it is a transaction. Unknown fields \
                       are accepted. This is a sandbox: it moves no real money."
    ),
    tags(
        (name = "charges", description = "Amounts owed, in centavos."),
        (name = "transactions", description = "The attempts to pay a charge."),
    ),
    components(schemas(ApiError))
)]
struct Document;

pub fn api() -> Api {
    Api::new(Document::openapi())
        .endpoint(route!(create_charge), &CREATE_CHARGE)
        .route(route!(list_charges), &[])
        .route(route!(get_charge), &[])
        .endpoint(route!(pay_charge), &PAY_CHARGE)
        .endpoint(route!(cancel_charge), &CANCEL_CHARGE)
        .route(route!(get_transaction), &[])
        .endpoint(route!(pay_transaction), &PAY_TRANSACTION)
        .endpoint(route!(refund_transaction), &REFUND_TRANSACTION)
}

const POLICY: Policy = Policy {
    format: KeyFormat::Uuid,
    required: false,
    scope: Scope::Target,
    retention: None,
    replay: Replay::CurrentState,
    on_failure: OnFailure::Spend,
    abandoned: Abandoned::AwaitRetry,
};

type Render = fn(&Resource, View<'_>) -> Answer;

const fn keyed(name: &'static str, answer: Render, causes: &'static [Cause]) -> Endpoint {
    let route = Route {
        name,
        moves_money: true,
        keys: KeyUse::Honoured(POLICY),
        key_sources: &[KeySource::STANDARD_HEADER],
        rule: "CH-1",
        answer,
    };
    Endpoint { route, causes }
}

const fn unkeyed(
    name: &'static str,
    moves_money: bool,
    answer: Render,
    causes: &'static [Cause],
) -> Endpoint {
    let route =
        Route { name, moves_money, keys: KeyUse::Ignored, key_sources: &[], rule: "CH-13", answer };
    Endpoint { route, causes }
}

fn charge(resource: &Resource, view: View<'_>) -> Answer {
    answer_with(200, Charge::of(resource, view))
}

fn transaction(resource: &Resource, view: View<'_>) -> Answer {
    answer_with(200, Transaction::of(resource, view))
}

static CREATE_CHARGE: Endpoint =
    keyed("create_charge", |made, view| answer_with(201, Charge::of(made, view)), &[]);

/// Create a charge
///
/// Any payments in the body are tried at once. The charge is created even when they are declined.
#[utoipa::path(
    post, path = "/charges", tag = "charges",
    request_body(content = ChargeInput, examples(
        ("card" = (summary = "Paid at once by card", value = json!({
            "amount": 14990,
            "customer": { "name": "Cliente Teste", "document": "123.456.789-09" },
            "reference": "order-1001",
            "payments": [{
                "method": "credit_card", "amount": 14990, "installments": 3,
                "card": { "number": "4242 4242 4242 4242", "holder_name": "CLIENTE TESTE", "exp_month": 12, "exp_year": 2099, "cvv": "123" }
            }]
        }))),
        ("pix_and_boleto" = (summary = "Part by Pix and part by boleto", value = json!({
            "amount": 14990,
            "customer": { "name": "Cliente Teste", "document": "123.456.789-09" },
            "payments": [{ "method": "pix", "amount": 5000 }, { "method": "boleto", "amount": 9990 }]
        }))),
        ("unpaid" = (summary = "To be paid later", value = json!({
            "amount": 14990, "customer": { "name": "Cliente Teste", "document": "123.456.789-09" }
        }))),
    )),
    responses((status = 201, body = Charge, description = "The charge. A replay shows it as it is now."))
)]
async fn create_charge(context: &mut RequestContext) -> Reply {
    context.run(ChargeInput::command).await
}

/// List charges
///
/// Newest first.
#[utoipa::path(
    get, path = "/charges", tag = "charges", params(PageQuery, ChargeFilter),
    responses((status = 200, body = ChargeList, description = "A page of charges."))
)]
async fn list_charges(context: &mut RequestContext) -> Reply {
    let filter: ChargeFilter = context.query()?;
    let page = context
        .list(&[Kind::Charge], statuses_shown_as(filter.status, ChargeStatus::of), filter.reference)
        .await?;
    let data = page
        .items
        .iter()
        .filter_map(|each| Charge::of(each, context.active.lookup_view()))
        .collect();
    Ok(list_answer(&page, &ChargeList { data, next_cursor: page.next_cursor }))
}

/// Get a charge
///
/// Its present state, with its transactions.
#[utoipa::path(
    get, path = "/charges/{uuid}", tag = "charges", params(("uuid" = uuid::Uuid, Path, description = "The charge.")),
    responses((status = 200, body = Charge, description = "The charge."))
)]
async fn get_charge(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    context.show(Kind::Charge, id, charge).await
}

static PAY_CHARGE: Endpoint =
    keyed("pay_charge", charge, &[Cause::Declined, Cause::ExceedsCharge, Cause::InvalidState]);

/// Pay a charge
///
/// The payments must fit in what is neither paid nor awaited. When all are declined the answer is
/// 402, and they are still recorded.
#[utoipa::path(
    post, path = "/charges/{uuid}/pay", tag = "charges",
    request_body(content = inline(PaymentsInput), examples(
        ("card" = (summary = "A card, authorized now and captured later", value = json!([{
            "method": "credit_card", "amount": 14990, "capture": false,
            "card": { "number": "4242 4242 4242 4242", "holder_name": "CLIENTE TESTE", "exp_month": 12, "exp_year": 2099, "cvv": "123" }
        }]))),
        ("smart_form" = (summary = "The hosted card form", value = json!([{ "method": "smart_form", "amount": 14990 }]))),
    )),
    params(("uuid" = uuid::Uuid, Path, description = "The charge.")),
    responses((status = 200, body = Charge, description = "The charge. A replay shows it as it is now."))
)]
async fn pay_charge(context: &mut RequestContext) -> Reply {
    let charge_id = context.path_id();
    context.run(|body: PaymentsInput| Ok(PayCharge { charge_id, payments: body.payments()? })).await
}

static CANCEL_CHARGE: Endpoint = unkeyed("cancel_charge", false, charge, &[Cause::InvalidState]);

/// Cancel a charge
///
/// Ends its open transactions. It is refused while the charge holds paid money or an undecided card.
#[utoipa::path(
    post, path = "/charges/{uuid}/cancel", tag = "charges",
    params(("uuid" = uuid::Uuid, Path, description = "The charge.")),
    responses((status = 200, body = Charge, description = "The canceled charge."))
)]
async fn cancel_charge(context: &mut RequestContext) -> Reply {
    let charge_id = context.path_id();
    context.run_without_body(CancelCharge { charge_id }).await
}

/// Get a transaction
///
/// Its present state.
#[utoipa::path(
    get, path = "/transactions/{uuid}", tag = "transactions",
    params(("uuid" = uuid::Uuid, Path, description = "The transaction.")),
    responses((status = 200, body = Transaction, description = "The transaction."))
)]
async fn get_transaction(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    context.show(Kind::Transaction, id, transaction).await
}

static PAY_TRANSACTION: Endpoint =
    keyed("pay_transaction", |_, _| Answer::empty(204), &[Cause::InvalidState]);

/// Pay a transaction
///
/// Captures an authorized card, or marks a pending Pix or boleto as paid. It takes no body.
#[utoipa::path(
    post, path = "/transactions/{uuid}/pay", tag = "transactions",
    params(("uuid" = uuid::Uuid, Path, description = "The transaction.")),
    responses((status = 204, description = "It is paid."))
)]
async fn pay_transaction(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    context.run_without_body(CollectPayment(Target { kind: Kind::Transaction, id })).await
}

static REFUND_TRANSACTION: Endpoint = unkeyed(
    "refund_transaction",
    true,
    transaction,
    &[
        Cause::InvalidState,
        Cause::RefundExceedsPayment,
        Cause::RefundWindowClosed,
        Cause::InsufficientBalance,
    ],
);

/// Refund a transaction
///
/// The funds are held at once, and `refunded_amount` moves when the refund settles. A repeated
/// partial refund refunds twice.
#[utoipa::path(
    post, path = "/transactions/{uuid}/refund", tag = "transactions", request_body = RefundInput,
    params(("uuid" = uuid::Uuid, Path, description = "The transaction.")),
    responses((status = 200, body = Transaction, description = "The transaction."))
)]
async fn refund_transaction(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    let payment = Target { kind: Kind::Transaction, id };
    let refund = |body: RefundInput| {
        let cents = body.amount.map(|field| field.0.cents());
        Ok(RefundPayment { shows_payment: true, ..RefundPayment::new(payment, cents) })
    };
    context.run(refund).await
}
