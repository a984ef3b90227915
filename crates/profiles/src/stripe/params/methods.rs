//! The forms that make, attach and detach a payment method.

use serde::{Deserialize, Serialize};
use umavez_domain::brazil::Document;
use umavez_domain::{Kind, MerchantChange, Method};
use umavez_gateway::{Attachment, Command, MethodSource, SavePaymentMethod};
use umavez_http::input::missing;
use umavez_http::wire::{
    CardNumber, ExpiryMonth, ExpiryYear, SecurityCode, field, text_field, unquoted,
};
use utoipa::ToSchema;

use super::fields::{Address, Clearable, Line, Metadata, choice};
use super::{OTHER_METHODS, Parsed, Vault, has_word};
use crate::stripe::expand::Shape;

choice!(Redisplay, ["always", "limited", "unspecified"]);

field!(
    MethodType(Option<Method>),
    { "type": "string", "examples": ["card"], "description": "`card`, `pix` or `boleto`. Stripe's other kinds may be listed, but cannot pay." },
    |json| match json.as_str().unwrap_or_default() {
        "card" => Ok(Some(Method::CreditCard)),
        "pix" => Ok(Some(Method::Pix)),
        "boleto" => Ok(Some(Method::Boleto)),
        other if has_word(OTHER_METHODS, other) => Ok(None),
        _ => Err("must be a kind of payment method, such as card, pix or boleto".into()),
    }
);

// A form cannot tell a number from text, so `03` is read as 3.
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
    pub r#type: MethodType,
    pub allow_redisplay: Option<Redisplay>,
    pub billing_details: Option<BillingDetails>,
    pub boleto: Option<BoletoParams>,
    pub card: Option<CardParams>,
    /// It is ignored inside `payment_method_data`.
    expand: Option<Vec<String>>,
    pub metadata: Option<Metadata>,
}

/// A card's number and expiry, or a test `token` such as `tok_visa`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CardParams {
    pub cvc: Option<SecurityCode>,
    pub exp_month: Option<Month>,
    pub exp_year: Option<Year>,
    pub number: Option<CardNumber>,
    pub token: Option<Line>,
}

/// Who pays a boleto.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BoletoParams {
    pub tax_id: TaxId,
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
    let save = SavePaymentMethod { method, merchant: MerchantChange::default(), attachment };
    Ok(Command::from(save).expanding(Shape::Method.check(expand)?))
}
