//! Finding a request's idempotency key, in its header or its body.

use axum::http::{HeaderMap, HeaderValue};
use serde_json::Value;
use umavez_gateway::{Cause, Failure};
use umavez_idempotency::{Key, Policy};

use crate::profile::{Endpoint, HttpProfile, KEY_HEADER};

/// Python's and Node's clients write a header in Latin-1, and most others in UTF-8. Each byte is one
/// character in Latin-1, so different keys stay different.
pub fn header_text(value: &HeaderValue) -> String {
    let latin1 = |_| value.as_bytes().iter().copied().map(char::from).collect();
    str::from_utf8(value.as_bytes()).map_or_else(latin1, str::to_owned)
}

pub struct Keys<'a> {
    pub dialect: &'a HttpProfile,
    pub endpoint: &'a Endpoint,
    pub policy: Policy,
}

impl Keys<'_> {
    pub fn in_header(&self, headers: &HeaderMap) -> Result<Option<Key>, Failure> {
        let values = headers.get_all(KEY_HEADER).iter().filter(|_| self.endpoint.key_in_header);
        let mut keys = values.map(|value| self.parse(KEY_HEADER, &header_text(value)));
        let first = keys.next().transpose()?.flatten();
        for other in keys {
            if other? != first {
                return Err(Cause::KeyInvalid
                    .because(format!("the request has two different {KEY_HEADER} headers")));
            }
        }
        Ok(first)
    }

    /// The one key, from the header's and the body's.
    pub fn settle(&self, in_header: Option<Key>, body: &Value) -> Result<Option<Key>, Failure> {
        let field = self.endpoint.key_field.unwrap_or_default();
        let in_body = match self.endpoint.key_field.map(|field| &body[field]) {
            None | Some(Value::Null) => None,
            Some(Value::String(raw)) if raw.is_empty() && in_header.is_some() => None,
            Some(Value::String(raw)) => self.parse(field, raw)?,
            Some(_) => return Err(Cause::KeyInvalid.because(format!("{field} must be a string"))),
        };
        match (in_header, in_body) {
            (Some(a), Some(b)) if a != b => {
                Err(Cause::KeysDiffer.because(format!("{KEY_HEADER} and {field} must be equal")))
            }
            (None, None) if self.policy.required => Err(Cause::KeyRequired.because(format!(
                "an idempotency key is required, in the {KEY_HEADER} header or in {field}: {}",
                self.policy.format
            ))),
            (in_header, in_body) => Ok(in_header.or(in_body)),
        }
    }

    fn parse(&self, name: &str, raw: &str) -> Result<Option<Key>, Failure> {
        if self.dialect.blank_key_is_absent && raw.trim().is_empty() {
            return Ok(None);
        }
        self.policy
            .format
            .parse(raw)
            .map(Some)
            .map_err(|error| Cause::KeyInvalid.because(format!("{name} {error}")))
    }
}
