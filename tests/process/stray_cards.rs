//! A card that is sent in the wrong place reaches neither the database nor the log.

use crate::documents::{entries, examples, targets};
use crate::harness::body::*;
use crate::harness::*;

/// An Amex, whose security code has four digits. No number in a dump begins with a zero, as this code does.
const NUMBER: &str = "371449635398431";
const CODE: &str = "0395";
/// The merchant's own text, where digits alone may be an id and stay exact.
const OWN_TEXT: [&str; 5] =
    ["reference", "external_reference", "transfer_group", "description", "metadata"];
const KEY_FIELDS: [&str; 2] = ["idempotencyKey", "externalId"];

/// Ways to write the card that leave no doubt of what it is.
fn evident_cards() -> [Value; 3] {
    let card = json!({"number": NUMBER, "exp_month": "12", "cvc": CODE});
    [format!("3714 496353 98431 12/30 {CODE}").into(), card.to_string().into(), card]
}

/// Ways to write it that only its digits give away.
fn bare_cards() -> [Value; 3] {
    [number(NUMBER), format!("3714.496353.98431,{CODE}").into(), json!({"a": NUMBER, "b": CODE})]
}

/// It has a UUID's form, which every route accepts.
fn key_with_the_card() -> String {
    format!("{NUMBER}a{}", &new_key().replace('-', "")[16..])
}

fn escaped(card: &Value) -> String {
    let text = card.as_str().map_or_else(|| card.to_string(), str::to_owned);
    String::from_iter(url::form_urlencoded::byte_serialize(text.as_bytes())).replace('+', "%20")
}

/// Adds the path of each field at any depth, and of one unknown field in each object.
fn find_fields(document: &Document, schema: &Value, path: &[String], found: &mut Vec<Vec<String>>) {
    let schema = document.resolve(schema);
    for choice in schema["oneOf"].as_array().into_iter().flatten() {
        find_fields(document, choice, path, found);
    }
    let mut inner =
        Vec::from_iter(entries(&schema["properties"]).map(|(name, field)| (&**name, field)));
    inner.extend(schema.get("items").map(|item| ("0", item)));
    if schema.get("properties").or(schema.get("additionalProperties")).is_some() {
        inner.push(("extra", &Value::Null));
    }
    for (name, field) in inner {
        let path = [path, &[name.into()]].concat();
        find_fields(document, field, &path, found);
        found.push(path);
    }
}

fn put(body: &mut Value, path: &[String], card: Value) {
    match path {
        [] => *body = card,
        [index, rest @ ..] if index == "0" => {
            if body.get(0).is_none() {
                *body = json!([null]);
            }
            put(&mut body[0], rest, card);
        }
        [name, rest @ ..] => put(&mut body[name], rest, card),
    }
}

fn call(app: &TestApp, operation: &Operation, path: &str) -> Call {
    let call = app.call(&operation.method, path).unchecked().key(&new_key());
    match operation.definition["security"][0].get("adminToken") {
        Some(_) => call.api_key(&app.target.admin_token),
        None => call,
    }
}

/// Returns how many of the requests succeeded.
fn fill_each_field(app: &TestApp, document: &Document, operation: &Operation) -> usize {
    let Some((_, media)) = entries(&operation.definition["requestBody"]["content"]).next() else {
        return 0;
    };
    let (mut fields, mut succeeded) = (Vec::new(), 0);
    find_fields(document, &media["schema"], &[], &mut fields);
    let examples = examples(document, media);
    let example_for = |field: &[String]| {
        let depth = |each: &&Value| {
            let has =
                |end: &usize| each.pointer(&format!("/{}", field[..*end].join("/"))).is_some();
            (1..=field.len()).filter(has).count()
        };
        examples.iter().rev().max_by_key(depth).cloned().unwrap_or(json!({}))
    };
    let mut path = targets::aimed(app, &operation.path);
    for field in fields {
        // A key stays exact unless it repeats the body's card, or a retry could pay again.
        if KEY_FIELDS.contains(&&*field[0]) {
            continue;
        }
        let is_own =
            |name: &String| OWN_TEXT.contains(&&**name) || name.to_lowercase().ends_with("url");
        let bare = bare_cards().into_iter().filter(|_| !field.iter().any(is_own));
        let evident = evident_cards().map(|card| (card, key_with_the_card()));
        for (card, key) in bare.map(|card| (card, new_key())).chain(evident) {
            let mut body = example_for(&field);
            body.as_object_mut().map(|all| KEY_FIELDS.map(|name| all.remove(name)));
            targets::fill_in_ids(app, &mut body);
            put(&mut body, &field, card);
            let reply = call(app, operation, &path).key(&key).json(&body).send();
            assert!(reply.status < 500, "{body}: {reply:?}");
            if reply.status < 300 {
                succeeded += 1;
                path = targets::aimed(app, &operation.path);
            }
        }
    }
    succeeded
}

