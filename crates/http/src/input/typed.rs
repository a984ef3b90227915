//! From a parsed body to a request type, with the path of whatever is wrong or unknown.

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;
use umavez_gateway::{Failure, Flaw};

use super::schema::{Kind, Schema};
use super::{Path, field_path, invalid, missing};

pub struct Typed<T> {
    pub value: T,
    pub unknown_paths: BTreeSet<String>,
}

pub fn read<T: DeserializeOwned>(json: &Value, schema: &Schema) -> Result<Typed<T>, Failure> {
    check_kinds(Path::Body, json, schema)?;
    let mut unknown_paths = BTreeSet::new();
    let mut note = |path: serde_ignored::Path| unknown_paths.extend([ignored_path(&path)]);
    // A closure's own type would have each field's reader compiled again for every request type.
    let mut note: &mut dyn FnMut(serde_ignored::Path) = &mut note;
    let value = serde_path_to_error::deserialize(serde_ignored::Deserializer::new(json, &mut note));
    Ok(Typed { value: value.map_err(refusal)?, unknown_paths })
}

/// Serde would take a list for an object, field by field in order, and an object for one of a
/// field's choices. A refund of `[1000]` must not be guessed at.
fn check_kinds(path: Path<'_>, json: &Value, schema: &Schema) -> Result<(), Failure> {
    match (json, &schema.kind) {
        (Value::Array(_), Kind::Object(_)) => Err(invalid(&path.spelt(), "must be an object")),
        (Value::Array(items), Kind::List(item)) => (items.iter().enumerate())
            .try_for_each(|(index, each)| check_kinds(Path::Item(&path, index), each, item)),
        (Value::Object(fields), Kind::Object(_)) => fields.iter().try_for_each(|(name, field)| {
            check_kinds(Path::Field(&path, name), field, schema.field(name))
        }),
        (Value::Object(_), Kind::Text) => Err(invalid(&path.spelt(), "must be a string")),
        _ => Ok(()),
    }
}

/// Serde's own messages quote the value, which may be a card number. Only their last part is kept,
/// which says what was expected. The messages of our field types pass through.
fn refusal(error: serde_path_to_error::Error<serde_json::Error>) -> Failure {
    let path = error.path().iter().fold(String::new(), |path, segment| match segment {
        Segment::Seq { index } => format!("{path}[{index}]"),
        Segment::Map { key } => field_path(&path, key),
        Segment::Enum { .. } | Segment::Unknown => path,
    });
    let message = error.inner().to_string();
    let expected = message.rsplit_once(", expected ").map_or("", |(_, expected)| expected);
    let names = |text: &str| Vec::from_iter(text.split('`').skip(1).step_by(2)).join(", ");
    let problem = match Vec::from_iter(message.splitn(3, [' ', ':']))[..] {
        ["missing", "field", name] => return missing(&field_path(&path, &names(name))),
        ["unknown", "field", _] => {
            let problem = format!("is unknown; the fields are {}", names(expected));
            return invalid(&path, problem).with_flaw(Flaw::Unknown);
        }
        ["unknown", "variant", _] => format!("must be one of {}", names(expected)),
        ["invalid", ..] => match expected {
            "a boolean" => "must be true or false".into(),
            "a sequence" => "must be a list (a JSON array)".into(),
            "string or map" => "must be a string".into(),
            _ if expected.starts_with("struct ") => "must be an object".into(),
            _ => format!("must be {expected}"),
        },
        _ => message,
    };
    invalid(&path, problem)
}

fn ignored_path(path: &serde_ignored::Path) -> String {
    use serde_ignored::Path;
    match path {
        Path::Root => String::new(),
        Path::Seq { parent, index } => format!("{}[{index}]", ignored_path(parent)),
        Path::Map { parent, key } => field_path(&ignored_path(parent), key),
        Path::Some { parent }
        | Path::NewtypeStruct { parent }
        | Path::NewtypeVariant { parent } => ignored_path(parent),
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::json;
    use utoipa::ToSchema;

    use super::*;

    #[derive(Deserialize, ToSchema)]
    #[serde(deny_unknown_fields)]
    #[expect(dead_code)]
    struct Order {
        flag: Option<bool>,
        lines: Option<Vec<Line>>,
    }

    #[derive(Deserialize, ToSchema)]
    #[expect(dead_code)]
    struct Line {
        size: Size,
    }

    #[derive(Deserialize, ToSchema)]
    enum Size {
        Small,
        Large,
    }

    /// This fails if serde ever words its messages otherwise.
    #[test]
    fn a_refusal_names_the_field_and_never_quotes_the_value() {
        let secret = "secret, expected `secret`";
        for (json, message) in [
            (json!(secret), "the body must be an object"),
            (json!([true]), "the body must be an object"),
            (json!({"flag": secret}), "flag must be true or false"),
            (json!({"flags": secret}), "flags is unknown; the fields are flag, lines"),
            (json!({"lines": secret}), "lines must be a list (a JSON array)"),
            (json!({"lines": [{}]}), "lines[0].size is required"),
            (json!({"lines": [["Small"]]}), "lines[0] must be an object"),
            (json!({"lines": [{"size": secret}]}), "lines[0].size must be one of Small, Large"),
            (json!({"lines": [{"size": 4242}]}), "lines[0].size must be a string"),
            (json!({"lines": [{"size": {"Small": null}}]}), "lines[0].size must be a string"),
        ] {
            let refusal = read::<Order>(&json, &Schema::of::<Order>()).err();
            assert_eq!(refusal.map(|failure| failure.message).as_deref(), Some(message));
        }
    }
}
