//! Who pays.

use serde::{Deserialize, Serialize};
use umavez_domain::brazil::Document;
use utoipa::ToSchema;
use validator::ValidateEmail;

use super::{Name, field, text};
use crate::input::{ROLE, Role};

field!(
    DocumentNumber(Document),
    {
        "type": "string", "minLength": 11, "maxLength": 40, "examples": ["123.456.789-09"],
        "description": "A CPF or CNPJ with valid check digits, with or without punctuation.",
    },
    |json| Document::parse(text(json, 0, 40)?).map_err(|error| error.to_string())
);

field!(Email(String), { "type": "string", "format": "email", "maxLength": 254, ROLE: Role::Label }, |json| {
    let email = Some(text(json, 0, 254)?.trim()).filter(ValidateEmail::validate_email);
    email.map(str::to_lowercase).ok_or_else(|| "must be an e-mail address".into())
});

/// The person or company that pays.
#[derive(Deserialize, ToSchema)]
pub struct CustomerInput {
    name: Name,
    document: DocumentNumber,
    email: Option<Email>,
}

impl From<CustomerInput> for umavez_domain::Customer {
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

impl<'a> From<&'a umavez_domain::Customer> for Customer<'a> {
    fn from(customer: &'a umavez_domain::Customer) -> Self {
        Self {
            name: &customer.name,
            document: customer.document.as_str(),
            email: customer.email.as_deref(),
        }
    }
}
