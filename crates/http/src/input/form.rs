//! Form bodies with nested keys. A form has only text, so the schema says which values are numbers
//! or flags, and which objects are lists.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Number, Value};
use umavez_gateway::Failure;
use url::form_urlencoded::Serializer;

use super::json::{MAX_DEPTH, MAX_VALUES, TOO_DEEP, TOO_MANY_VALUES};
use super::schema::{Kind, Schema};
use super::{field_path, invalid};

pub fn parse(text: &str, schema: &Schema) -> Result<Value, Failure> {
    let (mut root, mut values) = (Map::new(), 0);
    for pair in text.split('&').filter(|pair| !pair.is_empty()) {
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        let key = decode(key)?;
        let mut names = Vec::from_iter(key.split('[').map(|name| name.trim_end_matches(']')));
        // Generated clients write a list as `tags=a&tags=b`.
        let field = names.iter().fold(schema, |schema, name| schema.field(name));
        if matches!(field.kind, Kind::List(_)) && !value.is_empty() {
            names.push("");
        }
        values += names.len();
        if names.len() > MAX_DEPTH || values > MAX_VALUES {
            return Err(invalid("", if values > MAX_VALUES { TOO_MANY_VALUES } else { TOO_DEEP }));
        }
        insert(&mut root, "", &names, decode(value)?)?;
    }
    Ok(with_types(root.into(), schema))
}

/// A lossy decoder would make different keys and names equal.
fn decode(text: &str) -> Result<String, Failure> {
    let decoded = percent_decode_str(&text.replace('+', " ")).decode_utf8().map(String::from);
    decoded.map_err(|_| invalid("", "must be encoded as UTF-8"))
}

fn insert(
    object: &mut Map<String, Value>,
    parent: &str,
    names: &[&str],
    value: String,
) -> Result<(), Failure> {
    // `tags[]` is the next entry of a list.
    let name = if names[0].is_empty() { object.len().to_string() } else { names[0].to_owned() };
    let path = field_path(parent, &name);
    match (object.entry(name).or_insert(Value::Null), &names[1..]) {
        (slot @ Value::Null, []) => *slot = value.into(),
        (slot @ Value::Null, rest) => {
            let mut inner = Map::new();
            insert(&mut inner, &path, rest, value)?;
            *slot = inner.into();
        }
        (Value::Object(inner), rest @ [_, ..]) => insert(inner, &path, rest, value)?,
        _ => return Err(invalid(&path, "is a duplicate field")),
    }
    Ok(())
}

/// Whatever does not fit its schema is left as it is, for the request type to refuse.
pub fn with_types(json: Value, schema: &Schema) -> Value {
    match (json, &schema.kind) {
        (Value::Object(fields), Kind::List(item)) => {
            let entries = (0..fields.len()).map(|index| fields.get(&index.to_string()).cloned());
            let typed = entries.map(|entry| Some(with_types(entry?, item)));
            typed.collect::<Option<Value>>().unwrap_or(fields.into())
        }
        (Value::Object(fields), Kind::Object(_)) => {
            let typed = |(name, field): (String, _)| {
                let field = with_types(field, schema.field(&name));
                (name, field)
            };
            fields.into_iter().map(typed).collect()
        }
        (Value::String(text), Kind::List(_)) if text.is_empty() => Value::Array(Vec::new()),
        (Value::String(text), Kind::Number { .. }) => {
            text.parse::<Number>().map_or_else(|_| text.into(), Value::from)
        }
        (Value::String(text), Kind::Boolean) => {
            text.to_lowercase().parse::<bool>().map_or_else(|_| text.into(), Value::from)
        }
        (json, _) => json,
    }
}

pub fn encode(json: &Value) -> String {
    fn append(form: &mut Serializer<String>, key: &str, json: &Value) {
        let nested =
            |name: &str| if key.is_empty() { name.into() } else { format!("{key}[{name}]") };
        match json {
            Value::Null => {}
            Value::Object(fields) => {
                fields.iter().for_each(|(name, field)| append(form, &nested(name), field))
            }
            Value::Array(items) => (items.iter().enumerate())
                .for_each(|(index, item)| append(form, &nested(&index.to_string()), item)),
            Value::String(text) => drop(form.append_pair(key, text)),
            scalar => drop(form.append_pair(key, &scalar.to_string())),
        }
    }
    let mut form = Serializer::new(String::new());
    append(&mut form, "", json);
    form.finish()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(text: &str) -> Result<Value, String> {
        let line = json!({"type": "object", "properties": {"count": {"type": "integer"}}});
        let schema = json!({"type": "object", "properties": {
            "gift": {"type": "boolean"},
            "lines": {"type": "array", "items": line},
            "tags": {"type": "array", "items": {"type": "string"}},
        }});
        parse(text, &Schema::new(&schema, &Value::Null)).map_err(|failure| failure.message)
    }

    #[test]
    fn nested_keys_become_the_objects_lists_numbers_and_flags_of_the_schema() {
        let form = "gift=True&lines[1][count]=2&lines%5B0%5D%5Bcount%5D=1&tags[]=7&tags[]=a+%26+b&meta[0]=1";
        let json = json!({
            "gift": true, "lines": [{"count": 1}, {"count": 2}], "tags": ["7", "a & b"], "meta": {"0": "1"},
        });
        assert_eq!(read(form), Ok(json.clone()));
        assert_eq!(read(&encode(&json)), Ok(json));
    }

    #[test]
    fn a_list_may_repeat_its_name_and_an_empty_value_is_an_empty_list() {
        assert_eq!(read("tags=a&tags=b&lines="), Ok(json!({"tags": ["a", "b"], "lines": []})));
    }

    #[test]
    fn a_form_that_is_ambiguous_or_past_a_limit_is_refused() {
        for (form, problem) in [
            ("a[b]=1&a[b]=2", "a.b is a duplicate field"),
            ("a=1&a[b]=2", "a is a duplicate field"),
            ("a=jo%E3o", "UTF-8"),
            (&format!("a{}=1", "[a]".repeat(32)), "32 levels"),
            (&"a[]=1&".repeat(5001), "10,000 values"),
        ] {
            assert!(read(form).unwrap_err().contains(problem), "{problem}");
        }
    }
}
