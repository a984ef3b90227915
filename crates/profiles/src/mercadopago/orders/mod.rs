//! The Orders API: an order holds one payment, which is processed at once or later.

mod errors;
mod request;
mod response;
mod search;
mod status;
mod transaction;

use umavez_domain::{Kind, Resource};
use umavez_gateway::{Answer, Cause, ChangeCharge, ChargeAction, ChargeChange, Route, View};
use umavez_http::context::{Reply, RequestContext};
use umavez_http::profile::{Api, Endpoint, answer_with};
use umavez_http::route;
use uuid::Uuid;

use super::errors::refuse_query;
use super::{KEY_SOURCES, KEYS, payments, refunds, with_refunds};
use errors::FailedOrder;
pub use errors::{OrderErrors, refuse};
use request::{NoFields, OrderInput, OrderRefundInput};
pub use response::Order;
pub use status::OrderStatus;

pub fn add_routes(api: Api) -> Api {
    api.endpoint(route!(create_order), &CREATE)
        .route(route!(search::search_orders), &[])
        .route(route!(get_order), &[])
        .endpoint(route!(process_order), &PROCESS)
        .endpoint(route!(capture_order), &CAPTURE)
        .endpoint(route!(cancel_order), &CANCEL)
        .endpoint(route!(refund_order), &REFUND)
}

const fn endpoint(
    name: &'static str,
    moves_money: bool,
    answer: fn(&Resource, View<'_>) -> Answer,
) -> Endpoint {
    let route =
        Route { name, moves_money, keys: KEYS, key_sources: KEY_SOURCES, rule: "MP-2", answer };
    Endpoint { route, causes: &[Cause::InvalidState] }
}

static CREATE: Endpoint = endpoint("create_order", true, |order, view| attempted(201, order, view));
static PROCESS: Endpoint =
    endpoint("process_order", true, |order, view| attempted(200, order, view));
static CAPTURE: Endpoint = endpoint("capture_order", true, |order, view| answer(200, order, view));
static CANCEL: Endpoint = endpoint("cancel_order", false, |order, view| answer(200, order, view));
static REFUND: Endpoint = Endpoint {
    causes: refunds::CAUSES,
    ..endpoint("refund_order", true, |order, view| answer(201, order, view))
};

/// Create an order
///
/// Its payment is attempted at once, unless `processing_mode` is `manual`.
#[utoipa::path(
    post, path = "/v1/orders", tag = "orders",
    request_body(content = OrderInput, examples(
        ("pix" = (summary = "By Pix", value = json!({
            "type": "online", "total_amount": "149.90", "external_reference": "order-1002",
            "payer": { "email": "cliente@example.com" },
            "transactions": { "payments": [{ "amount": "149.90", "payment_method": { "id": "pix", "type": "bank_transfer" } }] }
        }))),
    )),
    responses(
        (status = 201, body = Order, description = "The order."),
        (status = 402, body = FailedOrder, description = "The order was made, and its payment was declined."),
    )
)]
async fn create_order(context: &mut RequestContext) -> Reply {
    let now = context.active.now();
    context.run(|body: OrderInput| body.command(now)).await
}

/// Get an order
///
/// Its present state, which a replay does not show.
#[utoipa::path(
    get, path = "/v1/orders/{id}", tag = "orders", params(("id" = String, Path, description = "The order.")),
    responses((status = 200, body = Order, description = "The order."))
)]
async fn get_order(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    context.active.expand(with_refunds());
    context.show(Kind::Charge, id, |order, view| answer(200, order, view)).await
}

/// Process an order
///
/// Attempts the payment of an order that is `created`.
#[utoipa::path(
    post, path = "/v1/orders/{id}/process", tag = "orders", params(("id" = String, Path, description = "The order.")),
    responses(
        (status = 200, body = Order, description = "The order."),
        (status = 402, body = FailedOrder, description = "Its payment was declined."),
    )
)]
async fn process_order(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    context.run_without_body(act(id, ChargeAction::Confirm)).await
}

/// Capture an order
///
/// All that an order with `capture_mode` `manual` has authorized.
#[utoipa::path(
    post, path = "/v1/orders/{id}/capture", tag = "orders", params(("id" = String, Path, description = "The order.")),
    request_body = NoFields,
    responses((status = 200, body = Order, description = "The order."))
)]
async fn capture_order(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    // An amount must be refused, or it would be ignored and all of it captured.
    refuse_query(context)?;
    context.run(|NoFields {}| Ok(act(id, ChargeAction::Capture(None)))).await
}

/// Cancel an order
///
/// It must be `created` or `action_required`.
#[utoipa::path(
    post, path = "/v1/orders/{id}/cancel", tag = "orders", params(("id" = String, Path, description = "The order.")),
    responses((status = 200, body = Order, description = "The order."))
)]
async fn cancel_order(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    context.run_without_body(act(id, ChargeAction::Cancel)).await
}

/// Refund an order
///
/// With no body, all that is left of it.
#[utoipa::path(
    post, path = "/v1/orders/{id}/refund", tag = "orders", params(("id" = String, Path, description = "The order.")),
    request_body = OrderRefundInput,
    responses((status = 201, body = Order, description = "The order, with its latest 100 refunds."))
)]
async fn refund_order(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    refuse_query(context)?;
    context.active.expand(with_refunds());
    context.run(|body: OrderRefundInput| body.command(id)).await
}

fn act(charge_id: Uuid, action: ChargeAction) -> ChangeCharge {
    ChangeCharge { charge_id, change: ChargeChange::default(), action }
}

fn answer(status: u16, resource: &Resource, view: View<'_>) -> Answer {
    answer_with(status, Order::with_image(resource, view)).showing(payments::shown_refunds(view))
}

/// The answer to an attempt to pay, which is an error if that was declined.
fn attempted(status: u16, resource: &Resource, view: View<'_>) -> Answer {
    match Order::of(resource, view).filter(|order| order.status == OrderStatus::Failed) {
        Some(order) => errors::failed(order),
        None => answer(status, resource, view),
    }
}
