//! Text, ids and URLs.

use serde_json::{Map, Value};
use umavez_gateway::check_receiver;
use url::Url;
use uuid::Uuid;

use super::{field, text_field};
use crate::input::{ROLE, Role};

const MAX_URL_CHARACTERS: u64 = 2000;

pub fn text_refusal(json: &Value, min: u64, max: u64) -> String {
    if json.is_number() {
        return "must be a string in quotes, not a number, which loses its leading zeros".into();
    }
    format!("must be a string of {min} to {max} characters")
}

text_field!(Text(String), min = 1, max = 1000, {});

text_field!(PixKeyText(String), min = 1, max = 1000, {
    "examples": ["loja@example.com"],
    "description": "A Pix key: a CPF or CNPJ with valid check digits, an e-mail address, a phone number with `+55`, or a UUID.",
});

text_field!(Name(String), min = 1, max = 200, { "pattern": r"\S" }, parse = |name| {
    Some(name.trim()).filter(|name| !name.is_empty()).map(Into::into).ok_or_else(|| "must not be blank".into())
});

text_field!(Description(String), max = 1000, { ROLE: Role::Label });

text_field!(Reference(String), min = 1, max = 200, { "description": "Your own name for the order.", ROLE: Role::Label });

field!(
    Metadata(Map<String, Value>),
    { "type": "object", "additionalProperties": true, "description": "Anything of yours, returned as it was sent.", ROLE: Role::Label },
    |json| json.as_object().cloned().ok_or_else(|| "must be an object".into())
);

field!(Id(Uuid), { "type": "string", "format": "uuid" }, |json| {
    json.as_str().and_then(|id| id.parse().ok()).ok_or_else(|| "must be an id that this API returned, which is a UUID".into())
});

text_field!(
    WebhookUrl(String),
    max = MAX_URL_CHARACTERS,
    {
        "format": "uri", "pattern": "^https?://", ROLE: Role::Label,
        "description": "Where webhooks go. A link-local or cloud metadata address is refused.",
    },
    parse = |url| Ok(check_receiver(url)?.into())
);

text_field!(
    ReturnUrl(String),
    max = MAX_URL_CHARACTERS,
    {
        "format": "uri", "pattern": "^https?://", ROLE: Role::Label,
        "description": "Where the 3DS and card pages send the buyer back to, with the operation's id.",
    },
    parse = |url| {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(Into::into).ok_or_else(|| "must be an http or https URL".into())
    }
);

/// Stands for an API's error codes. Its document lists those that its routes can return.
pub struct ErrorCode;

impl utoipa::ToSchema for ErrorCode {}

impl utoipa::PartialSchema for ErrorCode {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        String::schema()
    }
}
