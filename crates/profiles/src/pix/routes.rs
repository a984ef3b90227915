//! The routes, and the one key policy that they share.

use umavez_domain::{Kind, Resource};
use umavez_gateway::{Answer, Cause, KeySource, KeyUse, Occasion, Route, View};
use umavez_http::context::{PageQuery, Reply, RequestContext, list_answer, statuses_shown_as};
use umavez_http::profile::{Api, Endpoint, answer_with};
use umavez_http::route;
use umavez_idempotency::{Abandoned, OnFailure, Policy, Replay, Scope};
use utoipa::OpenApi;

use super::errors::ErrorResponse;
use super::requests::{ChargeInput, KEY_FORMAT, TransactionFilter, TransferInput};
use super::responses::{
    Balance, BalanceResponse, Exact, Transaction, TransactionList, TransactionResponse,
    TransactionStatus,
};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Umavez pix",
        description = "Pix charges and transfers, in reais. Unknown fields are accepted. \
                       This is a sandbox: it moves no real money."
    ),
    tags(
        (name = "transactions", description = "Money in and out, each under a key that names it for good."),
        (name = "balance", description = "What transfers can draw on."),
    ),
    components(schemas(ErrorResponse))
)]
struct Document;

pub fn api() -> Api {
    Api::new(Document::openapi())
        .endpoint(route!(create_charge), &CREATE_CHARGE)
        .endpoint(route!(create_transfer), &CREATE_TRANSFER)
        .route(route!(list_transactions), &[])
        .greedy_route(route!(get_transaction))
        .route(route!(get_balance), &[])
}

const KINDS: [Kind; 2] = [Kind::PixCharge, Kind::PixTransfer];

const POLICY: Policy = Policy {
    format: KEY_FORMAT,
    required: true,
    scope: Scope::Shared,
    retention: None,
    replay: Replay::CurrentState,
    on_failure: OnFailure::Free,
    // A client that got 202 may only ever poll.
    abandoned: Abandoned::Finish,
};

const fn create(name: &'static str, causes: &'static [Cause]) -> Endpoint {
    let route = Route {
        name,
        moves_money: true,
        keys: KeyUse::Honoured(POLICY),
        key_sources: &[KeySource::STANDARD_HEADER, KeySource::Field("externalId")],
        rule: "PX-1",
        answer,
    };
    Endpoint { route, causes }
}

static CREATE_CHARGE: Endpoint = create("create_charge", &[Cause::SplitExceedsNet]);
static CREATE_TRANSFER: Endpoint =
    create("create_transfer", &[Cause::InsufficientBalance, Cause::InvalidState]);
pub static RESUMABLE: [&Route; 2] = [&CREATE_CHARGE.route, &CREATE_TRANSFER.route];

fn answer(resource: &Resource, view: View<'_>) -> Answer {
    let data = Transaction::of(resource);
    let status = match view.occasion {
        _ if data.as_ref().is_some_and(Transaction::is_reconciling) => 202,
        Occasion::First(_) => 201,
        Occasion::Replay | Occasion::Lookup => 200,
    };
    let idempotent = view.occasion == Occasion::Replay;
    answer_with(status, data.map(|data| TransactionResponse { success: true, data, idempotent }))
}

/// Create a Pix charge
///
/// A retry must repeat `amount`, `payer`, `description`, `coverFee` and `split`. No other field is compared.
#[utoipa::path(
    post, path = "/transactions", tag = "transactions",
    request_body(content = ChargeInput, examples(
        ("plain" = (summary = "R$ 25,50", value = json!({
            "externalId": "order-1001-t1", "amount": 25.5,
            "payer": { "name": "Cliente Teste", "document": "123.456.789-09" }
        }))),
        ("split" = (summary = "The payer covers the fee, and a partner gets a tenth", value = json!({
            "externalId": "order-1002-t1", "amount": 200, "coverFee": true, "expiresIn": 3600,
            "payer": { "name": "Cliente Teste", "document": "123.456.789-09" },
            "split": [{ "recipient": "parceiro@example.com", "percentage": 10 }]
        }))),
    )),
    responses(
        (status = 201, body = TransactionResponse, description = "Created now."),
        (status = 200, body = TransactionResponse, description = "This key had created it. It is shown as it is now."),
        (status = 202, body = TransactionResponse, description = "Still reconciling, which is no confirmation. Retry with the same key, or look it up."),
    )
)]
async fn create_charge(context: &mut RequestContext) -> Reply {
    context.run_with_key(ChargeInput::command).await
}

