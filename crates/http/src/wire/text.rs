//! Text, ids and URLs.

use serde_json::{Map, Value};
use umavez_gateway::check_receiver;
use url::Url;
use uuid::Uuid;
use validator::ValidateLength;

use super::field;
use crate::input::{ROLE, Role};

pub fn text(json: &Value, min: u64, max: u64) -> Result<&str, String> {
    if json.is_number() {
        return Err(
            "must be a string in quotes, not a number, which loses its leading zeros".into()
        );
    }
    let fitting = json.as_str().filter(|text| text.validate_length(Some(min), Some(max), None));
    fitting.ok_or_else(|| format!("must be a string of {min} to {max} characters"))
}

field!(Text(String), { "type": "string", "minLength": 1, "maxLength": 1000 }, |json| text(json, 1, 1000).map(Into::into));

field!(
    PixKeyText(String),
    {
        "type": "string", "minLength": 1, "maxLength": 1000, "examples": ["loja@example.com"],
        "description": "A Pix key: a CPF or CNPJ with valid check digits, an e-mail address, a phone number with `+55`, or a UUID.",
    },
    |json| text(json, 1, 1000).map(Into::into)
);

field!(Name(String), { "type": "string", "minLength": 1, "maxLength": 200, "pattern": r"\S" }, |json| {
    Some(text(json, 1, 200)?.trim()).filter(|name| !name.is_empty()).map(Into::into).ok_or_else(|| "must not be blank".into())
});

field!(Description(String), { "type": "string", "maxLength": 1000, ROLE: Role::Label }, |json| text(json, 0, 1000).map(Into::into));

field!(
    Reference(String),
    { "type": "string", "minLength": 1, "maxLength": 200, "description": "Your own name for the order.", ROLE: Role::Label },
    |json| text(json, 1, 200).map(Into::into)
);

field!(
    Metadata(Map<String, Value>),
    { "type": "object", "additionalProperties": true, "description": "Anything of yours, returned as it was sent.", ROLE: Role::Label },
    |json| json.as_object().cloned().ok_or_else(|| "must be an object".into())
);

field!(Id(Uuid), { "type": "string", "format": "uuid" }, |json| {
    json.as_str().and_then(|id| id.parse().ok()).ok_or_else(|| "must be an id that this API returned, which is a UUID".into())
});

field!(
    WebhookUrl(String),
    { "type": "string", "format": "uri", "pattern": "^https?://", "maxLength": 2000, "description": "Where webhooks go. A link-local or cloud metadata address is refused.", ROLE: Role::Label },
    |json| Ok(check_receiver(text(json, 1, 2000)?)?.into())
);

field!(
    ReturnUrl(String),
    {
        "type": "string", "format": "uri", "pattern": "^https?://", "maxLength": 2000,
        "description": "Where the 3DS and card pages send the buyer back to, with the operation's id.",
        ROLE: Role::Label,
    },
    |json| {
        let url = Url::parse(text(json, 1, 2000)?).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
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
