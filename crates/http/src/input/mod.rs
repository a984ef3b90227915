//! From bytes to typed requests. Every refusal names the field and the form expected, and none
//! repeats a value, since any value may be a card number.

mod body;
mod json;
mod near_miss;
mod normalize;
mod reader;
mod redact;
mod schema;
mod secrets;

use std::convert::Infallible;

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
pub use body::receive;
pub use json::parse;
pub use near_miss::near_miss;
pub use normalize::normalize;
pub use reader::{Read, read};
pub use redact::{outline, redact};
pub use schema::{INLINE, Kind, ROLE, Role, Schema};
pub use secrets::{API_KEY_STAND_IN, Secrets};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use umavez_domain::brazil::mask_card_numbers;
use umavez_gateway::{Cause, Failure};
use uuid::Uuid;

/// `problem` completes a sentence that starts with the field, such as "must be a list".
pub fn invalid(path: &str, problem: impl std::fmt::Display) -> Failure {
    Cause::Invalid.because(format!("{} {problem}", if path.is_empty() { "the body" } else { path }))
}

/// Paths are shown and journalled, so a name is cut short and cleared of card numbers and NULs.
pub fn field_path(parent: &str, name: &str) -> String {
    let name: String =
        mask_card_numbers(name).chars().filter(|letter| *letter != '\0').take(64).collect();
    if parent.is_empty() { name } else { format!("{parent}.{name}") }
}

/// Reads a query string by the same rules as a body whose values are all strings.
pub fn query<T: DeserializeOwned>(query: Option<&str>) -> Result<T, Failure> {
    let mut fields = Map::new();
    for (name, value) in url::form_urlencoded::parse(query.unwrap_or_default().as_bytes()) {
        if fields.insert(name.to_string(), value.into()).is_some() {
            return Err(invalid(&field_path("", &name), "is given twice"));
        }
    }
    let fields = Value::Object(fields);
    json::check(&fields)?;
    Ok(read(&fields)?.value)
}

/// The id in the path. One that is not a UUID becomes the nil UUID, which nothing has, so that it
/// gets its 404 at the same step as any other unknown id.
pub struct PathId(pub Uuid);

impl<S: Send + Sync> FromRequestParts<S> for PathId {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Infallible> {
        Ok(Self(
            Path::<Uuid>::from_request_parts(parts, state).await.map(|id| id.0).unwrap_or_default(),
        ))
    }
}
