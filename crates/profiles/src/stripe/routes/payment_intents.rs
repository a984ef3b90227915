//! `/v1/payment_intents`.

use umavez_domain::Kind;
use umavez_gateway::Cause::{Declined, InvalidState};
use umavez_gateway::Route;
use umavez_http::context::{Reply, RequestContext};
use umavez_http::profile::{Api, Endpoint};
use umavez_http::route;

use super::{list, listing, post, run, show};
use crate::stripe::ids::PathText;
use crate::stripe::objects::{List, PaymentIntent};
use crate::stripe::params::{
    CancelParams, CaptureParams, ConfirmParams, CreateParams, ExpandQuery, IntentQuery,
    UpdateParams, Vault,
};

static CREATE: Endpoint = post("create_payment_intent", true, &[Declined, InvalidState]);
static UPDATE: Endpoint = post("update_payment_intent", false, &[Declined, InvalidState]);
static CONFIRM: Endpoint = post("confirm_payment_intent", true, &[Declined, InvalidState]);
static CAPTURE: Endpoint = post("capture_payment_intent", true, &[InvalidState]);
static CANCEL: Endpoint = post("cancel_payment_intent", false, &[InvalidState]);

/// What a route does to an intent that exists.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum IntentAction {
    Update,
    Confirm,
    Capture,
    Cancel,
}

impl IntentAction {
    pub fn of(route: &Route) -> Self {
        let actions =
            [(&CONFIRM, Self::Confirm), (&CAPTURE, Self::Capture), (&CANCEL, Self::Cancel)];
        let found = actions.into_iter().find(|(endpoint, _)| endpoint.route.name == route.name);
        found.map_or(Self::Update, |(_, action)| action)
    }
}

pub fn add(api: Api) -> Api {
    api.endpoint(route!(create_payment_intent), &CREATE)
        .route(route!(list_payment_intents), &[])
        .route(route!(get_payment_intent), &[])
        .endpoint(route!(update_payment_intent), &UPDATE)
        .endpoint(route!(confirm_payment_intent), &CONFIRM)
        .endpoint(route!(capture_payment_intent), &CAPTURE)
        .endpoint(route!(cancel_payment_intent), &CANCEL)
}

/// Create a payment intent
///
/// With `confirm` it is also paid. A decline is then a 402 that holds the new intent.
#[utoipa::path(
    post, path = "/v1/payment_intents", tag = "payment-intents",
    request_body(content = CreateParams, examples(
        ("card" = (summary = "By card, at once", value = json!({
            "amount": 14990, "currency": "usd", "payment_method": "pm_card_visa", "confirm": true
        }))),
        ("pix" = (summary = "By Pix", value = json!({
            "amount": 14990, "currency": "brl", "payment_method_data": { "type": "pix" }, "confirm": true
        }))),
        ("later" = (summary = "To confirm later", value = json!({
            "amount": 14990, "currency": "eur", "metadata": { "order_id": "1001" }
        }))),
    )),
    responses((status = 200, body = PaymentIntent, description = "The intent."))
)]
async fn create_payment_intent(context: &mut RequestContext) -> Reply {
    let vault = Vault::of(&context.active);
    run(context, |form: CreateParams| form.command(&vault)).await
}

/// List payment intents
///
/// Newest first.
#[utoipa::path(
    get, path = "/v1/payment_intents", tag = "payment-intents", params(IntentQuery),
    responses((status = 200, body = List<PaymentIntent>, description = "A page of intents."))
)]
async fn list_payment_intents(context: &mut RequestContext) -> Reply {
    let asked = listing::<IntentQuery>(context)?;
    list(context, Kind::Charge, "/v1/payment_intents", asked).await
}

/// Retrieve a payment intent
///
/// Its present state, which a replay does not show.
#[utoipa::path(
    get, path = "/v1/payment_intents/{id}", tag = "payment-intents",
    params(("id" = String, Path, description = "The intent."), ExpandQuery),
    responses((status = 200, body = PaymentIntent, description = "The intent."))
)]
async fn get_payment_intent(context: &mut RequestContext) -> Reply {
    let path = PathText::of(context);
    show(context, Kind::Charge, path).await
}

/// Update a payment intent
///
/// A new amount, method, capture method or customer cancels an attempt that waits for the payer.
#[utoipa::path(
    post, path = "/v1/payment_intents/{id}", tag = "payment-intents",
    params(("id" = String, Path, description = "The intent.")),
    request_body(content = UpdateParams, examples(("describe" = (value = json!({ "description": "Two books" }))))),
    responses((status = 200, body = PaymentIntent, description = "The intent."))
)]
async fn update_payment_intent(context: &mut RequestContext) -> Reply {
    let path = PathText::of(context);
    let (id, vault) = (path.id(Kind::Charge)?, Vault::of(&context.active));
    run(context, |form: UpdateParams| form.command(id, &vault)).await
}

/// Confirm a payment intent
///
/// It makes one attempt to pay. A decline is a 402, after which the intent needs another method.
#[utoipa::path(
    post, path = "/v1/payment_intents/{id}/confirm", tag = "payment-intents",
    params(("id" = String, Path, description = "The intent.")),
    request_body(content = ConfirmParams, examples(("card" = (value = json!({ "payment_method": "pm_card_visa" }))))),
    responses((status = 200, body = PaymentIntent, description = "The intent."))
)]
async fn confirm_payment_intent(context: &mut RequestContext) -> Reply {
    let path = PathText::of(context);
    let (id, vault) = (path.id(Kind::Charge)?, Vault::of(&context.active));
    run(context, |form: ConfirmParams| form.command(id, &vault)).await
}

/// Capture a payment intent
///
/// It must be `requires_capture`, which lasts 7 days.
#[utoipa::path(
    post, path = "/v1/payment_intents/{id}/capture", tag = "payment-intents",
    params(("id" = String, Path, description = "The intent.")),
    request_body(content = CaptureParams, examples(("part" = (value = json!({ "amount_to_capture": 100 }))))),
    responses((status = 200, body = PaymentIntent, description = "The intent."))
)]
async fn capture_payment_intent(context: &mut RequestContext) -> Reply {
    let path = PathText::of(context);
    let id = path.id(Kind::Charge)?;
    run(context, |form: CaptureParams| form.command(id)).await
}

/// Cancel a payment intent
///
/// It releases an authorization, and is refused once the intent is paid or being decided.
#[utoipa::path(
    post, path = "/v1/payment_intents/{id}/cancel", tag = "payment-intents",
    params(("id" = String, Path, description = "The intent.")),
    request_body(content = CancelParams, examples(("abandoned" = (value = json!({ "cancellation_reason": "abandoned" }))))),
    responses((status = 200, body = PaymentIntent, description = "The canceled intent."))
)]
async fn cancel_payment_intent(context: &mut RequestContext) -> Reply {
    let path = PathText::of(context);
    let id = path.id(Kind::Charge)?;
    run(context, |form: CancelParams| form.command(id)).await
}
