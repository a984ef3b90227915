//! What a client sends stays text, in every page and in the copied curl.

use super::curl::repeat;
use super::*;

const HOSTILE: &str = r#""'><u id=x></script>$(touch made)`touch made`\ !é"#;

/// Puts the text wherever a client can, and gives a page for the payer.
fn send_hostile_text(app: &TestApp) -> String {
    let customer = json!({"name": HOSTILE, "document": CPF});
    let order = json!({
        "amount": 100, "paymentMethod": "Pix", "customer": customer, "reference": HOSTILE, "description": HOSTILE,
        "metadata": {HOSTILE: HOSTILE}, HOSTILE: 1, "returnUrl": format!("https://shop.invalid/#{HOSTILE}"),
    });
    let create = app.post(INTENTS, order).key(HOSTILE).header("User-Agent", HOSTILE);
    app.settle(&create.send().expect(201).string("/id"), "succeeded");
    create.set("/metadata", json!({HOSTILE: 2})).send().expect(409);
    let second = create.key("second").send().expect(201);
    app.get("/api/v1/paymentintents?reference=%3Cu%20id=x%3E'$(touch${IFS}made)[1-2]").expect(200);
    app.call("POST", "/api/v1/';touch${IFS}made;'").send().expect(404);
    app.call("`x`'", "/api/v1/balance").unchecked().send().expect(405);
    Visitor::owner_of(app).payer_path(&second.string("/id"))
}

#[test]
fn no_page_lets_text_become_markup_and_each_has_a_strict_policy() {
    let app = TestApp::with(json!({"name": HOSTILE}));
    let payer_path = send_hostile_text(&app);
    let admin = Visitor::with(&app.target.admin_token, &app);
    let searches =
        ["?q=%22%3E%3Cu+id=x%3E", "?before=%3Cu+id=x%3E", "/operations?%3Cu+id=x%3E=1", "/nothing"];
    let pages = every_page(&app).into_iter().chain(searches.map(String::from));
    let paths = pages
        .map(|rest| format!("{}{rest}", admin.home))
        .chain(["/console".into(), payer_path.clone()]);

    for path in paths {
        let reply = admin.call("GET", &path).send();
        assert!(
            !reply.text.contains("<u id") && reply.text.matches("</script").count() == 1,
            "{path}"
        );
        let policy = reply.header("Content-Security-Policy").unwrap_or_else(|| panic!("{path}"));
        assert!(policy.starts_with("default-src 'none'; script-src 'self'; style-src 'self';"));
        assert!(!policy.contains("unsafe") && !policy.contains('*'), "{policy}");
        assert_eq!(policy.contains("frame-ancestors 'none'"), path != payer_path, "{path}");
        assert_eq!(reply.header("Cache-Control"), Some("no-store"));
        for source in between(&reply.text, " src=\"", "\"") {
            assert!(source.starts_with("/assets/") || source.starts_with("data:"), "{source}");
        }
    }
    assert!(text_of(&purchase_cards(&admin.page("")).concat()).contains(HOSTILE));
    assert!(text_of(&admin.call("GET", &payer_path).send().text).contains(HOSTILE));
}

#[test]
fn the_copied_curl_sends_the_same_request_and_runs_nothing_else() {
    let app = TestApp::new();
    send_hostile_text(&app);
    for entry in app.journal() {
        let repeated = repeat(&app, &entry);
        for field in ["method", "path", "query", "key", "request"] {
            assert_eq!(repeated[field], entry[field], "{field}");
        }
    }
}

#[test]
fn an_identifier_that_passes_the_luhn_check_stays_exact() {
    let (app, key, reference) = (TestApp::new(), "pedido-20261231-00003", "1798760303006");
    let order =
        set(set(intent("Pix", 100), "/reference", reference), "/metadata", json!({key: key}));
    for call in [app.post(INTENTS, order), app.post(PIX_CHARGES, pix_charge(100))] {
        let entry = app.entry(&call.key(key).send());
        entry.has(json!({"key": key, "request": call.json_body()}));
        repeat(&app, &entry).has(json!({"decision": "replayed"}));
    }
    let path = format!("{PIX_CHARGES}/{key}");
    app.entry(&app.get(&path)).has(json!({"path": path, "key": key, "status": 200}));
    let query = format!("reference={reference}");
    app.entry(&app.get(&format!("{INTENTS}?{query}"))).has(json!({"query": query}));
    assert!(!Visitor::owner_of(&app).page("").contains("[card]"));
}

#[test]
fn a_client_that_looks_such_a_reference_up_before_a_new_key_passes() {
    let (app, reference) = (TestApp::new(), "1798760303006");
    let call = app.post(INTENTS, set(intent("Pix", 100), "/reference", reference));
    app.arm("drop_request");
    call.key("first").try_send().unwrap_err();
    assert!(app.list(&format!("{INTENTS}?reference={reference}")).is_empty());
    call.key("second").send().expect(201);

    app.get("/sandbox/v1/verdict").expect(200).has(json!({"result": "pass"}));
}

#[test]
fn no_page_has_a_card_number() {
    let (app, number) = (TestApp::new(), "5200828282828210");
    app.create(CHARGES, card_charge(None, number));
    let visitor = Visitor::owner_of(&app);
    for rest in every_page(&app) {
        assert!(!visitor.page(&rest).contains(number), "{rest}");
    }
}
