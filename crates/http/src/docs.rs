//! `/docs`, where a person reads the OpenAPI documents and tries their examples.

use serde_json::{Map, Value, json};
use umavez_gateway::KeySource;
use url::form_urlencoded::Serializer;
use utoipa_swagger_ui::{Config, SwaggerUi, Url};
use uuid::Uuid;

use crate::profile::{BodyFormat, HttpProfile, Operation};

/// The query with which `/docs` asks for a document.
pub const QUERY: &str = "for=docs";

pub fn pages(names: Vec<&'static str>) -> SwaggerUi {
    // The router is built once, and Swagger UI wants its addresses for good.
    let url = |name| Url::new(name, format!("/openapi/{name}.json?{QUERY}").leak());
    SwaggerUi::new("/docs").config(Config::new(names.into_iter().map(url)).validator_url("none"))
}

/// Suits a document to a reader who sends its examples by hand. `profile` is the one that it describes.
pub fn adapt(document: &mut Value, profile: Option<&HttpProfile>) {
    let about = document["info"]["description"].as_str().unwrap_or_default();
    let about = format!("[Open the console](/console) to see what each request did.\n\n{about}");
    document["info"]["description"] = about.into();
    for operation in profile.iter().flat_map(|profile| (profile.api)().operations) {
        leave_one_place_for_the_key(document, &operation);
    }
    for operation in children(document.get_mut("paths")).flat_map(|path| children(Some(path))) {
        if let Some(Value::Array(parameters)) = operation.get_mut("parameters") {
            *parameters = parameters.drain(..).flat_map(one_for_each_field).collect();
            parameters.iter_mut().for_each(offer_required_key);
        }
        if let Some(Value::Object(content)) = operation.pointer_mut("/requestBody/content") {
            offer_form_as_text(content);
        }
    }
}

/// The page would make up a value for every field of an object, such as `created[lt]=0`.
fn one_for_each_field(parameter: Value) -> Vec<Value> {
    let Some(fields) = parameter["schema"]["properties"].as_object() else {
        return vec![parameter];
    };
    let field = |(name, schema): (&String, &Value)| {
        let name = format!("{}[{name}]", parameter["name"].as_str().unwrap_or_default());
        json!({ "name": name, "in": parameter["in"], "description": parameter["description"], "schema": schema })
    };
    fields.iter().map(field).collect()
}

/// The page sends nothing while a required parameter is blank. The only headers that are required
/// are idempotency keys, and each gets a new one on every visit.
fn offer_required_key(parameter: &mut Value) {
    if parameter["in"] == "header" && parameter["required"] == true {
        parameter["example"] = Uuid::new_v4().to_string().into();
    }
}

/// For a form's bare media type, the page ignores the examples and makes up a value for every field.
/// With a charset after the type, it offers the examples as text, and sends that text as it is.
fn offer_form_as_text(content: &mut Map<String, Value>) {
    let media_type = BodyFormat::Form.media_type();
    let Some(form) = content.remove(media_type) else { return };
    let form = content.entry(format!("{media_type}; charset=utf-8")).or_insert(form);
    for example in children(form.get_mut("examples")) {
        let mut pairs = Serializer::new(String::new());
        add_pairs(&mut pairs, "", &example["value"]);
        example["value"] = pairs.finish().replace("%5B", "[").replace("%5D", "]").into();
    }
}

fn add_pairs(pairs: &mut Serializer<'_, String>, name: &str, json: &Value) {
    match json {
        Value::Object(fields) => {
            for (field, value) in fields {
                let name = if name.is_empty() { field.clone() } else { format!("{name}[{field}]") };
                add_pairs(pairs, &name, value);
            }
        }
        Value::Array(items) => {
            items.iter().for_each(|item| add_pairs(pairs, &format!("{name}[]"), item));
        }
        _ => {
            pairs.append_pair(name, &json.as_str().map_or_else(|| json.to_string(), Into::into));
        }
    }
}

/// A key typed into the header would be refused for differing from the one in an example's body.
fn leave_one_place_for_the_key(document: &mut Value, operation: &Operation) {
    let [KeySource::Header(header), KeySource::Field(field)] = *operation.key_sources() else {
        return;
    };
    let json = &mut document["paths"][&operation.path][operation.method.to_lowercase()];
    let is_required =
        operation.route().and_then(|route| route.policy()).is_some_and(|it| it.required);
    for parameter in children(json.get_mut("parameters")).filter(|each| each["name"] == header) {
        parameter["required"] = is_required.into();
    }
    let remove = |example: &mut Value| drop(example.as_object_mut().map(|body| body.remove(field)));
    let mut schemas = Vec::new();
    for media in children(json.pointer_mut("/requestBody/content")) {
        children(media.get_mut("examples")).for_each(|example| remove(&mut example["value"]));
        schemas.extend(media["schema"]["$ref"].as_str().map(|name| name.replace('#', "")));
    }
    for schema in schemas {
        children(document.pointer_mut(&format!("{schema}/examples"))).for_each(remove);
    }
}

fn children(json: Option<&mut Value>) -> impl Iterator<Item = &mut Value> {
    let children: Vec<&mut Value> = match json {
        Some(Value::Array(items)) => items.iter_mut().collect(),
        Some(Value::Object(fields)) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    children.into_iter()
}
