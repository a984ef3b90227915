//! JSON, more strictly than `serde_json` reads it.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt;

use axum::http::HeaderMap;
use axum::http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use umavez_gateway::{Cause, Failure};

use super::{field_path, invalid};

const MAX_DEPTH: usize = 32;
const MAX_LIST_ENTRIES: usize = 100;
/// Parsed, a small value takes many times the memory of its text.
const MAX_VALUES: usize = 10_000;
/// `serde_json` gives such names a meaning of its own: an exact number arrives as an object with one.
const RESERVED: &str = "$serde_json::";
const TOO_DEEP: &str = "must be nested at most 32 levels deep";
const GZIP_SIGNATURE: &[u8] = &[0x1f, 0x8b];

/// An empty body is an empty object, whatever its content type.
pub fn parse(headers: &HeaderMap, body: &[u8]) -> Result<Value, Failure> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    if body.trim_ascii().is_empty() {
        return Ok(Value::Object(Map::new()));
    }
    let encoded = headers.get_all(CONTENT_ENCODING).iter().any(|name| name != "identity");
    if encoded && str::from_utf8(body).is_err() || body.starts_with(GZIP_SIGNATURE) {
        return Err(Cause::WrongContentType.because(
            "the body must not be compressed: Content-Encoding, such as gzip, is not supported",
        ));
    }
    let content_type =
        headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if !content_type
        .split(';')
        .next()
        .is_some_and(|media_type| media_type.trim().eq_ignore_ascii_case("application/json"))
    {
        return Err(Cause::WrongContentType.because("Content-Type must be application/json"));
    }
    let text = str::from_utf8(body).map_err(|_| invalid("", "must be encoded as UTF-8"))?;
    let malformed =
        |error: serde_json::Error| invalid("", format_args!("is not valid JSON: {error}"));
    let unique = UniqueFields { path: String::new(), depth: 0, seen: &Cell::new(0) }
        .deserialize(&mut serde_json::Deserializer::from_str(text));
    unique.map_err(|error| {
        if error.is_data() { Cause::Invalid.because(error.to_string()) } else { malformed(error) }
    })?;
    let value = serde_json::from_str(text).map_err(malformed)?;
    check(&value)?;
    Ok(value)
}

pub(super) fn check(value: &Value) -> Result<(), Failure> {
    check_at("", value, 1)
}

fn check_at(path: &str, value: &Value, depth: usize) -> Result<(), Failure> {
    match value {
        Value::String(text) if text.contains('\0') => {
            Err(invalid(path, "must not contain a NUL character"))
        }
        Value::Array(_) | Value::Object(_) if depth > MAX_DEPTH => Err(invalid("", TOO_DEEP)),
        Value::Array(items) if items.len() > MAX_LIST_ENTRIES => {
            Err(invalid(path, format_args!("must have at most {MAX_LIST_ENTRIES} entries")))
        }
        Value::Array(items) => items
            .iter()
            .enumerate()
            .try_for_each(|(index, item)| check_at(&format!("{path}[{index}]"), item, depth + 1)),
        Value::Object(fields) => fields.iter().try_for_each(|(name, field)| {
            if name.contains('\0') || name.starts_with(RESERVED) {
                return Err(invalid(
                    path,
                    "must not have a field whose name has a NUL character or is reserved",
                ));
            }
            check_at(&field_path(path, name), field, depth + 1)
        }),
        _ => Ok(()),
    }
}

/// A pass over the text, since a `Value` has already lost the first of two equal names.
struct UniqueFields<'a> {
    path: String,
    depth: usize,
    /// How many values the whole body has had so far.
    seen: &'a Cell<usize>,
}

impl<'de> DeserializeSeed<'de> for UniqueFields<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        // This stops the recursion, and `check` draws the precise line.
        if self.depth > MAX_DEPTH {
            return Err(de::Error::custom(invalid("", TOO_DEEP)));
        }
        if self.seen.replace(self.seen.get() + 1) == MAX_VALUES {
            return Err(de::Error::custom(invalid("", "must have at most 10,000 values")));
        }
        deserializer.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($visit:ident($($scalar:ty)?)),*) => {$(
        fn $visit<E>(self $(, _: $scalar)?) -> Result<(), E> {
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for UniqueFields<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON")
    }

    accept!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let item = |index: usize| Self {
            path: format!("{}[{index}]", self.path),
            depth: self.depth + 1,
            ..self
        };
        let mut index = 0;
        while items.next_element_seed(item(index))?.is_some() {
            index += 1;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        let mut seen = HashSet::new();
        while let Some(name) = fields.next_key::<String>()? {
            if name.starts_with(RESERVED) {
                fields.next_value::<IgnoredAny>()?;
                continue;
            }
            let path = field_path(&self.path, &name);
            if !seen.insert(name) {
                return Err(de::Error::custom(invalid(&path, "is a duplicate field")));
            }
            fields.next_value_seed(Self { path, depth: self.depth + 1, ..self })?;
        }
        Ok(())
    }
}
