//! The Payments API: one attempt to collect one amount.

mod instrument;
mod request;
mod response;
mod search;
mod status;

use umavez_domain::{Kind, Resource};
use umavez_gateway::{Answer, Cause, KeyUse, Route, View};
use umavez_http::context::{Reply, RequestContext};
use umavez_http::profile::{Api, Endpoint, answer_with};
use umavez_http::route;

use super::errors::refuse_query;
use super::{KEY_SOURCES, KEYS, with_refunds};
pub use instrument::installment_cents;
use request::{PaymentInput, PaymentUpdate};
use response::Payment;
pub use status::PaymentStatus;

pub fn add_routes(api: Api) -> Api {
    api.endpoint(route!(create_payment), &CREATE)
        .route(route!(search::search_payments), &[])
        .route(route!(get_payment), &[])
        .endpoint(route!(update_payment), &UPDATE)
}

static CREATE: Endpoint = Endpoint {
    route: Route {
        name: "create_payment",
        moves_money: true,
        keys: KEYS,
        key_sources: KEY_SOURCES,
        rule: "MP-1",
        answer: |made, view| answer(201, made, view),
    },
    causes: &[Cause::InvalidState],
};

/// Create a payment
///
/// A declined card is a 201 too, with the status `rejected`.
#[utoipa::path(
    post, path = "/v1/payments", tag = "payments",
    request_body(content = PaymentInput, examples(
        ("pix" = (summary = "By Pix", value = json!({
            "transaction_amount": 149.90, "payment_method_id": "pix", "external_reference": "order-1001",
            "payer": { "email": "cliente@example.com" }
        }))),
        ("card" = (summary = "By card: put in the id of a card token", value = json!({
            "transaction_amount": 149.90, "token": "00000000000040008000000000000000", "installments": 1,
            "payer": { "email": "cliente@example.com" }
        }))),
        ("boleto" = (summary = "By boleto", value = json!({
            "transaction_amount": 149.90, "payment_method_id": "bolbradesco",
            "payer": {
                "email": "cliente@example.com", "first_name": "Cliente", "last_name": "Teste",
                "identification": { "type": "CPF", "number": "12345678909" },
                "address": {
                    "zip_code": "01310100", "street_name": "Rua de Teste", "street_number": "100",
                    "neighborhood": "Centro", "city": "São Paulo", "federal_unit": "SP"
                }
            }
        }))),
    )),
    responses((status = 201, body = Payment, description = "The payment. A replay is this same response, however the payment has changed."))
)]
async fn create_payment(context: &mut RequestContext) -> Reply {
    let now = context.active.now();
    context.run(|body: PaymentInput| body.command(now)).await
}

/// Get a payment
///
/// Its present state, which neither a replay nor a notification shows.
#[utoipa::path(
    get, path = "/v1/payments/{id}", tag = "payments", params(("id" = u64, Path, description = "The payment.")),
    responses((status = 200, body = Payment, description = "The payment."))
)]
async fn get_payment(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    context.active.expand(with_refunds());
    context.show(Kind::PaymentIntent, id, |found, view| answer(200, found, view)).await
}

static UPDATE: Endpoint = Endpoint {
    route: Route {
        name: "update_payment",
        moves_money: true,
        keys: KeyUse::Ignored,
        key_sources: &[],
        rule: "MP-8",
        answer: |changed, view| answer(200, changed, view),
    },
    causes: &[Cause::InvalidState],
};

/// Capture or cancel a payment
///
/// Each is refused the second time, so after a lost answer get the payment to learn what happened.
#[utoipa::path(
    put, path = "/v1/payments/{id}", tag = "payments", params(("id" = u64, Path, description = "The payment.")),
    request_body(content = PaymentUpdate, examples(
        ("capture" = (summary = "Capture a part", value = json!({ "capture": true, "transaction_amount": 100 }))),
        ("cancel" = (summary = "Cancel", value = json!({ "status": "cancelled" }))),
    )),
    responses((status = 200, body = Payment, description = "The payment."))
)]
async fn update_payment(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    refuse_query(context)?;
    context.run(|body: PaymentUpdate| body.command(id)).await
}

fn answer(status: u16, resource: &Resource, view: View<'_>) -> Answer {
    answer_with(status, Payment::with_image(resource, view)).showing(shown_refunds(view))
}

/// The refunds that a body lists, for the journal.
pub fn shown_refunds(view: View<'_>) -> impl Iterator<Item = &Resource> {
    view.related.iter().filter(|related| related.kind() == Kind::Refund)
}
