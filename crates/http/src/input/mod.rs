//! From bytes to typed requests. Every refusal names the field and the form expected, and none
//! repeats a value, since any value may be a card number.

mod body;
mod form;
mod format;
mod json;
mod near_miss;
mod normalize;
mod path;
mod redact;
mod schema;
mod secrets;
mod stray_cards;
mod typed;

pub use body::receive;
pub use format::BodyFormat;
pub use near_miss::near_miss;
use path::Path;
pub use path::{field_path, kept_name};
pub use redact::{CARD_ENDING, outline, redact};
pub use schema::{INLINE, Kind, ROLE, Role, Schema};
pub use secrets::{API_KEY_STAND_IN, MIN_API_KEY_CHARACTERS, Secrets};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
pub use typed::{Typed, read};
use umavez_gateway::{Cause, Failure, Flaw};
use utoipa::ToSchema;

/// `problem` completes a sentence that starts with the field, such as "must be a list".
pub fn invalid(path: &str, problem: impl std::fmt::Display) -> Failure {
    match path {
        "" => Cause::Invalid.because(format!("the body {problem}")),
        _ => Cause::Invalid.because(format!("{path} {problem}")).at(path).with_flaw(Flaw::Value),
    }
}

pub fn missing(path: &str) -> Failure {
    invalid(path, "is required").with_flaw(Flaw::Missing)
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
    Ok(read(&fields, &Schema::default())?.value)
}

/// Reads the fields of a page's form, which are all text, as the type of a JSON body.
pub fn from_form<T: DeserializeOwned + ToSchema>(fields: Value) -> Result<T, Failure> {
    let schema = Schema::of::<T>();
    Ok(read(&form::with_types(fields, &schema), &schema)?.value)
}
