//! `/docs`, where a person reads the OpenAPI documents and tries their examples.

use serde_json::Value;
use umavez_gateway::KeySource;
use utoipa_swagger_ui::{Config, SwaggerUi, Url};

use crate::profile::{HttpProfile, Operation};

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
