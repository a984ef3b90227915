//! JSON, more strictly than `serde_json` reads it.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fmt;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use umavez_gateway::{Cause, Failure};

use super::{Path, invalid};

pub(super) const MAX_DEPTH: usize = 32;
const MAX_LIST_ENTRIES: usize = 100;
/// Parsed, a small value takes many times the memory of its text.
pub(super) const MAX_VALUES: usize = 10_000;
/// `serde_json` gives such names a meaning of its own: an exact number arrives as an object with one.
const RESERVED: &str = "$serde_json::";
pub(super) const TOO_DEEP: &str = "must be nested at most 32 levels deep";
pub(super) const TOO_MANY_VALUES: &str = "must have at most 10,000 values";

pub fn parse(text: &str) -> Result<Value, Failure> {
    let malformed =
        |error: serde_json::Error| invalid("", format_args!("is not valid JSON: {error}"));
    let unique = UniqueFields { path: Path::Body, depth: 0, seen: &Cell::new(0) }
        .deserialize(&mut serde_json::Deserializer::from_str(text));
    unique.map_err(|error| {
        if error.is_data() { Cause::Invalid.because(error.to_string()) } else { malformed(error) }
    })?;
    serde_json::from_str(text).map_err(malformed)
}

/// Holds a parsed body of any format to the limits.
pub(super) fn check(value: &Value) -> Result<(), Failure> {
    check_at(Path::Body, value, 1)
}

fn check_at(path: Path<'_>, value: &Value, depth: usize) -> Result<(), Failure> {
    match value {
        Value::String(text) if text.contains('\0') => {
            Err(invalid(&path.spelt(), "must not contain a NUL character"))
        }
        Value::Array(_) | Value::Object(_) if depth > MAX_DEPTH => Err(invalid("", TOO_DEEP)),
        Value::Array(items) if items.len() > MAX_LIST_ENTRIES => Err(invalid(
            &path.spelt(),
            format_args!("must have at most {MAX_LIST_ENTRIES} entries"),
        )),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .try_for_each(|(index, item)| check_at(Path::Item(&path, index), item, depth + 1)),
        Value::Object(fields) => fields.iter().try_for_each(|(name, field)| {
            if name.contains('\0') || name.starts_with(RESERVED) {
                return Err(invalid(
                    &path.spelt(),
                    "must not have a field whose name has a NUL character or is reserved",
                ));
            }
            check_at(Path::Field(&path, name), field, depth + 1)
        }),
        _ => Ok(()),
    }
}

/// A pass over the text, since a `Value` has already lost the first of two equal names.
struct UniqueFields<'a> {
    path: Path<'a>,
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
            return Err(de::Error::custom(invalid("", TOO_MANY_VALUES)));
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
        let item = |index: usize| UniqueFields {
            path: Path::Item(&self.path, index),
            depth: self.depth + 1,
            seen: self.seen,
        };
        let mut index = 0;
        while items.next_element_seed(item(index))?.is_some() {
            index += 1;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        let mut seen = BTreeSet::new();
        while let Some(name) = fields.next_key::<String>()? {
            if name.starts_with(RESERVED) {
                fields.next_value::<IgnoredAny>()?;
                continue;
            }
            let path = Path::Field(&self.path, &name);
            if seen.contains(&name) {
                return Err(de::Error::custom(invalid(&path.spelt(), "is a duplicate field")));
            }
            fields.next_value_seed(UniqueFields {
                path,
                depth: self.depth + 1,
                seen: self.seen,
            })?;
            seen.insert(name);
        }
        Ok(())
    }
}