/// Puts the card in the path, in each parameter, in a field's name, and in a body of the wrong format.
fn fill_the_rest(app: &TestApp, operation: &Operation) {
    let with_id = |id: &str| {
        let parts = operation.path.split('/');
        Vec::from_iter(parts.map(|part| if part.starts_with('{') { id } else { part })).join("/")
    };
    let plain = call(app, operation, &with_id("1"));
    let parameters = operation.definition["parameters"].as_array().into_iter().flatten();
    let names = parameters.filter(|each| each["in"] == "query").map(|each| each.string("/name"));
    let mut calls = Vec::new();
    for name in names.chain(["extra".into()]) {
        let bare = bare_cards().into_iter().filter(|_| !OWN_TEXT.contains(&&*name));
        for card in bare.chain(evident_cards()) {
            calls.push(call(app, operation, &format!("{}?{name}={}", plain.path, escaped(&card))));
        }
    }
    for card in bare_cards().iter().chain(&evident_cards()) {
        calls.push(call(app, operation, &format!("{}?{}", plain.path, escaped(card))));
        calls.push(plain.header("User-Agent", &card.to_string()));
        // `pix` finds a charge by its key, which stays exact.
        if operation.method != "GET" || !operation.path.starts_with("/pix/") {
            calls.push(call(app, operation, &with_id(&escaped(card))));
            calls.push(call(app, operation, &format!("{}/{}", with_id("1"), escaped(card))));
        }
        if operation.method != "GET" {
            let as_json = plain.raw(json!({"source": card}).to_string());
            calls.push(as_json.header("Content-Type", "application/x-www-form-urlencoded"));
            calls.push(plain.key(&new_key()).json(&json!({card.to_string(): 1})));
        }
    }
    for call in calls {
        let reply = call.send();
        assert!(reply.status < 500, "{reply:?}");
    }
}

fn leaks(text: &str) -> Vec<String> {
    let is_joined = |letter: char| letter.is_alphanumeric() || "-.+/".contains(letter);
    let leaks = |line: &&str| {
        let bare = line.replace(|letter: char| !letter.is_alphanumeric(), "");
        let has_code = line.split(|letter| !is_joined(letter)).any(|word| word == CODE);
        // A dump shows binary columns in hexadecimal.
        has_code || bare.contains(NUMBER) || bare.contains(&hex::encode(NUMBER))
    };
    let escapes = ["%20", "%22", "%2C", "%2F", "%3A"];
    let text = escapes.iter().fold(text.to_owned(), |text, escape| text.replace(escape, " "));
    text.lines().filter(leaks).map(|line| format!("{line:.1500}")).collect()
}

#[track_caller]
fn assert_nothing_leaked(database: &Database, gateway: &Gateway) {
    let (dump, log) = (database.dump(), gateway.log());
    assert!(dump.contains("/stripe/v1/") && log.contains("/stripe/v1/"), "nothing to search");
    let found = [leaks(&dump), leaks(&log)].concat();
    assert!(
        found.is_empty(),
        "{} lines, such as:\n{}",
        found.len(),
        found[..found.len().min(5)].join("\n")
    );
}

#[test]
fn a_card_in_any_field_of_any_route_is_not_stored_or_logged() {
    let database = Database::start();
    let gateway = database.serve().start();
    let target = Target::of(&gateway);
    // An account is deleted when it is dropped, so each is kept until the dump is made.
    let mut apps = Vec::new();
    for document in target.documents() {
        let mut succeeded = 0;
        for operation in &document.operations {
            let app = TestApp::on(target.clone(), json!({"balanceCents": 1_000_000_000}));
            fill_the_rest(&app, operation);
            succeeded += fill_each_field(&app, document, operation);
            apps.push(app);
        }
        assert!(succeeded > 0, "{} refused every request, so it stored little", document.prefix);
    }
    assert_nothing_leaked(&database, &gateway);
}

#[test]
fn a_refused_request_keeps_no_card_that_its_key_repeats() {
    let database = Database::start();
    let gateway = database.serve().start();
    let app = TestApp::on(Target::of(&gateway), json!({}));
    for call in [
        app.post(stripe::INTENTS, set(stripe::intent(100), "/source", json!({"number": NUMBER}))),
        app.post(stripe::INTENTS, set(stripe::intent(100), "/payment_method", NUMBER)),
        app.post(&format!("{}/{NUMBER}/detach", stripe::METHODS), json!({})),
        app.post(mercadopago::PAYMENTS, mercadopago::card_payment(100, NUMBER)),
        app.post(INTENTS, card_intent(100, NUMBER)),
        app.post(PIX_CHARGES, json!({"paidWith": NUMBER})),
        app.post(PIX_CHARGES, json!({})).raw(format!("pay {NUMBER}")),
    ] {
        let reply = call.key(&format!("pay-{NUMBER}")).send();
        assert!((400..500).contains(&reply.status), "{reply:?}");
        assert!(app.entry(&reply).string("/key").starts_with("pay-CARD_"), "{reply:?}");
    }
    assert_nothing_leaked(&database, &gateway);
}

#[test]
fn a_merchants_id_that_has_a_cards_form_stays_exact_in_its_key_and_its_own_text() {
    let app = TestApp::new();
    let mut body = mercadopago::payment("pix", 100);
    let own = json!({"external_reference": NUMBER, "description": format!("Pedido {NUMBER}"), "metadata": {"order_id": NUMBER}});
    entries(&own).for_each(|(name, value)| body[name] = value.clone());
    body["additional_info"] = json!({"items": [{"id": NUMBER}]});

    let reply = app.post(mercadopago::PAYMENTS, body).key(NUMBER).send();

    reply.expect(201).has(own);
    app.entry(&reply).has(json!({"key": NUMBER}));
    let search = format!("{}/search?external_reference={NUMBER}", mercadopago::PAYMENTS);
    app.get(&search).expect(200).has(json!({"paging": {"total": 1}}));
}
