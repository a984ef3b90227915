//! Says that a form's objects and lists go in brackets, which is not OpenAPI's default.

use serde_json::{Map, Value, json};

use crate::input::BodyFormat;

pub fn describe_nested_fields(document: &mut Value) {
    let whole = document.clone();
    let paths = document["paths"].as_object_mut().into_iter().flat_map(Map::values_mut);
    for operation in paths.filter_map(Value::as_object_mut).flat_map(Map::values_mut) {
        let content = operation.pointer_mut("/requestBody/content");
        let Some(media) = content.and_then(|each| each.get_mut(BodyFormat::Form.media_type()))
        else {
            continue;
        };
        let fields =
            resolve(&whole, &media["schema"])["properties"].as_object().into_iter().flatten();
        let nested = fields.filter(|(_, schema)| is_nested(&whole, schema));
        let brackets = json!({ "style": "deepObject", "explode": true });
        media["encoding"] = nested.map(|(name, _)| (name.clone(), brackets.clone())).collect();
    }
}

fn is_nested(document: &Value, schema: &Value) -> bool {
    let schema = resolve(document, schema);
    let mut choices = schema["oneOf"].as_array().into_iter().flatten();
    ["properties", "additionalProperties", "items"].iter().any(|key| schema.get(key).is_some())
        || choices.any(|choice| is_nested(document, choice))
}

fn resolve<'a>(document: &'a Value, schema: &'a Value) -> &'a Value {
    let pointer = schema["$ref"].as_str().and_then(|reference| reference.strip_prefix('#'));
    pointer.and_then(|pointer| document.pointer(pointer)).unwrap_or(schema)
}
