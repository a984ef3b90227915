//! The OpenAPI documents are fit to be the reference. The harness holds every response to them;
//! these tests hold their examples, webhooks and wording.

use std::collections::BTreeSet;

use crate::harness::body::*;
use crate::harness::*;

const JSON: &str = "application/json";

fn documents() -> &'static [Document] {
    Target::shared().documents()
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// The media type's own examples and its schema's, each checked against the schema.
#[track_caller]
fn examples(document: &Document, media: &Value) -> Vec<Value> {
    let named = entries(&media["examples"]).map(|(_, each)| &document.resolve(each)["value"]);
    let of_schema = document.resolve(&media["schema"])["examples"].as_array().into_iter().flatten();
    let all: Vec<Value> = named.chain(of_schema).cloned().collect();
    for example in &all {
        assert_eq!(document.violations(&media["schema"], example), [""; 0], "{example}");
    }
    all
}

/// The path, with a new resource of the kind that it acts on in place of its parameter.
fn aimed(app: &TestApp, path: &str) -> String {
    let Some((collection, rest)) = path.split_once("/{") else { return path.into() };
    let id = match collection {
        CHARGES => app.create(CHARGES, charge(14_990)).string("/uuid"),
        "/v1/transactions" => app
            .create(CHARGES, charge_paid_by(card(14_990, APPROVED)))
            .string("/transactions/0/uuid"),
        INTENTS => {
            app.create(INTENTS, card_intent(14_990, &app.card_token(APPROVED))).string("/id")
        }
        "/sandbox/v1/operations" => app.create(PIX_CHARGES, pix_charge(14_990)).string("/id"),
        _ => panic!("make something under {collection}"),
    };
    format!("{collection}/{id}{}", rest.split_once('}').unwrap().1)
}

#[test]
fn every_body_has_examples_that_run_one_after_another_in_one_account() {
    for document in documents() {
        let app = TestApp::new();
        for operation in &document.operations {
            let media = &operation.definition["requestBody"]["content"][JSON];
            let examples = examples(document, media);
            // Only a code that this account issued can be paid.
            let needs_none = media.is_null() || operation.path == "/sandbox/v1/pay";
            assert!(needs_none || !examples.is_empty(), "{} has no example", operation.path);

            for mut example in examples {
                let text = example.to_string();
                assert!(!text.contains("http"), "an example must call nobody: {text}");
                if let Some(token) = example.get_mut("cardToken") {
                    *token = app.card_token(APPROVED).into();
                }
                let mut call = app.call(&operation.method, &aimed(&app, &operation.path));
                if operation.definition["security"][0].get("adminToken").is_some() {
                    call = call.api_key(&app.target.admin_token);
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
                for line in response.string("/description").lines() {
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

/// Ends an operation of each kind in each way that it can end.
fn cause_every_event(app: &TestApp) {
    let post = |path: String| app.post(&path, json!({})).send().json;
    let paid = app.create(CHARGES, charge_paid_by(card(100, APPROVED)));
    post(format!("/v1/transactions/{}/refund", paid.string("/transactions/0/uuid")));
    app.create(CHARGES, charge_paid_by(card(100, DECLINED)));
    app.create(CHARGES, charge_paid_by(payment("pix", 100)));
    post(format!("{CHARGES}/{}/cancel", app.create(CHARGES, charge(100)).string("/uuid")));

    app.create(INTENTS, card_intent(100, &app.card_token(DECLINED)));
    app.create(INTENTS, intent("Pix", 100));
    for outcome in ["succeeded", "failed"] {
        let paid = app.create(INTENTS, card_intent(100, &app.card_token(APPROVED))).string("/id");
        app.settle(&post(format!("{INTENTS}/{paid}/refund-requests")).string("/id"), outcome);
    }
    for key in [PIX_KEY, FAILING_KEY] {
        app.create(WITHDRAWALS, withdrawal(100, key));
        app.create(TRANSFERS, transfer(100, key));
    }
    app.settle(&app.create(PIX_CHARGES, pix_charge(100)).string("/id"), "succeeded");
    app.create(PIX_CHARGES, pix_charge(100));
    app.advance(2 * DAY);
}

#[test]
fn every_documented_webhook_is_sent_with_the_documented_body_and_headers() {
    let (app, receiver) = TestApp::with_receiver();
    cause_every_event(&app);

    let hooks = documents().iter().flat_map(|document| {
        entries(&document.root["webhooks"]).map(move |(event, item)| (event, document, item))
    });
    let mut documented = BTreeSet::new();
    for (event, document, item) in hooks {
        documented.insert(event.clone());
        for delivery in receiver.deliveries().iter().filter(|each| each.event() == *event) {
            let schema = &item["post"]["requestBody"]["content"][JSON]["schema"];
            assert_eq!(document.violations(schema, &delivery.json), [""; 0], "{delivery:?}");
            for header in item.list("/post/parameters") {
                assert_ne!(delivery.header(&header.string("/name")), "");
            }
        }
    }
    assert!(!documented.is_empty());
    assert_eq!(BTreeSet::from_iter(receiver.events()), documented);
}
