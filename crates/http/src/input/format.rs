//! The formats that a body may have. Each is parsed into the same JSON value, so nothing after this
//! point knows which it was.

use axum::http::HeaderMap;
use axum::http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use umavez_gateway::{Cause, Failure};

use super::normalize::normalize;
use super::{Schema, form, invalid, json};

const GZIP_SIGNATURE: &[u8] = &[0x1f, 0x8b];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BodyFormat {
    Json,
    /// With nested keys, as in `card[number]=...&items[0][name]=...&expand[]=...`.
    Form,
}

impl BodyFormat {
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Json => "application/json",
            Self::Form => "application/x-www-form-urlencoded",
        }
    }

    /// An empty body is an empty object, whatever its content type.
    pub fn parse(
        self,
        headers: &HeaderMap,
        body: &[u8],
        schema: &Schema,
    ) -> Result<Value, Failure> {
        let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
        if body.trim_ascii().is_empty() {
            return Ok(Map::new().into());
        }
        let text = str::from_utf8(body);
        let encoded = headers.get_all(CONTENT_ENCODING).iter().any(|name| name != "identity");
        if encoded && text.is_err() || body.starts_with(GZIP_SIGNATURE) {
            return Err(Cause::WrongContentType.because(
                "the body must not be compressed: Content-Encoding, such as gzip, is not supported",
            ));
        }
        let content_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let media_type = content_type.and_then(|value| value.split(';').next()).unwrap_or_default();
        if !media_type.trim().eq_ignore_ascii_case(self.media_type()) {
            let problem = format!("Content-Type must be {}", self.media_type());
            return Err(Cause::WrongContentType.because(problem));
        }
        let text = text.map_err(|_| invalid("", "must be encoded as UTF-8"))?;
        let mut parsed = match self {
            Self::Json => json::parse(text)?,
            Self::Form => form::parse(text.trim_ascii(), schema)?,
        };
        json::check(&parsed)?;
        normalize(&mut parsed, schema);
        Ok(parsed)
    }

    /// An API with form bodies has nested keys in its queries too.
    pub fn query<T: DeserializeOwned>(self, query: &str, schema: &Schema) -> Result<T, Failure> {
        if self == Self::Json {
            return super::query(Some(query));
        }
        let parsed = form::parse(query, schema)?;
        json::check(&parsed)?;
        Ok(super::read(&parsed, schema)?.value)
    }

    /// The body that parses to `json`.
    pub fn encode(self, json: &Value) -> String {
        match self {
            Self::Json => json.to_string(),
            Self::Form => form::encode(json),
        }
    }
}
