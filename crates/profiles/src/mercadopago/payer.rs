//! Who pays, in both APIs.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use umavez_domain::brazil::Document;
use umavez_domain::{Buyer, Method};
use umavez_gateway::Failure;
use umavez_http::input::{ROLE, Role, invalid};
use umavez_http::wire::text_field;
use utoipa::ToSchema;
use validator::ValidateEmail;

use super::errors::{not_implemented, required};
use super::fields::{Digits, Echoed, Label, Unimplemented};

text_field!(Email(String), max = 254, { "format": "email", ROLE: Role::Label }, parse = |text| {
    let email = Some(text.trim()).filter(ValidateEmail::validate_email);
    email.map(Into::into).ok_or_else(|| "must be an e-mail address".into())
});

/// The buyer. A boleto needs both names, the identification and the address.
#[derive(Default, Deserialize, ToSchema)]
pub struct PayerInput {
    /// Required, except in an order that is paid by card.
    email: Option<Email>,
    first_name: Option<Label>,
    last_name: Option<Label>,
    identification: Option<IdentificationInput>,
    phone: Option<Echoed>,
    /// A boleto needs `zip_code`, `street_name`, `street_number`, `neighborhood`, `city`, and
    /// `federal_unit` in a payment or `state` in an order.
    address: Option<Echoed>,
    entity_type: Option<Label>,
    /// `customer` is refused, since Umavez has no saved customers.
    r#type: Option<Label>,
    id: Option<Digits>,
    #[serde(rename = "customer_id")]
    _customer_id: Option<Unimplemented>,
}

/// A person's or a company's document.
#[derive(Deserialize, ToSchema)]
pub struct IdentificationInput {
    /// `CPF` or `CNPJ`.
    r#type: Option<Label>,
    number: Option<Label>,
}

/// The buyer, as the request gave them.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Payer {
    pub id: Option<String>,
    pub r#type: Option<String>,
    pub email: Option<String>,
    pub first_name: Option<String>,
    pub last_name: Option<String>,
    pub entity_type: Option<String>,
    pub operator_id: Option<String>,
    pub identification: Identification,
    #[schema(value_type = Object)]
    pub phone: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    pub address: Option<Map<String, Value>>,
}

/// A document, as the request gave it.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct Identification {
    r#type: Option<String>,
    number: Option<String>,
}

impl From<IdentificationInput> for Identification {
    fn from(input: IdentificationInput) -> Self {
        Self { r#type: filled(input.r#type), number: filled(input.number) }
    }
}

impl PayerInput {
    pub fn payer(self, method: Method) -> Result<Payer, Failure> {
        let mut phone = Map::from_iter(
            ["area_code", "number", "extension"].map(|name| (name.into(), Value::Null)),
        );
        phone.extend(self.phone.into_iter().flat_map(|phone| phone.0));
        let payer = Payer {
            id: self.id.map(|id| id.0),
            r#type: filled(self.r#type),
            email: self.email.map(|email| email.0),
            first_name: filled(self.first_name),
            last_name: filled(self.last_name),
            entity_type: filled(self.entity_type),
            operator_id: None,
            identification: self.identification.map(Into::into).unwrap_or_default(),
            phone,
            address: self.address.map(|address| address.0),
        };
        if payer.r#type.as_deref() == Some("customer") {
            return Err(not_implemented("payer.type", "saved customers"));
        }
        if payer.email.is_none() && !method.uses_card() {
            return Err(required("payer.email", "for a Pix or boleto"));
        }
        let for_boleto = [
            ("payer.first_name", &payer.first_name),
            ("payer.last_name", &payer.last_name),
            ("payer.identification.type", &payer.identification.r#type),
            ("payer.identification.number", &payer.identification.number),
        ];
        match for_boleto.iter().find(|(_, value)| method == Method::Boleto && value.is_none()) {
            Some((path, _)) => Err(required(path, "for a boleto")),
            None => Ok(payer),
        }
    }
}

impl Payer {
    pub fn check_document(&self) -> Result<(), Failure> {
        let document = self.identification.number.as_deref().map(Document::parse).transpose();
        document.map(drop).map_err(|error| invalid("payer.identification.number", error))
    }

    /// Refuses a boleto whose address lacks a part. The two APIs differ in their name for the state.
    pub fn address_refusal(&self, method: Method, state: &str) -> Option<Failure> {
        let is_given =
            |name: &str| match self.address.as_ref().and_then(|address| address.get(name)) {
                Some(Value::String(text)) => !text.trim().is_empty(),
                other => other.is_some_and(Value::is_number),
            };
        let parts = ["zip_code", "street_name", "street_number", "neighborhood", "city", state];
        let absent = parts.into_iter().find(|name| method == Method::Boleto && !is_given(name))?;
        let when = format!("for a boleto, whose address needs {}", parts.join(", "));
        Some(required(&format!("payer.address.{absent}"), &when))
    }

    /// The core knows a buyer by a document, which this provider does not require.
    pub fn buyer(&self) -> Option<Buyer> {
        let document = Document::parse(self.identification.number.as_ref()?).ok()?;
        let names =
            Vec::from_iter([&self.first_name, &self.last_name].into_iter().flatten().cloned());
        let name = if names.is_empty() { self.email.clone()? } else { names.join(" ") };
        Some(Buyer { name, document, email: self.email.clone() })
    }
}

/// A form that was left blank sends an empty string.
fn filled(label: Option<Label>) -> Option<String> {
    label.map(|label| label.0).filter(|text| !text.trim().is_empty())
}
