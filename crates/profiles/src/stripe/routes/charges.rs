//! `/v1/charges`, `/v1/refunds` and `/v1/balance`.

use umavez_domain::Kind;
use umavez_gateway::{Answer, Cause};
use umavez_http::context::{Reply, RequestContext};
use umavez_http::profile::{Api, Endpoint};
use umavez_http::route;

use super::{list, listing, post, run, show};
use crate::stripe::expand::Shape;
use crate::stripe::ids::PathText;
use crate::stripe::objects::{Balance, Charge, List, Refund};
use crate::stripe::params::{ChargeQuery, ExpandQuery, RefundParams, RefundQuery};

const REFUSALS: &[Cause] = &[
    Cause::NotFound,
    Cause::InsufficientBalance,
    Cause::InvalidState,
    Cause::RefundExceedsPayment,
    Cause::RefundWindowClosed,
];
static REFUND: Endpoint = post("create_refund", true, REFUSALS);
static REFUND_CHARGE: Endpoint = post("refund_charge", true, REFUSALS);

pub fn add(api: Api) -> Api {
    api.route(route!(list_charges), &[])
        .route(route!(get_charge), &[])
        .endpoint(route!(refund_charge), &REFUND_CHARGE)
        .route(route!(list_charge_refunds), &[])
        .endpoint(route!(create_refund), &REFUND)
        .route(route!(list_refunds), &[])
        .route(route!(get_refund), &[])
        .route(route!(get_balance), &[])
}

/// List charges
///
/// Newest first. An attempt that waits for the payer is not a charge yet.
#[utoipa::path(
    get, path = "/v1/charges", tag = "charges", params(ChargeQuery),
    responses((status = 200, body = List<Charge>, description = "A page of charges."))
)]
async fn list_charges(context: &mut RequestContext) -> Reply {
    let asked = listing::<ChargeQuery>(context)?;
    list(context, Kind::Transaction, "/v1/charges", asked).await
}

/// Retrieve a charge
///
/// It shows its `refunds` only if `expand` names them.
#[utoipa::path(
    get, path = "/v1/charges/{id}", tag = "charges",
    params(("id" = String, Path, description = "The charge."), ExpandQuery),
    responses((status = 200, body = Charge, description = "The charge."))
)]
async fn get_charge(context: &mut RequestContext) -> Reply {
    let path = PathText::of(context);
    show(context, Kind::Transaction, path).await
}

/// Refund a charge
///
/// The same as creating a refund with this `charge`.
#[utoipa::path(
    post, path = "/v1/charges/{id}/refunds", tag = "charges",
    params(("id" = String, Path, description = "The charge.")),
    request_body(content = RefundParams, examples(("part" = (value = json!({ "amount": 100 }))))),
    responses((status = 200, body = Refund, description = "The refund."))
)]
async fn refund_charge(context: &mut RequestContext) -> Reply {
    let path = PathText::of(context);
    let id = path.id(Kind::Transaction)?;
    run(context, |form: RefundParams| form.command(Some(id))).await
}

/// List a charge's refunds
///
/// Newest first. The list inside a charge goes on here.
#[utoipa::path(
    get, path = "/v1/charges/{id}/refunds", tag = "charges",
    params(("id" = String, Path, description = "The charge."), RefundQuery),
    responses((status = 200, body = List<Refund>, description = "A page of refunds."))
)]
async fn list_charge_refunds(context: &mut RequestContext) -> Reply {
    let path = PathText::of(context);
    let mut asked = listing::<RefundQuery>(context)?;
    asked.charge_id =
        Some(context.active.require(Kind::Transaction, path.id(Kind::Transaction)?).await?);
    list(context, Kind::Refund, &format!("/v1/charges/{}/refunds", path.0), asked).await
}

/// Create a refund
///
/// It succeeds at once. The payment's fee is not returned, so a balance other than reais can go below zero.
#[utoipa::path(
    post, path = "/v1/refunds", tag = "charges",
    request_body(content = RefundParams, examples(("part" = (summary = "Put in the id of a paid intent", value = json!({
        "payment_intent": "pi_00000000000000000000000000000000", "amount": 100, "reason": "requested_by_customer"
    }))))),
    responses((status = 200, body = Refund, description = "The refund."))
)]
async fn create_refund(context: &mut RequestContext) -> Reply {
    run(context, |form: RefundParams| form.command(None)).await
}

/// List refunds
///
/// Newest first.
#[utoipa::path(
    get, path = "/v1/refunds", tag = "charges", params(RefundQuery),
    responses((status = 200, body = List<Refund>, description = "A page of refunds."))
)]
async fn list_refunds(context: &mut RequestContext) -> Reply {
    let asked = listing::<RefundQuery>(context)?;
    list(context, Kind::Refund, "/v1/refunds", asked).await
}

/// Retrieve a refund
///
/// Its present state.
#[utoipa::path(
    get, path = "/v1/refunds/{id}", tag = "charges",
    params(("id" = String, Path, description = "The refund."), ExpandQuery),
    responses((status = 200, body = Refund, description = "The refund."))
)]
async fn get_refund(context: &mut RequestContext) -> Reply {
    let path = PathText::of(context);
    show(context, Kind::Refund, path).await
}

/// Retrieve the balance
///
/// One amount for each currency. Nothing is converted.
#[utoipa::path(
    get, path = "/v1/balance", tag = "charges", params(ExpandQuery),
    responses((status = 200, body = Balance, description = "The balance."))
)]
async fn get_balance(context: &mut RequestContext) -> Reply {
    Shape::Balance.check(context.query::<ExpandQuery>()?.expand)?;
    Ok(Answer::json(200, &Balance::of(&context.active.balances().await?)))
}
