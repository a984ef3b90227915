//! Turns a payment method that was typed in, named as a test card or stored into the core's.

use chrono::{DateTime, Datelike, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use umavez_domain::{Card, Expiry, Fields, Kind, MerchantFields, Method, Payment, brazil};
use umavez_gateway::{ActiveRequest, Failure, MethodSource, NewMethodDetails, NewPaymentMethod};
use umavez_http::input::{invalid, missing};
use umavez_idempotency::Fingerprint;
use uuid::Uuid;

use super::fields::{Change, Line};
use super::methods::{BillingDetails, CardParams, MethodParams};
use crate::stripe::errors::unimplemented;
use crate::stripe::ids;
use crate::stripe::test_cards::{self, Behaviour, TestCard};

const MAX_YEARS_AHEAD: i32 = 50;

/// What is stored with a method only to be shown. Each attempt keeps a copy.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MethodDetails {
    pub allow_redisplay: Option<String>,
    pub behaviour: Behaviour,
    pub billing_details: BillingDetails,
    pub brand: String,
    pub country: String,
    pub created: i64,
    pub fingerprint: String,
    pub funding: String,
    pub tax_id: String,
    pub was_code_given: bool,
}

impl MethodDetails {
    pub fn read(details: &Fields) -> Self {
        Self::deserialize(details).unwrap_or_default()
    }

    pub fn of_attempt(attempt: &Payment) -> Self {
        attempt.used_method.as_ref().map(|used| Self::read(&used.details)).unwrap_or_default()
    }
}

/// What it takes to describe a new method for one account.
pub struct Vault {
    now: DateTime<Utc>,
    account_id: Uuid,
}

impl Vault {
    pub fn of(request: &ActiveRequest) -> Self {
        Self { now: request.now(), account_id: request.account_id() }
    }

    /// A stored method, or a new one each time that a test card is named.
    pub fn named(&self, id: &str, param: Option<&str>) -> Result<MethodSource, Failure> {
        match id.strip_prefix("pm_card_").and_then(TestCard::named) {
            Some(card) => {
                let kind = NewMethodDetails::Card(self.test_card(card));
                self.store(kind, MethodDetails::default(), MerchantFields::default())
            }
            None => ids::parse(Kind::PaymentMethod, id, param).map(MethodSource::Stored),
        }
    }

    /// `path` is where the form has these parameters, with its final dot.
    pub fn typed(&self, path: &str, params: MethodParams) -> Result<MethodSource, Failure> {
        let absent = |name: &str| missing(&format!("{path}{name}"));
        let mut details = MethodDetails {
            allow_redisplay: params.allow_redisplay.map(|choice| choice.0),
            billing_details: params.billing_details.unwrap_or_default(),
            ..MethodDetails::default()
        };
        let kind = match params.r#type.0 {
            None => {
                return Err(unimplemented(&format!("{path}type"), "this kind of payment method"));
            }
            Some(Method::Pix) => NewMethodDetails::Pix,
            Some(Method::Boleto) => {
                details.tax_id = params.boleto.ok_or_else(|| absent("boleto"))?.tax_id.0;
                NewMethodDetails::Boleto
            }
            Some(_) => {
                NewMethodDetails::Card(self.card(path, params.card.ok_or_else(|| absent("card"))?)?)
            }
        };
        self.store(kind, details, Change::of(params.metadata).into_fields()?)
    }

    fn card(&self, path: &str, params: CardParams) -> Result<Card, Failure> {
        let refuse = |name: &str, problem: &str| invalid(&format!("{path}card.{name}"), problem);
        let absent = |name: &str| missing(&format!("{path}card.{name}"));
        if let Some(Line(token)) = params.token {
            let card = token.strip_prefix("tok_").and_then(TestCard::named);
            let card =
                card.ok_or_else(|| refuse("token", "must be a test token, such as tok_visa"))?;
            return Ok(self.test_card(card));
        }
        let number = params.number.ok_or_else(|| absent("number"))?.0;
        let expiry = Expiry::new(
            params.exp_month.ok_or_else(|| absent("exp_month"))?.0,
            params.exp_year.ok_or_else(|| absent("exp_year"))?.0,
        );
        let year = self.now.year();
        if !(year..=year + MAX_YEARS_AHEAD).contains(&expiry.year) {
            return Err(refuse("exp_year", "must be this year or one of the next 50"));
        }
        if params.cvc.as_ref().is_some_and(|code| !number.brand().accepts_security_code(&code.0)) {
            return Err(refuse("cvc", "must be 3 digits, or 4 for Amex"));
        }
        let security_code = params.cvc.map(|code| code.0).unwrap_or_default();
        Ok(Card { number, security_code, expiry, test_outcome: None })
    }

    /// It expires in a year, as Stripe's do.
    fn test_card(&self, card: TestCard) -> Card {
        let number = brazil::CardNumber::parse(card.number).expect("a valid test card");
        let expiry = Expiry::new(self.now.month(), self.now.year() + 1);
        Card { number, security_code: "123".into(), expiry, test_outcome: None }
    }

    /// It must outlast the API key, so it can depend on no secret, and a digest of a whole number could
    /// be reversed by trying them all. It therefore covers only the digits that a receipt may show,
    /// unless the number is a published test card's.
    fn fingerprint(&self, number: &brazil::CardNumber) -> String {
        let digits = number.digits();
        let card = match TestCard::numbered(digits) {
            Some(_) => json!(digits),
            None => json!([digits[..6], digits.len(), number.last4()]),
        };
        hex::encode(&Fingerprint::of(self.account_id.as_bytes(), &card).as_bytes()[..8])
    }

    fn store(
        &self,
        mut kind: NewMethodDetails,
        mut details: MethodDetails,
        mut merchant: MerchantFields,
    ) -> Result<MethodSource, Failure> {
        if let NewMethodDetails::Card(card) = &mut kind {
            let digits = card.number.digits();
            let known = TestCard::numbered(digits);
            details.behaviour = known.map(|card| card.behaviour).unwrap_or_default();
            if details.behaviour == Behaviour::Refused {
                return Err(unimplemented(
                    "",
                    "disputes or refunds that change later, which this card tests",
                ));
            }
            details.brand = test_cards::brand(digits).into();
            details.country = known.map_or("US", |card| card.country).into();
            details.funding = known.map_or("credit", |card| card.funding).into();
            details.fingerprint = self.fingerprint(&card.number);
            details.was_code_given = !card.security_code.is_empty();
            card.test_outcome = Some(details.behaviour.outcome());
        }
        details.created = self.now.timestamp();
        if let Value::Object(fields) = json!(details) {
            merchant.details = fields;
        }
        Ok(NewPaymentMethod { details: kind, merchant, lifetime: None }.into())
    }
}
