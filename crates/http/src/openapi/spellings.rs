//! Adds to the request schemas the other spellings that the reader accepts: `""` for an optional
//! field, and `[]` for an empty object.

use serde_json::{Map, Value, json};

use crate::input::Schema;

pub fn allow(document: &mut Value) {
    let mut components = document["components"]["schemas"].clone();
    let original = components.clone();
    let items = document["paths"].as_object().into_iter().flat_map(Map::values);
    let operations = items.filter_map(Value::as_object).flat_map(Map::values);
    let media = operations.filter_map(|operation| operation["requestBody"]["content"].as_object());
    for media in media.flat_map(Map::values) {
        visit(&media["schema"], &original, &mut components);
    }
    document["components"]["schemas"] = components;
}

/// Rewrites, in `components`, every object that `json` leads to.
fn visit(json: &Value, original: &Value, components: &mut Value) {
    let choices = json["oneOf"].as_array().into_iter().flatten();
    choices.chain(json.get("items")).for_each(|inner| visit(inner, original, components));
    let Some(name) = json["$ref"].as_str().and_then(|name| name.rsplit('/').next()) else { return };
    let (mut object, schema) = (original[name].clone(), Schema::new(json, original));
    let properties = object.get_mut("properties").and_then(Value::as_object_mut);
    for (name, property) in properties.into_iter().flatten() {
        visit(property, original, components);
        let field = schema.field(name);
        if property["oneOf"][0]["not"] == json!({ "type": "null" }) {
            // Anything but null, or null, is any value. openapi-generator understands only the short way to say so.
            *property = json!({ "description": property["oneOf"][0]["description"] });
        } else if field.empty_text_is_absent() {
            allow_empty_text(property, field);
        } else if field.empty_list_is_object() {
            allow_empty_list(property);
        }
    }
    if schema.empty_list_is_object() {
        allow_empty_list(&mut object);
    }
    components[name] = object;
}

/// Given a choice of an object and a list, openapi-generator's client drops the object's contents.
/// Generators pass over a condition, and still see the object's properties.
fn allow_empty_list(object: &mut Value) {
    if let Some(kind) = object.as_object_mut().and_then(|keywords| keywords.remove("type")) {
        (object["if"], object["else"]) = (json!({ "const": [] }), json!({ "type": kind }));
    }
}

fn allow_empty_text(property: &mut Value, field: &Schema) {
    if field.is_free_text && property["minLength"] == 1 {
        property["minLength"] = 0.into();
    } else if let Some(Value::Array(names)) = property.get_mut("enum") {
        names.push("".into());
    } else {
        also(property, json!({ "type": "string", "maxLength": 0 }));
    }
}

/// Adds a choice to the schema of an optional field. Generators make a union of `oneOf`, but a type
/// with no members of `anyOf`, so the choices must exclude each other.
fn also(property: &mut Value, other: Value) {
    let Value::Object(mut own) = property.take() else { return };
    let description = own.remove_entry("description");
    let mut choices = match own.remove("oneOf") {
        Some(Value::Array(choices)) => choices,
        _ => {
            own["type"] = own["type"][0].clone();
            if own["type"] == "string" {
                own.entry("minLength").or_insert(1.into());
            }
            vec![own.into(), json!({ "type": "null" })]
        }
    };
    choices.push(other);
    *property = description.into_iter().chain([("oneOf".into(), choices.into())]).collect();
}
