//! Card data and API keys reach neither the database, nor the log, nor the journal.

use crate::harness::body::*;
use crate::harness::*;

/// An Amex, whose security code has four digits. Neither value occurs anywhere by chance.
const NUMBER: &str = "371449635398431";
const TYPED: &str = "3714 496353 98431";
const MISTYPED: &str = "371449635398432";
const CVV: &str = "7395";

/// Sends the card along every path that a request can take, the mistaken ones too.
fn spread_the_card(app: &TestApp) {
    let payment = set(card(100, NUMBER), "/card/cvv", CVV);
    let create = app.post(CHARGES, charge_paid_by(payment.clone())).key(&new_key());
    let token = app.post(CARD_TOKENS, set(card_token(TYPED), "/cvv", CVV)).key(&new_key());
    create.send().expect(201);
    let token_id = token.send().expect(201).string("/id");
    app.create(INTENTS, card_intent(100, &token_id));
    let unpaid = app.create(CHARGES, charge(100)).string("/uuid");
    app.post(&format!("{CHARGES}/{unpaid}/pay"), json!([payment]))
        .key(&new_key())
        .send()
        .expect(200);

    let text = create.json_body().to_string();
    let mistakes = [
        create.set("/payments/0/card/number", TYPED),
        create.set("/payments/0/card/number", MISTYPED),
        create.set("/payments/0/card/number", number(NUMBER)),
        create.set("/payments/0/card/cvv", number(CVV)),
        create.set("/payments/0/card/exp_year", NUMBER),
        create.set("/payments/0/card", NUMBER),
        create.set("/payments/0/method", NUMBER),
        create.set("/payments", payment.clone()),
        create.key(&new_key()).set("/payments/0/cartao", json!({"numero": NUMBER, "codigo": CVV})),
        create.raw(&text[..text.len() - 1]),
        create.header("Content-Type", "text/plain"),
        create.header("X-Card", NUMBER).header("Cookie", &app.api_key),
        create.anonymous().header("Authorization", &format!("Bearer {}", app.api_key)),
        token.set("/number", NUMBER),
        token.key(&new_key()).set("/cardNumber", NUMBER).set("/securityCode", CVV),
        app.post(INTENTS, card_intent(100, NUMBER)),
        app.post(INTENTS, set(intent("Pix", 100), "/card", payment["card"].clone()))
            .key(&new_key()),
        app.post(PIX_CHARGES, set(pix_charge(100), "/card", payment["card"].clone()))
            .key(&new_key()),
        app.post("/v1/charge", create.json_body()),
        app.call("GET", &format!("{CHARGES}?card={NUMBER}&api_key={}", app.api_key)),
    ];
    for mistake in mistakes {
        let reply = mistake.send();
        assert!(reply.status < 500, "{reply:?}");
        assert_clean("an answer", &reply.text, app);
    }

    // An abandoned claim keeps its payload.
    for abandoned in [create, token] {
        app.arm_with(json!({"kind": "crash", "path": abandoned.path}));
        abandoned.key(&new_key()).try_send().unwrap_err();
    }

    let form = app.create(CHARGES, charge_paid_by(body::payment("smart_form", 100)));
    let form = app.visit("POST", &form.string("/transactions/0/smart_form/url"));
    for number in [MISTYPED, TYPED] {
        let fields =
            [("holder_name", "A B"), ("exp_month", "1"), ("exp_year", "2060"), ("cvv", CVV)];
        form.form(&[fields.as_slice(), &[("number", number)]].concat()).send();
    }
}

