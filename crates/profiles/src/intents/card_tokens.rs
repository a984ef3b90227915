//! Card tokens, and the 3DS sessions opened on them.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use umavez_domain::{Kind, Resource};
use umavez_gateway::{Answer, Cause, KeySource, KeyUse, OpenThreeDsSession, Route, TokenizeCard};
use umavez_http::context::{PageQuery, Reply, RequestContext, list_answer};
use umavez_http::profile::{Api, Endpoint, answer_with, key_field};
use umavez_http::route;
use umavez_http::wire::{
    self, CardBrand, CardNumber, Centavos, ExpiryMonth, ExpiryYear, Id, Name, SecurityCode,
};
use umavez_idempotency::KeyFormat;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{KEY_FIELD, keys};

pub fn add_routes(api: Api) -> Api {
    api.endpoint(route!(create_card_token), &CREATE)
        .route(route!(list_card_tokens), &[])
        .route(route!(get_card_token), &[])
        .endpoint(route!(create_three_ds_session), &CREATE_SESSION)
}

const KEY_FORMAT: KeyFormat = KeyFormat::Text { min: 8, max: 255 };
key_field!(CardTokenKey, KEY_FORMAT);

static CREATE: Endpoint = Endpoint {
    route: Route {
        name: "create_card_token",
        moves_money: false,
        keys: keys(KEY_FORMAT, true),
        key_sources: &[KeySource::STANDARD_HEADER, KeySource::Field(KEY_FIELD)],
        rule: "IN-8",
        answer: |made, _| answer_with(201, CardToken::of(made)),
    },
    causes: &[],
};

/// Tokenize a card
///
/// The token keeps the brand, the last four digits and the expiry, never the number or the code.
#[utoipa::path(
    post, path = "/card-tokens", tag = "card-tokens", request_body = CardTokenInput,
    responses((status = 201, body = CardToken, description = "The token."))
)]
async fn create_card_token(context: &mut RequestContext) -> Reply {
    let tokenize = |body: CardTokenInput| {
        wire::card("cvv", body.number, body.cvv, body.exp_month, body.exp_year).map(TokenizeCard)
    };
    context.run(tokenize).await
}

/// List card tokens
///
/// Newest first.
#[utoipa::path(
    get, path = "/card-tokens", tag = "card-tokens", params(PageQuery),
    responses((status = 200, body = CardTokenList, description = "A page of tokens."))
)]
async fn list_card_tokens(context: &mut RequestContext) -> Reply {
    let page = context.list(&[Kind::CardToken], None, None).await?;
    let data = page.items.iter().filter_map(CardToken::of).collect();
    Ok(list_answer(&page, &CardTokenList { data, next_cursor: page.next_cursor }))
}

/// Get a card token
///
/// What was kept of the card.
#[utoipa::path(
    get, path = "/card-tokens/{id}", tag = "card-tokens", params(("id" = Uuid, Path, description = "The token.")),
    responses((status = 200, body = CardToken, description = "The token."))
)]
async fn get_card_token(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    context.show(Kind::CardToken, id, |token, _| answer_with(200, CardToken::of(token))).await
}

static CREATE_SESSION: Endpoint = Endpoint {
    route: Route {
        name: "create_three_ds_session",
        moves_money: false,
        keys: KeyUse::Ignored,
        key_sources: &[],
        rule: "IN-11",
        answer: |made, _| Answer::json(201, &ThreeDsSession { id: made.id() }),
    },
    causes: &[Cause::NotFound],
};

/// Open a 3DS session
///
/// It serves one payment intent with this card token and amount.
#[utoipa::path(
    post, path = "/three-ds-sessions", tag = "card-tokens", request_body = ThreeDsSessionInput,
    responses((status = 201, body = ThreeDsSession, description = "The session."))
)]
async fn create_three_ds_session(context: &mut RequestContext) -> Reply {
    let open = |body: ThreeDsSessionInput| {
        Ok(OpenThreeDsSession { card_token_id: body.card_token.0, amount: body.amount.0 })
    };
    context.run(open).await
}

/// A card as the buyer typed it.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "number": "4242 4242 4242 4242", "holderName": "CLIENTE TESTE", "expMonth": 12, "expYear": 2099, "cvv": "123",
    "idempotencyKey": "card-of-order-1001"
})))]
struct CardTokenInput {
    number: CardNumber,
    #[serde(rename = "holderName")]
    _holder_name: Name,
    exp_month: ExpiryMonth,
    exp_year: ExpiryYear,
    cvv: SecurityCode,
    #[serde(rename = "idempotencyKey")]
    _key: Option<CardTokenKey>,
}

/// A card that payment intents can use, any number of times.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CardToken<'a> {
    id: Uuid,
    brand: CardBrand,
    last4: &'a str,
    exp_month: u32,
    exp_year: i32,
    created_at: DateTime<Utc>,
}

impl<'a> CardToken<'a> {
    fn of(resource: &'a Resource) -> Option<Self> {
        let Resource::CardToken(token) = resource else { return None };
        Some(Self {
            id: token.meta.id,
            brand: token.card.brand.into(),
            last4: &token.card.last4,
            exp_month: token.card.expiry.month,
            exp_year: token.card.expiry.year,
            created_at: token.meta.created_at,
        })
    }
}

/// A page of card tokens, newest first.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CardTokenList<'a> {
    data: Vec<CardToken<'a>>,
    /// Null on the last page.
    #[schema(required)]
    next_cursor: Option<Uuid>,
}

/// The payment that the session is for.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({ "cardToken": "00000000-0000-4000-8000-000000000000", "amount": 14990 })))]
struct ThreeDsSessionInput {
    /// The `id` of one of your card tokens.
    card_token: Id,
    amount: Centavos,
}

/// A single-use 3DS session.
#[derive(Serialize, ToSchema)]
struct ThreeDsSession {
    /// Send it as `threeDsSessionId`.
    id: Uuid,
}