/// Create a Pix transfer
///
/// Its funds are held at once and come back if it fails. A retry must repeat `amount`, the
/// destination, its key type, `description` and `coverFee`.
#[utoipa::path(
    post, path = "/transfers", tag = "transactions",
    request_body(content = TransferInput, examples(
        ("email" = (summary = "To an e-mail key", value = json!({
            "externalId": "payout-1001-t1", "amount": 25.5,
            "destination": { "type": "pix_key", "value": "loja@example.com" }
        }))),
        ("reconciling" = (summary = "To the test key that answers 202", value = json!({
            "externalId": "payout-1002-t1", "amount": 25.5,
            "destination": { "type": "pix_key", "value": "reconcile@umavez.test" }
        }))),
    )),
    responses(
        (status = 201, body = TransactionResponse, description = "Created now."),
        (status = 200, body = TransactionResponse, description = "This key had created it. It is shown as it is now."),
        (status = 202, body = TransactionResponse, description = "Still reconciling, which is no confirmation. Retry with the same key, or look it up."),
    )
)]
async fn create_transfer(context: &mut RequestContext) -> Reply {
    context.run_with_key(TransferInput::command).await
}

/// List transactions
///
/// Charges and transfers, newest first.
#[utoipa::path(
    get, path = "/transactions", tag = "transactions", params(PageQuery, TransactionFilter),
    responses((status = 200, body = TransactionList, description = "A page of transactions."))
)]
async fn list_transactions(context: &mut RequestContext) -> Reply {
    let filter: TransactionFilter = context.query()?;
    let page = context
        .list(&KINDS, statuses_shown_as(filter.status, TransactionStatus::of), filter.reference)
        .await?;
    let data = page.items.iter().filter_map(Transaction::of).collect();
    Ok(list_answer(&page, &TransactionList { success: true, data, next_cursor: page.next_cursor }))
}

/// Get a transaction
///
/// By its id or its key. It is 404 only when nothing exists or is in flight under either.
#[utoipa::path(
    get, path = "/transactions/{id}", tag = "transactions",
    params(
        ("id" = String, Path, description = "The id, or the `externalId`. An id wins over a key."),
        ("refresh" = Option<String>, Query, description = "Any value, such as `true`, is accepted and not needed: every answer is fresh."),
    ),
    responses(
        (status = 200, body = TransactionResponse, description = "The transaction."),
        (status = 202, body = TransactionResponse, description = "Still reconciling, which is no confirmation."),
    )
)]
async fn get_transaction(context: &mut RequestContext) -> Reply {
    let name = context.path_text(0);
    let (id, key) = (name.parse().ok(), KEY_FORMAT.parse(name).ok());
    let key = key.map(|key| context.stored_key(&key));
    let found = context.active.find_by_id_or_key(&KINDS, id, &CREATE_CHARGE.route, key).await?;
    Ok(answer(&found, context.active.lookup_view()).showing([&found]))
}

/// Get the balance
///
/// One balance serves every profile of an account.
#[utoipa::path(get, path = "/balance", tag = "balance", responses((status = 200, body = BalanceResponse, description = "The balance.")))]
async fn get_balance(context: &mut RequestContext) -> Reply {
    let body =
        |cents| BalanceResponse { success: true, data: Balance { available: Exact::of(cents) } };
    Ok(Answer::json(200, &body(context.active.available_cents().await?)))
}
