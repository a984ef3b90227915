//! Who pays.

use serde::{Deserialize, Serialize};
use umavez_domain::brazil::Document;
use utoipa::ToSchema;
use validator::ValidateEmail;

use super::{Name, text_field};
use crate::input::{ROLE, Role};

text_field!(
    DocumentNumber(Document),
    min = 11,
    max = 40,
    { "examples": ["123.456.789-09"], "description": "A CPF or CNPJ with valid check digits, with or without punctuation." },
    parse = |text| Document::parse(text).map_err(|error| error.to_string())
);

text_field!(Email(String), max = 254, { "format": "email", ROLE: Role::Label }, parse = |text| {
    let email = Some(text.trim()).filter(ValidateEmail::validate_email);
    email.map(str::to_lowercase).ok_or_else(|| "must be an e-mail address".into())
});

/// The person or company that pays.
#[derive(Deserialize, ToSchema)]
pub struct CustomerInput {
    name: Name,
    document: DocumentNumber,
    email: Option<Email>,
}

impl From<CustomerInput> for umavez_domain::Buyer {
    fn from(input: CustomerInput) -> Self {
        Self {
            name: input.name.0,
            document: input.document.0,
            email: input.email.map(|email| email.0),
        }
    }
}

/// The person or company that pays, normalised.
#[derive(Serialize, ToSchema)]
pub struct Customer<'a> {
    name: &'a str,
    /// A CPF or CNPJ, without punctuation.
    #[schema(examples("12345678909"))]
    document: &'a str,
    #[schema(required)]
    email: Option<&'a str>,
}

impl<'a> From<&'a umavez_domain::Buyer> for Customer<'a> {
    fn from(customer: &'a umavez_domain::Buyer) -> Self {
        Self {
            name: &customer.name,
            document: customer.document.as_str(),
            email: customer.email.as_deref(),
        }
    }
}