/// Repeats the request's own card and API key in every other place. Each such request works, and its
/// retry replays.
fn repeat_the_secrets(app: &TestApp) {
    let (key, dotted) = (app.api_key.as_str(), TYPED.replace(' ', "."));
    let both = format!("cartão {TYPED}, 99{NUMBER}99, {dotted}, chave {key}");
    let payment = set(set(card(100, NUMBER), "/card/cvv", CVV), "/card/holder_name", TYPED);
    let charge = app.post(&format!("{CHARGES}?reference={NUMBER}&{key}"), charge_paid_by(payment));
    let token = app.post(CARD_TOKENS, set(card_token(TYPED), "/cvv", CVV));
    let intent = app.post(INTENTS, set(intent("Pix", 100), "/metadata", json!({key: [key]})));
    let url = format!("https://shop.invalid/?token={key}");
    let works = [
        charge
            .set("/description", both.as_str())
            .set("/reference", NUMBER)
            .set("/customer/name", both.as_str())
            .set(&format!("/{key}"), number(NUMBER))
            .header("User-Agent", &both)
            .key(&format!("{NUMBER}00000000000000000")),
        token.key(&format!("tok-{NUMBER}")),
        token.set("/idempotencyKey", format!("tok-{TYPED}")),
        intent.set("/returnUrl", url).set("/reference", key).key(&format!("{key}-1")),
        app.post(WITHDRAWALS, withdrawal(100, PIX_KEY)).set("/idempotencyKey", key),
        app.post(PIX_CHARGES, set(pix_charge(100), "/description", key)).key(&format!("{key}-1")),
    ];
    for call in works {
        let (first, retry) = (call.send(), call.send());
        first.expect(201);
        assert_clean("an answer", &first.text, app);
        app.entry(&retry).has(json!({"decision": "replayed"}));
    }
    app.get(&format!("{PIX_CHARGES}/{key}-1")).expect(200);
    assert_eq!(app.list(&format!("{INTENTS}?reference={key}")).len(), 1);
    app.call("PATCH", "/sandbox/v1/account")
        .json(&json!({"name": format!("Loja Sigilosa {key}")}))
        .send()
        .expect(200);

    let (keyed, text) = (token.key(&format!("tok-{NUMBER}")), token.json_body().to_string());
    for mistake in [
        keyed.raw(&text[..text.len() - 1]),
        keyed.json(&json!({"cardNumber": NUMBER})),
        token.key(&new_key()).raw(format!(r#"{{"{key}": 1, "{key}": 2}}"#)),
        token.set("/number", MISTYPED).key(&format!("tok-{MISTYPED}")),
        app.call("GET", &format!("{CHARGES}/{NUMBER}")),
        app.call("GET", &format!("{CHARGES}/{key}")),
        app.call("GET", &format!("{CHARGES}/{key}")).anonymous(),
        app.call("GET", &format!("/sandbox/v1/faults/{key}")),
        app.target.admin("GET", &format!("/nowhere/{}", app.target.admin_token)),
    ] {
        let reply = mistake.send();
        assert!((400..500).contains(&reply.status), "{reply:?}");
    }
}

#[track_caller]
fn assert_clean(place: &str, text: &str, app: &TestApp) {
    let quoted_cvv = format!("\"{CVV}\"");
    let dotted = TYPED.replace(' ', ".");
    let secrets =
        [NUMBER, TYPED, MISTYPED, &dotted, &quoted_cvv, &app.api_key, &app.target.admin_token];
    for line in text.lines() {
        for secret in secrets {
            // A dump shows binary columns in hexadecimal.
            let found = line.contains(secret) || line.contains(&hex::encode(secret));
            assert!(!found, "{place} holds {secret}: {line}");
        }
        // Four digits may be part of an id or a time, so a bare code counts only after its name.
        for after_name in line.split("cvv").skip(1) {
            assert!(
                !after_name.trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with(CVV),
                "{line}"
            );
        }
    }
}

#[test]
fn no_card_number_security_code_or_api_key_is_stored_logged_or_journalled() {
    let database = Database::start();
    let gateway = database.serve().env("UMAVEZ_LOG", "debug").start();
    let app = TestApp::on(Target::of(&gateway), json!({"name": "Loja Sigilosa"}));

    spread_the_card(&app);
    repeat_the_secrets(&app);
    // A probe is logged only at the debug level, so this shows that the level took effect.
    app.get("/healthz").expect(200);
    gateway.wait_for_log("/healthz");

    let (dump, log) = (database.dump(), gateway.log());
    assert!(dump.contains("Loja Sigilosa") && log.contains(CARD_TOKENS), "nothing to search");
    assert_clean("the dump", &dump, &app);
    assert_clean("the log", &log, &app);
    assert_clean("the journal", &json!(app.journal()).to_string(), &app);
    assert!(!dump.contains("sk_test_demo"));
}

#[test]
fn keys_that_differ_only_in_their_card_stay_apart() {
    let app = TestApp::new();
    // Both end in 4242.
    for number in [APPROVED, "4000056655694242"] {
        let key = format!("{number}0000000000000000");
        app.post(CARD_TOKENS, card_token(number)).key(&key).send().expect(201);
        app.post(CHARGES, charge_paid_by(card(100, number))).key(&key).send().expect(201);
    }
    assert_eq!((app.list(CARD_TOKENS).len(), app.list(CHARGES).len()), (2, 2));
}

#[test]
fn what_stands_for_a_secret_in_a_payments_key_does_not_depend_on_the_api_key() {
    let stored_keys = |app: TestApp| {
        let intent = app.post(INTENTS, intent("Pix", 100)).key(&format!("{}-1", app.api_key));
        let charge = app.post(CHARGES, charge_paid_by(card(100, APPROVED)));
        let charge = charge.key(&format!("{APPROVED}0000000000000000"));
        [intent, charge].map(|call| app.entry(&call.send()).string("/key"))
    };
    assert_eq!(stored_keys(TestApp::new()), stored_keys(TestApp::new()));
}
