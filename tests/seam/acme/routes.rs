//! The routes and their bodies.

use serde::{Deserialize, Serialize};
use umavez_domain::{Kind, MerchantFields, Method, Resource, Terms, numeric_id};
use umavez_gateway::{
    Answer, CardSource, Cause, CreatePaymentIntent, Failure, KeySource, KeyUse, PaymentRequest,
    RefundPayment, Route, Target, View,
};
use umavez_http::context::{Reply, RequestContext};
use umavez_http::profile::{Api, Endpoint};
use umavez_http::route;
use umavez_http::wire::{
    self, CardNumber, Centavos, Description, ExpiryMonth, ExpiryYear, SecurityCode,
};
use umavez_idempotency::{Abandoned, KeyFormat, OnFailure, Policy, Replay, Scope};
use utoipa::{IntoParams, OpenApi, ToSchema};

use super::Fault;

#[derive(OpenApi)]
#[openapi(info(title = "Acme", description = "A provider for tests."), components(schemas(Fault)))]
struct Document;

pub fn api() -> Api {
    Api::new(Document::openapi())
        .endpoint(route!(pay), &PAY)
        .route(route!(get_payment), &[])
        .endpoint(route!(refund), &REFUND)
}

const POLICY: Policy = Policy {
    format: KeyFormat::Text { min: 1, max: 100 },
    required: true,
    scope: Scope::Target,
    retention: None,
    replay: Replay::Snapshot,
    on_failure: OnFailure::Free,
    abandoned: Abandoned::AwaitRetry,
};

const fn endpoint(
    name: &'static str,
    key_sources: &'static [KeySource],
    causes: &'static [Cause],
) -> Endpoint {
    let keys = KeyUse::Honoured(POLICY);
    Endpoint {
        route: Route { name, moves_money: true, keys, key_sources, rule: "AC-1", answer },
        causes,
    }
}

static PAY: Endpoint = endpoint("pay", &[KeySource::Path("ticket")], &[]);
static REFUND: Endpoint =
    endpoint("refund", &[KeySource::Header("Acme-Ticket")], &[Cause::RefundExceedsPayment]);

/// Pay by card
#[utoipa::path(
    put, path = "/tickets/{ticket}", params(("ticket" = String, Path)), request_body = Sale,
    responses((status = 200, body = Money))
)]
async fn pay(context: &mut RequestContext) -> Reply {
    context.run(Sale::command).await
}

/// Get a payment
#[utoipa::path(
    get, path = "/payments/{id}", params(("id" = u64, Path), Lookup), responses((status = 200, body = Money))
)]
async fn get_payment(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    let hints = context.query::<Lookup>()?.hints.unwrap_or_default();
    let mut payment = context.show(Kind::PaymentIntent, id, answer).await?;
    payment.headers.push(("Acme-Hints".into(), hints.join(", ")));
    Ok(payment)
}

/// Refund a payment
#[utoipa::path(
    delete, path = "/payments/{id}", params(("id" = u64, Path)), request_body = Return,
    responses((status = 200, body = Money))
)]
async fn refund(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    let payment = Target { kind: Kind::PaymentIntent, id };
    let refund =
        |body: Return| Ok(RefundPayment::new(payment, body.cents.map(|field| field.0.cents())));
    context.run(refund).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Lookup {
    /// They come back in a header.
    hints: Option<Vec<String>>,
}

#[derive(Deserialize, ToSchema)]
struct Sale {
    cents: Centavos,
    source: Source,
    memo: Option<Description>,
}

#[derive(Deserialize, ToSchema)]
struct Source {
    pan: CardNumber,
    cvc: SecurityCode,
    month: ExpiryMonth,
    year: ExpiryYear,
}

#[derive(Deserialize, ToSchema)]
struct Return {
    cents: Option<Centavos>,
}

impl Sale {
    fn command(self) -> Result<CreatePaymentIntent, Failure> {
        let Source { pan, cvc, month, year } = self.source;
        let card = Some(CardSource::Typed(wire::card("source.cvc", pan, cvc, month, year)?));
        let payment = PaymentRequest { terms: Terms::new(Method::CreditCard, self.cents.0), card };
        let merchant = MerchantFields {
            description: self.memo.map(|field| field.0),
            ..MerchantFields::default()
        };
        Ok(CreatePaymentIntent { merchant, payment })
    }
}

/// A payment or a refund.
#[derive(Serialize, ToSchema)]
pub struct Money {
    id: u64,
    cents: i64,
    state: &'static str,
}

impl Money {
    pub fn of(resource: &Resource) -> Option<Self> {
        let (cents, state) = (resource.amount()?.cents(), resource.status()?.as_str());
        Some(Self { id: numeric_id::number(resource.id()), cents, state })
    }
}

fn answer(resource: &Resource, _: View<'_>) -> Answer {
    Answer::json(200, &Money::of(resource))
}
