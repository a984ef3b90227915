//! Reading answers, and changing bodies.

use rust_decimal::Decimal;
use serde_json::{Map, Value};

use crate::outcome::{Outcome, Stop, ensure};

/// A value that a check only reads is a means to its claim, so a missing one blames no rule.
pub trait Json {
    fn string(&self, pointer: &str) -> Outcome<String>;
    fn int(&self, pointer: &str) -> Outcome<i64>;
    fn list(&self, pointer: &str) -> Outcome<Vec<Value>>;
    /// An id, whether it is text or a number.
    fn id_at(&self, pointer: &str) -> Outcome<String>;
    /// Claims that every field of `part` is here. `null` also matches an absent field.
    fn has(&self, part: Value) -> Outcome<&Self>;

    fn id(&self) -> Outcome<String> {
        self.id_at("/id")
    }
}

fn present<T>(found: Option<T>, what: &str, pointer: &str) -> Outcome<T> {
    found.ok_or_else(|| Stop::Unprepared(format!("the answer has no {what} at {pointer}")))
}

impl Json for Value {
    fn string(&self, pointer: &str) -> Outcome<String> {
        present(self.pointer(pointer).and_then(Value::as_str).map(Into::into), "text", pointer)
    }

    fn int(&self, pointer: &str) -> Outcome<i64> {
        present(self.pointer(pointer).and_then(Value::as_i64), "integer", pointer)
    }

    fn list(&self, pointer: &str) -> Outcome<Vec<Value>> {
        present(self.pointer(pointer).and_then(Value::as_array).cloned(), "list", pointer)
    }

    fn id_at(&self, pointer: &str) -> Outcome<String> {
        let number = self.int(pointer).map(|number| number.to_string());
        present(self.string(pointer).or(number).ok(), "id", pointer)
    }

    fn has(&self, part: Value) -> Outcome<&Self> {
        match first_difference(self, &part, "") {
            Some(difference) => ensure(false, &difference).map(|()| self),
            None => Ok(self),
        }
    }
}

fn first_difference(whole: &Value, part: &Value, at: &str) -> Option<String> {
    match (whole, part) {
        (Value::Object(_), Value::Object(fields)) => fields
            .iter()
            .find_map(|(name, part)| first_difference(&whole[name], part, &format!("{at}/{name}"))),
        (Value::Array(items), Value::Array(parts)) if items.len() == parts.len() => {
            let mut pairs = items.iter().zip(parts).enumerate();
            pairs.find_map(|(n, (item, part))| first_difference(item, part, &format!("{at}/{n}")))
        }
        (Value::Number(_), Value::Number(_)) if same_amount(whole, part) => None,
        _ if whole == part => None,
        _ if at.is_empty() => Some(format!("{part}, and found {whole}")),
        _ => Some(format!("{part} at {at}, and found {whole}")),
    }
}

/// Whether two numbers, or numbers in text, are equal whatever their trailing zeros.
pub fn same_amount(one: &Value, other: &Value) -> bool {
    let decimal = |value: &Value| value.to_string().trim_matches('"').parse::<Decimal>().ok();
    decimal(one).is_some_and(|one| Some(one) == decimal(other))
}

/// Sets one value by JSON pointer, and makes the objects that lead to it.
pub fn set(mut body: Value, pointer: &str, value: impl Into<Value>) -> Value {
    let (name, rest) = match pointer.strip_prefix('/') {
        Some(path) => path.split_at(path.find('/').unwrap_or(path.len())),
        None => return value.into(),
    };
    if let Some(item) = name.parse::<usize>().ok().and_then(|index| body.get_mut(index)) {
        *item = set(item.take(), rest, value);
        return body;
    }
    let mut fields = if let Value::Object(fields) = body { fields } else { Map::new() };
    let field = fields.entry(name).or_insert(Value::Null);
    *field = set(field.take(), rest, value);
    Value::Object(fields)
}

/// A JSON number with exactly these digits.
pub fn number(digits: &str) -> Value {
    digits.parse().map_or(Value::Null, Value::Number)
}

pub fn reais(centavos: i64) -> Value {
    number(&Decimal::new(centavos, 2).to_string())
}
