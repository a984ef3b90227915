//! Writes each field's schema where the field is used, so that generated clients get plain strings
//! and numbers and not a wrapper type for each.

use serde_json::{Map, Value, json};
use utoipa::openapi::extensions::Extensions;
use utoipa::openapi::{ObjectBuilder, RefOr, Schema};

const MARKER: &str = "x-inline";

/// A component that [`tidy`] replaces, at each reference to it, with `schema`.
pub fn inline(schema: Value) -> RefOr<Schema> {
    ObjectBuilder::new().extensions(Some(Extensions::from_iter([(MARKER, schema)]))).into()
}

pub fn tidy(document: &mut Value) {
    let mut fields = Map::new();
    if let Some(components) = document["components"]["schemas"].as_object_mut() {
        components.retain(|name, component| {
            let field = component
                .get(MARKER)
                .map(|schema| (format!("#/components/schemas/{name}"), schema.clone()));
            let keep = field.is_none();
            fields.extend(field);
            keep
        });
    }
    rewrite(document, &fields);
}

fn rewrite(json: &mut Value, fields: &Map<String, Value>) {
    let Value::Object(object) = json else {
        return json.as_array_mut().into_iter().flatten().for_each(|item| rewrite(item, fields));
    };
    let referred = object.get("$ref").and_then(|name| fields.get(name.as_str()?));
    if let Some(Value::Object(mut schema)) = referred.or(object.get(MARKER)).cloned() {
        schema.extend(object.remove_entry("description"));
        *object = schema;
        return;
    }
    object.values_mut().for_each(|value| rewrite(value, fields));

    // An optional scalar reads better as `type: [T, "null"]` than as a choice of two schemas.
    let is_null = |schema: &&Value| schema["type"] == "null";
    if let Some(pair @ [_, _]) = object.get("oneOf").and_then(Value::as_array).map(Vec::as_slice)
        && pair.iter().any(|schema| is_null(&schema))
        && let Some(Value::Object(mut schema)) =
            pair.iter().find(|schema| !is_null(schema)).cloned()
        && let Some(kind) = schema.get_mut("type")
    {
        *kind = json!([kind, "null"]);
        object.remove("oneOf");
        schema.append(object);
        *object = schema;
    }
}
