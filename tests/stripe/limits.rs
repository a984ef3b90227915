//! What an intent may be changed to, and what a request may ask for.

use super::*;

const BOLETO_DATA: &str =
    "payment_method_data[type]=boleto&payment_method_data[boleto][tax_id]=000.000.000-00";

#[test]
fn str_11_an_update_is_held_to_the_least_amount_of_the_currency_that_it_leaves() {
    let app = TestApp::new();
    let dollars = app.make(INTENTS, "amount=2000&currency=usd");
    let pounds = app.make(INTENTS, "amount=2000&currency=gbp");
    app.act(&pounds, "", "amount=40").expect(200);

    for (intent, form) in [(&dollars, "amount=40"), (&pounds, "currency=usd")] {
        let too_small = json!({"error": {"code": "amount_too_small", "param": "amount"}});
        app.act(intent, "", form).expect(400).has(too_small);
    }
    app.reread(&dollars).has(json!({"amount": 2000}));
    app.reread(&pounds).has(json!({"amount": 40, "currency": "gbp"}));
}

#[test]
fn a_later_list_of_types_replaces_only_the_list_of_its_own_name() {
    let app = TestApp::new();
    let intent = app.make(INTENTS, "amount=5990&currency=brl&payment_method_types[]=card");
    let by_pix =
        |list: &str| app.act(&intent, "/confirm", &format!("payment_method_data[type]=pix&{list}"));

    by_pix("excluded_payment_method_types[]=boleto").says("does not take").expect(400);
    by_pix("allowed_payment_method_types[]=pix").says("no kind of payment method").expect(400);
    app.act(&intent, "", "excluded_payment_method_types[]=boleto").expect(200);
    let types = "payment_method_types[]=pix&payment_method_types[]=boleto";
    app.act(&intent, "", types).expect(200);
    app.act(&intent, "/confirm", BOLETO_DATA).says("does not take").expect(400);
    by_pix(types).expect(200).has(json!({"status": "requires_action"}));
}

#[test]
fn str_10_the_balance_refuses_an_unknown_parameter() {
    let refusal = TestApp::new().get("/stripe/v1/balance?colour=blue").expect(400);
    refusal.has(json!({"error": {"code": "parameter_unknown", "param": "colour"}}));
}

#[test]
fn str_8_no_answer_says_when_to_retry() {
    let app = TestApp::new();
    for status in [429, 503] {
        app.arm_with(json!({"kind": "reject", "status": status}));
        let reply = app.pay("visa").send();
        assert_eq!((reply.status, reply.header("Retry-After")), (status, None));
    }
}
