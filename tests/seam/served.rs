//! The provider is served, documented, faulted and journalled like any other.

use std::process::Command;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::harness::body::*;
use crate::harness::*;

/// An Amex, whose security code has four digits. Neither value occurs anywhere by chance.
const NUMBER: &str = "371449635398431";
const CODE: &str = "7395";
const FORM: &str = "application/x-www-form-urlencoded";

static STACK: LazyLock<Stack> = LazyLock::new(|| Stack::dedicated(1));

fn app() -> TestApp {
    TestApp::on(STACK.target(), json!({}))
}

fn sale(app: &TestApp, ticket: &str, number: &str, more: &[(&str, &str)]) -> Call {
    let code = if number == NUMBER { CODE } else { "123" };
    let card = [
        ("source[pan]", number),
        ("source[cvc]", code),
        ("source[month]", "03"),
        ("source[year]", "60"),
    ];
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("{}:", app.api_key)));
    let call = app.call("PUT", &format!("/acme/tickets/{ticket}")).header("Authorization", &basic);
    call.form(&[&card, more].concat())
}

tests! {
    fn a_put_with_its_key_in_the_path_pays_once() {
        let app = app();
        let call = sale(&app, "order%201", APPROVED, &[("cents", "1000")]);
        let (first, again) = (call.send(), call.api_key(&app.api_key).send());

        let payment = first.expect(200);
        payment.has(json!({"cents": 1000, "state": "paid"}));
        assert_eq!(again.expect(200), payment);
        assert_eq!([first.header("Acme-Replayed"), again.header("Acme-Replayed")], [None, Some("true")]);
        app.entry(&again).has(json!({"method": "PUT", "key": "order 1", "decision": "replayed"}));
        sale(&app, "order%201", APPROVED, &[("cents", "2000")]).send().expect(409);
        assert_eq!(app.balance(), OPENING_BALANCE + 990);

        let unauthorized = call.anonymous().send();
        assert_eq!(unauthorized.header("WWW-Authenticate"), Some(r#"Basic realm="Umavez""#));
        assert!(call.json(&json!({"cents": 1})).send().expect(415).string("/why").contains(FORM));
        let malformed = sale(&app, "2", APPROVED, &[("cents", "ten")]).send().expect(400);
        assert!(malformed.string("/why").starts_with("cents must be an integer"));
    }

    fn its_numeric_ids_work_in_its_own_paths_the_journal_and_the_control_api() {
        let app = app();
        let id = sale(&app, "1", UNDECIDED, &[("cents", "1000")]).send().expect(200).int("/id");
        app.settle(&id.to_string(), "succeeded");
        app.get(&format!("/acme/payments/{id}")).expect(200).has(json!({"id": id, "state": "paid"}));
        json!(app.events()).has(json!([{"type": "money.received", "body": {"data": {"id": id}}}]));

        let hinted = app.get(&format!("/acme/payments/{id}?hints[]=a&hints%5B%5D=b"));
        assert_eq!(hinted.header("Acme-Hints"), Some("a, b"));
        app.entry(&hinted).has(json!({"query": "hints[]=a&hints%5B%5D=b"}));

        // No id is a card's number, so one that is sent in its place can be kept out.
        let mistaken = app.get(&format!("/acme/payments/{APPROVED}"));
        app.entry(&mistaken).has(json!({"path": "/acme/payments/[card]", "status": 404}));
    }

    fn an_error_replays_under_a_key_header_of_its_own() {
        let app = app();
        let id = sale(&app, "1", APPROVED, &[("cents", "1000")]).send().expect(200).int("/id");
        let refund = app.call("DELETE", &format!("/acme/payments/{id}")).form(&[("cents", "1001")]);
        refund.key("ignored").send().expect(400).has(json!({"fault": "idempotency_key_required"}));

        let refund = refund.header("Acme-Ticket", "return-1");
        let (first, again) = (refund.send(), refund.send());
        first.expect(422).has(json!({"fault": "refund_exceeds_payment"}));
        assert_eq!((again.expect(422), again.header("Acme-Replayed")), (first.json, Some("true")));

        let misspelt = refund.header("Acme-Ticket", "return-2").form(&[("cent", "5")]).send();
        assert!(misspelt.expect(400).string("/why").contains("did you mean cents?"));
        assert!(app.operations("refund").is_empty());
    }

    fn its_card_is_not_stored_logged_or_journalled() {
        let app = app();
        let call = sale(&app, &format!("ticket-{NUMBER}"), NUMBER, &[("cents", "1000"), ("memo", NUMBER)]);
        let entry = app.entry(&call.send());
        entry.has(json!({"status": 200, "request": {"source": {"pan": "[card ending 8431]", "cvc": "[not kept]"}}}));
        app.entry(&call.send()).has(json!({"decision": "replayed"}));
        sale(&app, NUMBER, NUMBER, &[("cents", "none")]).send().expect(400);

        for kept in [STACK.database.dump(), STACK.gateways[0].log()] {
            assert!(kept.contains("/acme/tickets/ticket-"), "nothing to search");
            assert!(!kept.contains(NUMBER) && !kept.contains(&format!("\"{CODE}\"")));
        }
    }

    fn a_fault_hits_its_put_by_default_or_by_its_path() {
        let app = app();
        let by_path = json!({"kind": "drop_response", "path": "/acme/tickets/*"});
        for (ticket, fault) in [("1", json!({"kind": "drop_response"})), ("2", by_path)] {
            let (call, fault) = (sale(&app, ticket, APPROVED, &[("cents", "1000")]), app.arm_with(fault));
            Wire::to(&call).exchange(&call).assert_nothing();
            assert_eq!((fault.fired(), call.send().header("Acme-Replayed")), (1, Some("true")));
        }
        assert_eq!(app.operations("payment_intent").len(), 2);
        app.get("/sandbox/v1/verdict").expect(200).has(json!({"result": "pass"}));
        app.arm_with(json!({"kind": "webhook_drop", "event": "money.received"}));
    }

    fn it_is_listed_and_documented() {
        let app = app();
        let listed = app.get("/profiles.json").expect(200).list("");
        listed.last().unwrap().has(json!({"name": "acme", "prefix": "/acme"}));

        let document = app.get("/openapi/acme.json").expect(200);
        let (pay, refund) = (&document["paths"]["/tickets/{ticket}"]["put"], &document["paths"]["/payments/{id}"]["delete"]);
        pay.has(json!({"requestBody": {"content": {FORM: {"schema": {"$ref": "#/components/schemas/Sale"}}}}}));
        assert!(pay.string("/description").contains("required, in `ticket`"), "{pay}");
        refund["parameters"][1].has(json!({"name": "Acme-Ticket", "in": "header", "required": true}));
        assert!(refund.string("/description").contains("a failure is replayed"), "{refund}");
        assert!(refund.string("/responses/422/description").contains("refund_exceeds_payment"));
        document["components"]["securitySchemes"].has(json!({"apiKey": {"scheme": "basic"}, "apiKey2": {"scheme": "bearer"}}));
        assert!(document["webhooks"]["money.received"].is_object());

        let sandbox = app.get("/openapi/sandbox.json").expect(200);
        assert!(sandbox.list("/components/schemas/FaultMethod/enum").contains(&json!("PUT")));
        app.get("/api/v1/tickets/1").refused(404).says("the prefix /acme");
    }

    fn the_consoles_curl_repeats_its_request() {
        let app = app();
        let first = sale(&app, "1", APPROVED, &[("cents", "1000"), ("memo", "a & 'b'")]).send();
        let id = app.entry(&first).string("/id");
        let page = app.get(&format!("/console/accounts/{}/requests/{id}", app.id)).text;
        let (_, command) = page.split_once(" id=\"curl-").unwrap().1.split_once('>').unwrap();
        let command = command.split_once("</pre>").unwrap().0.replace("&quot;", "\"").replace("&amp;", "&");

        let mut shell = Command::new("sh");
        shell.args(["-c", &command]).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        assert!(shell.env("UMAVEZ_API_KEY", &app.api_key).output().unwrap().status.success(), "{command}");
        app.journal()[0].has(json!({"decision": "replayed", "firstRequestId": id}));
    }
}
