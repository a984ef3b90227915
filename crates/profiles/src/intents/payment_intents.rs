//! Payment intents: one attempt to collect one amount.

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use strum::IntoStaticStr;
use umavez_domain::{Kind, MerchantFields, Method, Resource, Status, Terms};
use umavez_gateway::{
    Answer, CancelPayment, CardSource, Cause, CreatePaymentIntent, Failure, KeySource, KeyUse,
    PaymentRequest, Route, Target, View,
};
use umavez_http::context::{PageQuery, Reply, RequestContext, list_answer, statuses_shown_as};
use umavez_http::input::invalid;
use umavez_http::profile::{Api, Endpoint, answer_with};
use umavez_http::route;
use umavez_http::wire::{
    self, Card, Centavos, Customer, CustomerInput, Decline, Description, Id, Installments,
    Metadata, Reference, ReturnUrl, WebhookUrl,
};
use umavez_idempotency::KeyFormat;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::keys;

pub fn add_routes(api: Api) -> Api {
    api.endpoint(route!(create_payment_intent), &CREATE)
        .route(route!(list_payment_intents), &[])
        .route(route!(get_payment_intent), &[])
        .endpoint(route!(cancel_payment_intent), &CANCEL)
}

static CREATE: Endpoint = Endpoint {
    route: Route {
        name: "create_payment_intent",
        moves_money: true,
        keys: keys(KeyFormat::Text { min: 1, max: 200 }, false),
        key_sources: &[KeySource::STANDARD_HEADER],
        rule: "IN-1",
        answer: |made, view| answer_with(201, PaymentIntent::of(made, view)),
    },
    causes: &[Cause::NotFound, Cause::ThreeDsSessionUsed, Cause::ThreeDsSessionMismatch],
};

/// Create a payment intent
///
/// A declined card is a 201 too, with the status `Failed`.
#[utoipa::path(
    post, path = "/paymentintents", tag = "payment-intents",
    request_body(content = PaymentIntentInput, examples(
        ("pix" = (summary = "By Pix", value = json!({
            "amount": 14990, "paymentMethod": "Pix", "reference": "order-1001",
            "customer": { "name": "Cliente Teste", "document": "123.456.789-09" }
        }))),
        ("card" = (summary = "By card: put in the id of a card token", value = json!({
            "amount": 14990, "paymentMethod": "CreditCard", "cardToken": "00000000-0000-4000-8000-000000000000",
            "customer": { "name": "Cliente Teste", "document": "123.456.789-09" }
        }))),
        ("boleto" = (summary = "By boleto, with data of your own", value = json!({
            "amount": 14990, "paymentMethod": "Boleto", "metadata": { "cart": 17 },
            "customer": { "name": "Cliente Teste", "document": "123.456.789-09" }
        }))),
    )),
    responses((status = 201, body = PaymentIntent, description = "The intent. A replay is this same response, however the intent has changed."))
)]
async fn create_payment_intent(context: &mut RequestContext) -> Reply {
    context.run(PaymentIntentInput::command).await
}

/// List payment intents
///
/// Newest first.
#[utoipa::path(
    get, path = "/paymentintents", tag = "payment-intents", params(PageQuery, IntentFilter),
    responses((status = 200, body = PaymentIntentList, description = "A page of intents."))
)]
async fn list_payment_intents(context: &mut RequestContext) -> Reply {
    let filter: IntentFilter = context.query()?;
    let statuses = statuses_shown_as(filter.status, PaymentIntentStatus::of);
    let page = context.list(&[Kind::PaymentIntent], statuses, filter.reference).await?;
    let data = page
        .items
        .iter()
        .filter_map(|each| PaymentIntent::of(each, context.active.lookup_view()))
        .collect();
    Ok(list_answer(&page, &PaymentIntentList { data, next_cursor: page.next_cursor }))
}

/// Get a payment intent
///
/// Its present state, which a replay of its creation does not show.
#[utoipa::path(
    get, path = "/paymentintents/{id}", tag = "payment-intents", params(("id" = Uuid, Path, description = "The intent.")),
    responses((status = 200, body = PaymentIntent, description = "The intent."))
)]
async fn get_payment_intent(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    context.show(Kind::PaymentIntent, id, intent).await
}

static CANCEL: Endpoint = Endpoint {
    route: Route {
        name: "cancel_payment_intent",
        moves_money: false,
        keys: KeyUse::Ignored,
        key_sources: &[],
        rule: "ALL-1",
        answer: intent,
    },
    causes: &[Cause::InvalidState],
};

/// Cancel a payment intent
///
/// It is refused once the intent has ended.
#[utoipa::path(
    post, path = "/paymentintents/{id}/cancel", tag = "payment-intents",
    params(("id" = Uuid, Path, description = "The intent.")),
    responses((status = 200, body = PaymentIntent, description = "The canceled intent."))
)]
async fn cancel_payment_intent(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    context.run_without_body(CancelPayment(Target { kind: Kind::PaymentIntent, id })).await
}

fn intent(resource: &Resource, view: View<'_>) -> Answer {
    answer_with(200, PaymentIntent::of(resource, view))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct IntentFilter {
    /// Only those with this status.
    status: Option<PaymentIntentStatus>,
    /// Only those with this reference.
    #[param(inline)]
    reference: Option<Reference>,
}

/// A new payment intent.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PaymentIntentInput {
    amount: Centavos,
    payment_method: PaymentMethod,
    customer: CustomerInput,
    /// Required for `CreditCard` and `DebitCard`.
    card_token: Option<Id>,
    installments: Option<Installments>,
    /// A session for this card token and amount. Each serves one attempt (IN-11).
    three_ds_session_id: Option<Id>,
    reference: Option<Reference>,
    description: Option<Description>,
    metadata: Option<Metadata>,
    webhook_url: Option<WebhookUrl>,
    return_url: Option<ReturnUrl>,
}

