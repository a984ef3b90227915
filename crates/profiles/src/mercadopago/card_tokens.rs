//! Card tokens: a card that can be charged once.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use umavez_domain::{self as domain, Kind, MerchantChange, MerchantFields, MethodState, Resource};
use umavez_gateway::{
    Attachment, Failure, KeyUse, NewMethodDetails, NewPaymentMethod, Route, SavePaymentMethod,
};
use umavez_http::context::{Reply, RequestContext};
use umavez_http::profile::{Api, Endpoint, answer_with};
use umavez_http::route;
use umavez_http::wire::{self, CardNumber, ExpiryMonth, ExpiryYear, Name, SecurityCode};
use utoipa::ToSchema;

use super::fields::{Details, Timestamp, Unimplemented};
use super::payer::{Identification, IdentificationInput};
use super::{ids, test_cards};

const LIFETIME: TimeDelta = TimeDelta::days(7);

pub fn add_routes(api: Api) -> Api {
    api.endpoint(route!(create_card_token), &CREATE)
        .with_key_in_query("public_key")
        .route(route!(get_card_token), &[])
}

static CREATE: Endpoint = Endpoint {
    route: Route {
        name: "create_card_token",
        moves_money: false,
        keys: KeyUse::Ignored,
        key_sources: &[],
        rule: "MP-8",
        answer: |made, _| answer_with(201, CardToken::of(made)),
    },
    causes: &[],
};

/// Create a card token
///
/// The holder's first name chooses the outcome of its payment, such as `APRO`, `OTHE`, `CONT` or `FUND`.
#[utoipa::path(
    post, path = "/v1/card_tokens", tag = "card-tokens", request_body = CardTokenInput,
    responses((status = 201, body = CardToken, description = "The token."))
)]
async fn create_card_token(context: &mut RequestContext) -> Reply {
    context.run(CardTokenInput::command).await
}

/// Get a card token
///
/// Reading it does not use it.
#[utoipa::path(
    get, path = "/v1/card_tokens/{id}", tag = "card-tokens", params(("id" = String, Path, description = "The token.")),
    responses((status = 200, body = CardToken, description = "The token."))
)]
async fn get_card_token(context: &mut RequestContext) -> Reply {
    let id = context.path_id();
    context.show(Kind::PaymentMethod, id, |token, _| answer_with(200, CardToken::of(token))).await
}

/// A card as the buyer typed it.
#[derive(Deserialize, ToSchema)]
#[schema(examples(json!({
    "card_number": "5031 4332 1540 6351", "expiration_month": 11, "expiration_year": 2099, "security_code": "123",
    "cardholder": { "name": "APRO", "identification": { "type": "CPF", "number": "12345678909" } }
})))]
struct CardTokenInput {
    card_number: CardNumber,
    expiration_month: ExpiryMonth,
    expiration_year: ExpiryYear,
    security_code: SecurityCode,
    cardholder: Option<CardholderInput>,
    #[serde(rename = "card_id")]
    _card_id: Option<Unimplemented>,
}

/// Whose card it is.
#[derive(Deserialize, ToSchema)]
struct CardholderInput {
    name: Name,
    identification: Option<IdentificationInput>,
}

/// Whose card it is.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct Cardholder {
    name: Option<String>,
    identification: Identification,
}

/// What is kept of a card besides its last four digits and its expiry.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CardDetails {
    pub payment_method_id: String,
    pub first_six_digits: String,
    pub cardholder: Cardholder,
    card_number_length: usize,
    security_code_length: usize,
}

impl Details for CardDetails {}

impl CardDetails {
    pub fn of(payment: &domain::Payment) -> Self {
        payment.used_method.as_ref().map(|used| Self::read(&used.details)).unwrap_or_default()
    }

    pub fn holder(&self) -> &str {
        self.cardholder.name.as_deref().unwrap_or_default()
    }
}

impl CardTokenInput {
    fn command(self) -> Result<SavePaymentMethod, Failure> {
        let (month, year) = (self.expiration_month, self.expiration_year);
        let mut card =
            wire::card("security_code", self.card_number, self.security_code, month, year)?;
        let cardholder = self.cardholder.map(|holder| Cardholder {
            name: Some(holder.name.0),
            identification: holder.identification.map(Into::into).unwrap_or_default(),
        });
        let details = CardDetails {
            payment_method_id: test_cards::brand(&card.number).into(),
            first_six_digits: card.number.digits()[..6].into(),
            cardholder: cardholder.unwrap_or_default(),
            card_number_length: card.number.digits().len(),
            security_code_length: card.security_code.len(),
        };
        card.test_outcome = test_cards::outcome(&card.number, details.holder());
        let merchant = MerchantFields { details: details.stored(), ..MerchantFields::default() };
        Ok(SavePaymentMethod {
            method: NewPaymentMethod {
                details: NewMethodDetails::Card(card),
                merchant,
                lifetime: Some(LIFETIME),
            }
            .into(),
            merchant: MerchantChange::default(),
            attachment: Attachment::Keep,
        })
    }
}

/// A card that serves one attempt to pay.
#[derive(Serialize, ToSchema)]
struct CardToken<'a> {
    id: String,
    card_id: Option<&'a str>,
    first_six_digits: String,
    last_four_digits: &'a str,
    expiration_month: u32,
    expiration_year: i32,
    cardholder: Cardholder,
    /// `active` or `used`.
    status: &'a str,
    date_created: Timestamp,
    date_last_updated: Timestamp,
    date_due: Timestamp,
    luhn_validation: bool,
    live_mode: bool,
    require_esc: bool,
    card_number_length: usize,
    security_code_length: usize,
}

impl<'a> CardToken<'a> {
    fn of(resource: &'a Resource) -> Option<Self> {
        let Resource::PaymentMethod(token) = resource else { return None };
        let (card, created_at) = (token.card()?, token.meta.created_at);
        let details = CardDetails::read(&token.meta.merchant.details);
        Some(Self {
            id: ids::token(token.meta.id),
            card_id: None,
            first_six_digits: details.first_six_digits,
            last_four_digits: &card.last4,
            expiration_month: card.expiry.month,
            expiration_year: card.expiry.year,
            cardholder: details.cardholder,
            status: if token.method_state() == MethodState::Spent { "used" } else { "active" },
            date_created: created_at.into(),
            date_last_updated: created_at.into(),
            date_due: (created_at + LIFETIME).into(),
            luhn_validation: true,
            live_mode: false,
            require_esc: false,
            card_number_length: details.card_number_length,
            security_code_length: details.security_code_length,
        })
    }
}
