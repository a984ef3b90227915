//! `/v1/payment_methods`.

use umavez_domain::Kind;
use umavez_gateway::Cause::{Declined, InvalidState, NotFound};
use umavez_gateway::{Answer, MethodSource};
use umavez_http::context::{Reply, RequestContext};
use umavez_http::profile::{Api, Endpoint};
use umavez_http::route;
use uuid::Uuid;

use super::{list, listing, post, run, show};
use crate::stripe::ids::PathText;
use crate::stripe::objects::{List, PaymentMethod};
use crate::stripe::params::{
    AttachParams, DetachParams, ExpandQuery, MethodParams, MethodQuery, Vault,
};

static CREATE: Endpoint = post("create_payment_method", false, &[Declined]);
static ATTACH: Endpoint = post("attach_payment_method", false, &[Declined, InvalidState]);
static DETACH: Endpoint = post("detach_payment_method", false, &[InvalidState]);

pub fn add(api: Api) -> Api {
    api.endpoint(route!(create_payment_method), &CREATE)
        .route(route!(list_payment_methods), &[])
        .route(route!(get_payment_method), &[])
        .endpoint(route!(attach_payment_method), &ATTACH)
        .endpoint(route!(detach_payment_method), &DETACH)
}

/// Create a payment method
///
/// It serves one attempt, unless it is attached to a customer. A malformed card is a 402.
#[utoipa::path(
    post, path = "/v1/payment_methods", tag = "payment-methods",
    request_body(content = MethodParams, examples(
        ("card" = (value = json!({
            "type": "card", "card": { "number": "4242424242424242", "exp_month": 12, "exp_year": 2060, "cvc": "123" }
        }))),
        ("boleto" = (value = json!({ "type": "boleto", "boleto": { "tax_id": "000.000.000-00" } }))),
    )),
    responses((status = 200, body = PaymentMethod, description = "The method."))
)]
async fn create_payment_method(context: &mut RequestContext) -> Reply {
    let vault = Vault::of(&context.active);
    run(context, |form: MethodParams| form.command(&vault)).await
}

/// List payment methods
///
/// Newest first.
#[utoipa::path(
    get, path = "/v1/payment_methods", tag = "payment-methods", params(MethodQuery),
    responses((status = 200, body = List<PaymentMethod>, description = "A page of methods."))
)]
async fn list_payment_methods(context: &mut RequestContext) -> Reply {
    let asked = listing::<MethodQuery>(context)?;
    list(context, Kind::PaymentMethod, "/v1/payment_methods", asked).await
}

/// Retrieve a payment method
///
/// Of a card it has only the brand, expiry and last four digits. A test card such as `pm_card_visa` keeps its name as its id.
#[utoipa::path(
    get, path = "/v1/payment_methods/{id}", tag = "payment-methods",
    params(("id" = String, Path, description = "The method."), ExpandQuery),
    responses((status = 200, body = PaymentMethod, description = "The method."))
)]
async fn get_payment_method(context: &mut RequestContext) -> Reply {
    let path = PathText::of(context);
    let MethodSource::New(test_card) = Vault::of(&context.active).named(&path.0, None)? else {
        return show(context, Kind::PaymentMethod, path).await;
    };
    // A test card is not stored. A lookup is made all the same, so that an armed fault fires here too.
    match context.active.find(Kind::PaymentMethod, Uuid::nil()).await {
        Err(failure) if failure.cause != NotFound => Err(failure),
        _ => Ok(Answer::json(200, &PaymentMethod::of_test_card(path.0, &test_card))),
    }
}

/// Attach a payment method to a customer
///
/// It can then pay any number of that customer's intents. A card that is declined is a 402.
#[utoipa::path(
    post, path = "/v1/payment_methods/{id}/attach", tag = "payment-methods",
    params(("id" = String, Path, description = "The method, or a test card such as `pm_card_visa`.")),
    request_body(content = AttachParams, examples(("attach" = (summary = "Put in the id of a customer", value = json!({
        "customer": "cus_00000000000000000000000000000000"
    }))))),
    responses((status = 200, body = PaymentMethod, description = "The method."))
)]
async fn attach_payment_method(context: &mut RequestContext) -> Reply {
    let path = PathText::of(context);
    let method = Vault::of(&context.active).named(&path.0, None)?;
    run(context, |form: AttachParams| form.command(method.clone())).await
}

/// Detach a payment method from its customer
///
/// It can never be used or attached again.
#[utoipa::path(
    post, path = "/v1/payment_methods/{id}/detach", tag = "payment-methods",
    params(("id" = String, Path, description = "The method.")),
    request_body(content = DetachParams, examples(("detach" = (value = json!({}))))),
    responses((status = 200, body = PaymentMethod, description = "The method."))
)]
async fn detach_payment_method(context: &mut RequestContext) -> Reply {
    let path = PathText::of(context);
    let id = path.id(Kind::PaymentMethod)?;
    run(context, |form: DetachParams| form.command(MethodSource::Stored(id))).await
}
