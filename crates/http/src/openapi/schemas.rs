//! Writes each field's schema where the field is used, so that generated clients get plain strings
//! and numbers and not a wrapper type for each.

use serde_json::{Map, Value, json};

use super::spellings;
use crate::input::{INLINE, ROLE};

pub fn tidy(document: &mut Value) {
    let mut fields = Map::new();
    if let Some(components) = document["components"]["schemas"].as_object_mut() {
        components.retain(|name, component| {
            let field = component
                .get(INLINE)
                .map(|schema| (format!("#/components/schemas/{name}"), schema.clone()));
            let keep = field.is_none();
            fields.extend(field);
            keep
        });
    }
    rewrite(document, &fields);
    mark_optional_bodies(document);
    spellings::allow(document);
    remove_roles(document);
}

fn remove_roles(json: &mut Value) {
    match json {
        Value::Object(object) => {
            object.remove(ROLE);
            object.values_mut().for_each(remove_roles);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_roles),
        _ => {}
    }
}

/// No body reads as `{}`, so an object with no required field may be left out.
fn mark_optional_bodies(document: &mut Value) {
    let whole = document.clone();
    let items = document["paths"].as_object_mut().into_iter().flat_map(Map::values_mut);
    let operations = items.filter_map(Value::as_object_mut).flat_map(Map::values_mut);
    for body in operations.filter_map(|operation| operation.get_mut("requestBody")) {
        let media = body["content"].as_object().and_then(|content| content.values().next());
        let reference = media.and_then(|media| media["schema"]["$ref"].as_str());
        let schema = reference.and_then(|reference| whole.pointer(&reference[1..]));
        body["required"] = schema.is_none_or(|schema| schema.get("required").is_some()).into();
    }
}

fn rewrite(json: &mut Value, fields: &Map<String, Value>) {
    let Value::Object(object) = json else {
        return json.as_array_mut().into_iter().flatten().for_each(|item| rewrite(item, fields));
    };
    let referred = object.get("$ref").and_then(|name| fields.get(name.as_str()?));
    if let Some(Value::Object(mut schema)) = referred.or(object.get(INLINE)).cloned() {
        schema.extend(object.remove_entry("description"));
        *object = schema;
        return;
    }
    object.values_mut().for_each(|value| rewrite(value, fields));

    // Generators read a bare `object` as one that must be empty.
    let is_object = |kind: &Value| *kind == "object" || kind[0] == "object";
    if object.get("type").is_some_and(is_object) && !object.contains_key("properties") {
        object.entry("additionalProperties").or_insert(true.into());
    }

    // A field's description belongs to the field, not to its choice that is not null.
    let first_choice = object.get_mut("oneOf").and_then(|choices| choices.get_mut(0));
    let described =
        first_choice.and_then(Value::as_object_mut).filter(|it| it.contains_key("$ref"));
    let description = described.and_then(|choice| choice.remove_entry("description"));
    object.extend(description);

    // An optional scalar reads better as `type: [T, "null"]` than as a choice of two schemas.
    let is_null = |schema: &&Value| schema["type"] == "null";
    if let Some(pair @ [_, _]) = object.get("oneOf").and_then(Value::as_array).map(Vec::as_slice)
        && pair.iter().any(|schema| is_null(&schema))
        && let Some(Value::Object(mut schema)) =
            pair.iter().find(|schema| !is_null(schema)).cloned()
        && let Some(kind) = schema.get_mut("type")
    {
        *kind = json!([kind, "null"]);
        if let Some(Value::Array(choices)) = schema.get_mut("enum") {
            choices.push(Value::Null);
        }
        object.remove("oneOf");
        schema.append(object);
        *object = schema;
    }
}