impl PaymentIntentInput {
    fn command(self) -> Result<CreatePaymentIntent, Failure> {
        let method = match self.payment_method {
            PaymentMethod::CreditCard => Method::CreditCard,
            PaymentMethod::DebitCard => Method::DebitCard,
            PaymentMethod::Pix => Method::Pix,
            PaymentMethod::Boleto => Method::Boleto,
        };
        let card = match (method.uses_card(), self.card_token) {
            (true, Some(Id(id))) => Some(CardSource::Token {
                id,
                three_ds_session_id: self.three_ds_session_id.map(|id| id.0),
            }),
            (true, None) => return Err(invalid("cardToken", "is required for this paymentMethod")),
            (false, _) => None,
        };
        let terms = Terms {
            installments: wire::installments("", self.installments, method)?,
            return_url: self.return_url.map(|field| field.0),
            ..Terms::new(method, self.amount.0)
        };
        let merchant = MerchantFields {
            reference: self.reference.map(|field| field.0),
            description: self.description.map(|field| field.0),
            customer: Some(self.customer.into()),
            webhook_url: self.webhook_url.map(|field| field.0),
            metadata: self.metadata.map(|field| field.0),
            ..MerchantFields::default()
        };
        Ok(CreatePaymentIntent { merchant, payment: PaymentRequest { terms, card } })
    }
}

/// How the customer pays.
#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
enum PaymentMethod {
    CreditCard,
    DebitCard,
    Pix,
    Boleto,
}

/// An unpaid Pix or boleto is `Processing`, and an expired one is `Canceled`.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, IntoStaticStr)]
pub enum PaymentIntentStatus {
    Processing,
    RequiresAction,
    Succeeded,
    Failed,
    Canceled,
}

impl PaymentIntentStatus {
    pub fn of(status: Status) -> Self {
        match status {
            Status::Pending | Status::Processing | Status::Authorized | Status::PartiallyPaid => {
                Self::Processing
            }
            Status::RequiresAction => Self::RequiresAction,
            Status::Paid | Status::Refunded => Self::Succeeded,
            Status::Failed => Self::Failed,
            Status::Expired | Status::Canceled => Self::Canceled,
        }
    }
}

/// One attempt to collect one amount. Amounts are in centavos.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PaymentIntent<'a> {
    id: Uuid,
    status: PaymentIntentStatus,
    amount: i64,
    /// What the gateway keeps of `amount`.
    fee: i64,
    /// It moves when a refund settles.
    refunded_amount: i64,
    payment_method: PaymentMethod,
    installments: u8,
    #[schema(required)]
    reference: Option<&'a str>,
    #[schema(required)]
    description: Option<&'a str>,
    customer: Customer<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Metadata, required = false)]
    metadata: Option<&'a Map<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    card: Option<Card<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    decline: Option<Decline<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pix: Option<Pix<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    boleto: Option<Boleto<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    next_action: Option<NextAction>,
    created_at: DateTime<Utc>,
    updated_at: DateTime<Utc>,
}

/// A page of payment intents, newest first.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PaymentIntentList<'a> {
    data: Vec<PaymentIntent<'a>>,
    /// Null on the last page.
    #[schema(required)]
    next_cursor: Option<Uuid>,
}

/// What the payer needs to pay by Pix.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Pix<'a> {
    /// The BR Code.
    copy_paste: &'a str,
    expires_at: DateTime<Utc>,
}

/// What the payer needs to pay by boleto.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Boleto<'a> {
    /// The 47 digits that a payer types.
    line: &'a str,
    /// The 44 digits of the barcode.
    barcode: &'a str,
    /// A day in São Paulo.
    due_date: NaiveDate,
}

/// The 3DS challenge to send the buyer to.
#[derive(Serialize, ToSchema)]
struct NextAction {
    url: String,
}

impl<'a> PaymentIntent<'a> {
    pub fn of(resource: &'a Resource, view: View<'_>) -> Option<Self> {
        let Resource::PaymentIntent(intent) = resource else { return None };
        let intent = &intent.payment;
        let (merchant, url) = (&intent.meta.merchant, || view.payer_url(intent));
        Some(Self {
            id: intent.meta.id,
            status: PaymentIntentStatus::of(intent.status()),
            amount: intent.price.amount.cents(),
            fee: intent.price.fee_cents,
            refunded_amount: intent.refunded_cents(),
            payment_method: match intent.method() {
                Method::CreditCard | Method::HostedForm => PaymentMethod::CreditCard,
                Method::DebitCard => PaymentMethod::DebitCard,
                Method::Pix => PaymentMethod::Pix,
                Method::Boleto => PaymentMethod::Boleto,
            },
            installments: intent.installments(),
            reference: merchant.reference.as_deref(),
            description: merchant.description.as_deref(),
            customer: merchant.customer.as_ref()?.into(),
            metadata: merchant.metadata.as_ref(),
            card: intent.card().map(Into::into),
            decline: intent.decline().map(Into::into),
            pix: intent
                .pix_code()
                .map(|code| Pix { copy_paste: code.br_code.as_str(), expires_at: code.expires_at }),
            boleto: intent.boleto().map(|boleto| Boleto {
                line: &boleto.line,
                barcode: &boleto.barcode,
                due_date: boleto.due_date,
            }),
            next_action: (intent.status() == Status::RequiresAction)
                .then(|| NextAction { url: url() }),
            created_at: intent.meta.created_at,
            updated_at: intent.updated_at(),
        })
    }
}
