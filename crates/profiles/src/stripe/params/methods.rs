//! Payment methods: typed in, named as a test card, or stored.

use chrono::{DateTime, Datelike, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use umavez_domain::brazil::{self, Document};
use umavez_domain::{Card, Expiry, Fields, Kind, Method, Order, OrderChange, Payment};
use umavez_gateway::{
    ActiveRequest, Attachment, Command, Failure, MethodSource, NewMeans, NewPaymentMethod,
};
use umavez_http::input::{invalid, missing};
use umavez_http::wire::{
    CardNumber, ExpiryMonth, ExpiryYear, SecurityCode, field, text_field, unquoted,
};
use umavez_idempotency::Fingerprint;
use utoipa::ToSchema;

use super::fields::{Address, Change, Clearable, Line, Metadata, choice};
use super::{OTHER_METHODS, Parsed, lists};
use crate::stripe::errors::unimplemented;
use crate::stripe::expand::Shape;
use crate::stripe::ids;
use crate::stripe::test_cards::{self, Behaviour, TestCard};

const MAX_YEARS_AHEAD: i32 = 50;

choice!(Redisplay, ["always", "limited", "unspecified"]);

field!(
    MethodType(Option<Method>),
    { "type": "string", "examples": ["card"], "description": "`card`, `pix` or `boleto`. Stripe's other kinds may be listed, but cannot pay." },
    |json| match json.as_str().unwrap_or_default() {
        "card" => Ok(Some(Method::CreditCard)),
        "pix" => Ok(Some(Method::Pix)),
        "boleto" => Ok(Some(Method::Boleto)),
        other if lists(OTHER_METHODS, other) => Ok(None),
        _ => Err("must be a kind of payment method, such as card, pix or boleto".into()),
    }
);

// A form has no quotes, so `03` is a number as much as `3` is.
field!(Month(u32), { "type": "integer", "minimum": 1, "maximum": 12 }, |json| {
    ExpiryMonth::deserialize(unquoted(json)).map(|month| month.0).map_err(|error| error.to_string())
});

field!(Year(i32), { "type": "integer", "minimum": 0, "maximum": 2199, "description": "In full, or its last two digits." }, |json| {
    ExpiryYear::deserialize(unquoted(json)).map(|year| year.0).map_err(|error| error.to_string())
});

text_field!(
    TaxId(String),
    min = 11,
    max = 40,
    { "examples": ["000.000.000-00"], "description": "A CPF or CNPJ, or zeros." },
    parse = |text| {
        let is_test_value = text.chars().all(|letter| "0.-/".contains(letter));
        Document::parse(text).err().filter(|_| !is_test_value).map_or(Ok(text.into()), |error| Err(error.to_string()))
    }
);

/// A new payment method.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MethodParams {
    r#type: MethodType,
    allow_redisplay: Option<Redisplay>,
    billing_details: Option<BillingDetails>,
    boleto: Option<BoletoParams>,
    card: Option<CardParams>,
    /// It is ignored inside `payment_method_data`.
    expand: Option<Vec<String>>,
    metadata: Option<Metadata>,
}

/// A card's number and expiry, or a test `token` such as `tok_visa`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CardParams {
    cvc: Option<SecurityCode>,
    exp_month: Option<Month>,
    exp_year: Option<Year>,
    number: Option<CardNumber>,
    token: Option<Line>,
}

/// Who pays a boleto.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct BoletoParams {
    tax_id: TaxId,
}

/// Whose payment method it is.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BillingDetails {
    #[serde(deserialize_with = "address_or_blank")]
    #[schema(required = false)]
    pub address: Address,
    email: Option<Line>,
    name: Option<Line>,
    phone: Option<Line>,
    tax_id: Option<Line>,
}

fn address_or_blank<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<Address, D::Error> {
    Ok(Clearable::deserialize(deserializer)?.0.unwrap_or_default())
}

/// The customer who is to keep a payment method.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AttachParams {
    customer: Line,
    expand: Option<Vec<String>>,
}

/// It takes only `expand`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DetachParams {
    expand: Option<Vec<String>>,
}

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
    /// A card's fingerprint is keyed by it, so that no list of numbers can be tried against one.
    secret: Vec<u8>,
}

impl Vault {
    pub fn of(request: &ActiveRequest) -> Self {
        Self { now: request.now(), secret: request.secret().to_vec() }
    }

    /// A stored method, or a new one each time that a test card is named.
    pub fn named(&self, id: &str, param: Option<&str>) -> Result<MethodSource, Failure> {
        match id.strip_prefix("pm_card_").and_then(TestCard::named) {
            Some(card) => {
                let means = NewMeans::Card(self.test_card(card));
                self.store(means, MethodDetails::default(), Order::default())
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
        let means = match params.r#type.0 {
            None => {
                return Err(unimplemented(&format!("{path}type"), "this kind of payment method"));
            }
            Some(Method::Pix) => NewMeans::Pix,
            Some(Method::Boleto) => {
                details.tax_id = params.boleto.ok_or_else(|| absent("boleto"))?.tax_id.0;
                NewMeans::Boleto
            }
            Some(_) => NewMeans::Card(self.card(path, params.card.ok_or_else(|| absent("card"))?)?),
        };
        self.store(means, details, Change::of(params.metadata).into_order()?)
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

    fn store(
        &self,
        mut means: NewMeans,
        mut details: MethodDetails,
        mut order: Order,
    ) -> Result<MethodSource, Failure> {
        if let NewMeans::Card(card) = &mut means {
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
            let fingerprint = Fingerprint::of(&self.secret, &json!({ "card": digits }));
            details.fingerprint = hex::encode(&fingerprint.as_bytes()[..8]);
            details.was_code_given = !card.security_code.is_empty();
            card.test_outcome = Some(details.behaviour.outcome());
        }
        details.created = self.now.timestamp();
        if let Value::Object(fields) = json!(details) {
            order.details = fields;
        }
        Ok(NewPaymentMethod { means, order, lifetime: None }.into())
    }
}

impl MethodParams {
    pub fn command(mut self, vault: &Vault) -> Parsed {
        let expand = self.expand.take();
        save(vault.typed("", self)?, Attachment::Keep, expand)
    }
}

impl AttachParams {
    pub fn command(self, method: MethodSource) -> Parsed {
        let customer = self.customer.id(Kind::Customer, "customer")?;
        let customer = customer.ok_or_else(|| missing("customer"))?;
        save(method, Attachment::Attach(customer), self.expand)
    }
}

impl DetachParams {
    pub fn command(self, method: MethodSource) -> Parsed {
        save(method, Attachment::Detach, self.expand)
    }
}

fn save(method: MethodSource, attachment: Attachment, expand: Option<Vec<String>>) -> Parsed {
    let command = Command::SavePaymentMethod { method, order: OrderChange::default(), attachment };
    Ok((command, Shape::Method.check(expand)?))
}
