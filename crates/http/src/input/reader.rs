//! A serde deserializer over a parsed body. Unlike `serde_json`'s own it knows the path of each
//! field, lists the unknown ones, never quotes a value, and takes no list in place of an object.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::{self, Display};

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use serde_json::Value;
use umavez_gateway::Failure;

use super::{field_path, invalid};

pub struct Read<T> {
    pub value: T,
    pub unknown_paths: BTreeSet<String>,
}

pub fn read<T: DeserializeOwned>(json: &Value) -> Result<Read<T>, Failure> {
    let unknown = RefCell::default();
    let value = T::deserialize(Reader { json, path: String::new(), unknown: &unknown });
    let value = value.map_err(|error| invalid(&error.path.unwrap_or_default(), error.problem))?;
    Ok(Read { value, unknown_paths: unknown.into_inner() })
}

#[derive(Debug)]
struct Error {
    problem: String,
    /// A field of the object being read, for errors that serde raises at the object.
    field: Option<String>,
    path: Option<String>,
}

impl Error {
    /// The innermost place that sees an error is the one that it is about.
    fn at(mut self, path: &str) -> Self {
        let here =
            self.field.take().map_or_else(|| path.to_owned(), |field| field_path(path, &field));
        self.path.get_or_insert(here);
        self
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.problem.fmt(formatter)
    }
}

impl std::error::Error for Error {}

impl de::Error for Error {
    fn custom<T: Display>(problem: T) -> Self {
        Self { problem: problem.to_string(), field: None, path: None }
    }

    fn missing_field(field: &'static str) -> Self {
        Self { field: Some(field.into()), ..Self::custom("is required") }
    }

    fn unknown_field(field: &str, known: &'static [&'static str]) -> Self {
        Self {
            field: Some(field.into()),
            ..Self::custom(format!("is unknown; the fields are {}", known.join(", ")))
        }
    }

    fn unknown_variant(_: &str, known: &'static [&'static str]) -> Self {
        Self::custom(format!("must be one of {}", known.join(", ")))
    }
}

#[derive(Clone)]
struct Reader<'a> {
    json: &'a Value,
    path: String,
    unknown: &'a RefCell<BTreeSet<String>>,
}

impl Reader<'_> {
    fn must_be<T>(&self, form: &str) -> Result<T, Error> {
        Err(<Error as de::Error>::custom(format!("must be {form}")).at(&self.path))
    }
}

impl<'a> IntoDeserializer<'a, Error> for Reader<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Deserializer<'a> for Reader<'a> {
    type Error = Error;

    /// The types in `wire` come this way, as a `Value` that they then judge themselves.
    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.json.deserialize_any(visitor).or_else(|_| self.must_be("another kind of value"))
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self.clone()).map_err(|error| error.at(&self.path))
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.json
            .as_bool()
            .map_or_else(|| self.must_be("true or false"), |flag| visitor.visit_bool(flag))
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.json.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let name = self.json.as_str().unwrap_or_default();
        visitor.visit_enum(name.into_deserializer()).map_err(|error: Error| error.at(&self.path))
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let Some(items) = self.json.as_array() else {
            return self.must_be("a list (a JSON array)");
        };
        let item = |(index, json)| Reader {
            json,
            path: format!("{}[{index}]", self.path),
            unknown: self.unknown,
        };
        visitor.visit_seq(SeqDeserializer::new(items.iter().enumerate().map(item)))
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        known: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let Some(fields) = self.json.as_object() else { return self.must_be("an object") };
        let fields = fields.iter().map(|(name, json)| {
            let path = field_path(&self.path, name);
            if !known.contains(&name.as_str()) {
                self.unknown.borrow_mut().insert(path.clone());
            }
            (name.as_str(), Reader { json, path, unknown: self.unknown })
        });
        visitor.visit_map(MapDeserializer::new(fields)).map_err(|error| error.at(&self.path))
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct tuple tuple_struct map
        identifier ignored_any
    }
}
