//! The OpenAPI documents are fit to be the reference. The harness holds every response to them;
//! these tests hold their examples, webhooks and wording.

pub mod targets;
mod webhooks;

use std::collections::BTreeSet;

use crate::harness::*;

const JSON: &str = "application/json";

fn documents() -> &'static [Document] {
    Target::shared().documents()
}

pub fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// The media type's own examples and its schema's, each checked against the schema.
#[track_caller]
pub fn examples(document: &Document, media: &Value) -> Vec<Value> {
    let named = entries(&media["examples"]).map(|(_, each)| &document.resolve(each)["value"]);
    let of_schema = document.resolve(&media["schema"])["examples"].as_array().into_iter().flatten();
    let all: Vec<Value> = named.chain(of_schema).cloned().collect();
    for example in &all {
        assert_eq!(document.violations(&media["schema"], example), [""; 0], "{example}");
    }
    all
}

#[test]
fn every_body_has_examples_that_run_one_after_another_in_one_account() {
    for document in documents() {
        let app = TestApp::new();
        for operation in &document.operations {
            let content = &operation.definition["requestBody"]["content"];
            let media = entries(content).next().map_or(&Value::Null, |(_, media)| media);
            let examples = examples(document, media);
            // Only a code that this account issued can be paid.
            let needs_none = media.is_null() || operation.path == "/sandbox/v1/pay";
            assert!(needs_none || !examples.is_empty(), "{} has no example", operation.path);

            for mut example in examples {
                let text = example.to_string();
                assert!(!text.contains("http"), "an example must call nobody: {text}");
                targets::fill_in_ids(&app, &mut example);
                let mut call = app.call(&operation.method, &targets::aimed(&app, &operation.path));
                if operation.definition["security"][0].get("adminToken").is_some() {
                    call = call.api_key(&app.target.admin_token);
                }
                if Profile::of(&call.path) == Some(Profile::MercadoPago) {
                    call = call.key(&new_key());
                }
                let reply = call.json(&example).send();
                assert!(reply.status < 300, "{text}: {reply:?}");
                // Faults would pile up on the requests that later examples need.
                if operation.path == "/sandbox/v1/faults" {
                    app.reset();
                }
            }
        }
    }
}

#[test]
fn every_error_response_shows_each_of_its_codes_in_the_apis_own_body() {
    for document in documents() {
        for operation in &document.operations {
            let errors = entries(&operation.definition["responses"]);
            for (status, response) in errors.filter(|(status, _)| !status.starts_with('2')) {
                let (_, media) = entries(&response["content"]).next().unwrap();
                let shown = json!(examples(document, media)).to_string();
                let description = response.string("/description");
                // A decline that shows its order has no code to list.
                let is_decline = status == "402" && !description.contains('`');
                for line in description.lines().filter(|_| !is_decline) {
                    let code = line.split('`').nth(1).unwrap();
                    assert!(shown.contains(&format!("\"{code}\"")), "{} {status}", operation.path);
                }
            }
        }
    }
}

#[test]
fn operations_parameters_and_the_profiles_schemas_are_described() {
    let mut undescribed = Vec::new();
    for document in documents() {
        let mut ids = BTreeSet::new();
        let mut check = |name: String, part: &Value| {
            if part["description"].as_str().is_none_or(str::is_empty) {
                undescribed.push(format!("{} {name}", document.prefix));
            }
        };
        for Operation { definition, .. } in &document.operations {
            let id = definition.string("/operationId");
            assert!(ids.insert(id.clone()), "{id} is used twice");
            check(id.clone(), definition);
            for parameter in definition["parameters"].as_array().into_iter().flatten() {
                check(format!("{id} {}", parameter["name"]), parameter);
            }
        }
        entries(&document.root["components"]["schemas"])
            .for_each(|(name, schema)| check(name.clone(), schema));
    }
    assert_eq!(undescribed, [""; 0]);
}
