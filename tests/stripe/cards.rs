//! What is kept of a card.

use super::*;

fn typed(number: &str, month: &str, year: &str, cvc: &str) -> String {
    format!(
        "type=card&card[number]={number}&card[exp_month]={month}&card[exp_year]={year}&card[cvc]={cvc}"
    )
}

#[test]
fn no_card_number_or_cvc_is_stored_logged_or_sent_back() {
    // An Amex, whose code has four digits.
    const NUMBER: &str = "371449635398431";
    const CVC: &str = "7395";
    let stack = Stack::dedicated(1);
    let app = TestApp::on(stack.target(), json!({}));
    let card = typed(NUMBER, "12", "2060", CVC);
    let inline = card
        .replace("type=", "payment_method_data[type]=")
        .replace("card[", "payment_method_data[card][");
    let payment = app.submit(
        INTENTS,
        &format!("{PAYMENT}&{inline}&description={NUMBER}&metadata[{NUMBER}]={NUMBER}"),
    );
    let mut seen = String::new();
    for (call, status) in [
        (app.submit("/payment_methods", &card).key(&format!("card-{NUMBER}")), 200),
        (payment.key("pay"), 200),
        (payment.key("pay"), 200),
        (app.submit("/payment_methods", &card).key("pay"), 400),
        (app.submit("/payment_methods", &typed(NUMBER, NUMBER, "2060", CVC)), 402),
        (app.submit("/payment_methods", &format!("{card}&{NUMBER}=1")), 400),
        (app.submit(INTENTS, &format!("{PAYMENT}&{card}")), 400),
        (app.submit(INTENTS, &format!("{PAYMENT}&payment_method={NUMBER}")), 400),
        (app.pay(&format!("visa&expand[]={NUMBER}")), 400),
        (app.submit("/customers", &card.replace("card[", "source[")), 400),
        (app.submit("/tokens", &card), 404),
        (app.submit(&format!("/payment_methods/{NUMBER}/attach"), ""), 404),
        (app.call("GET", &format!("/stripe/v1/charges?customer={NUMBER}&card[cvc]={CVC}")), 400),
    ] {
        seen += &call.send().expect(status).to_string();
    }
    app.arm("crash");
    payment.key("abandoned").try_send().unwrap_err();

    seen += &(stack.database.dump() + &stack.gateways[0].log());
    assert!(seen.contains("8431"));
    let mut words =
        seen.split(|letter: char| !letter.is_ascii_alphanumeric() && !"-.".contains(letter));
    let leak = words.find(|word| word.contains(NUMBER) || *word == CVC);
    assert_eq!(leak, None, "{:?}", seen.lines().find(|line| line.contains(NUMBER)));
}

#[test]
fn a_cards_fingerprint_is_its_accounts_own_and_outlasts_the_api_key() {
    let database = Database::start();
    let start = |key: &str| database.serve().env("UMAVEZ_API_KEY", key).start();
    let save = |app: &TestApp| {
        let numbers =
            ["4242424242424242", "4000000000000002", "4000000760000002", "4716531693576325"];
        numbers.map(|number| app.make("/payment_methods", &typed(number, "12", "2060", "123")))
    };
    let prints =
        |methods: &[Value; 4]| methods.clone().map(|each| each.string("/card/fingerprint"));
    let old = start("sk_test_old");
    let mut app = TestApp::existing(Target::of(&old), "sk_test_old");
    let stored = save(&app);
    let first = prints(&stored);

    let new = start("sk_test_new");
    app.api_key = "sk_test_new".into();

    assert_eq!(prints(&stored.map(|method| app.reread(&method))), first);
    assert_eq!(prints(&save(&app)), first);
    let strangers = prints(&save(&TestApp::on(Target::of(&new), json!({}))));
    assert_eq!(std::collections::BTreeSet::from_iter(first.iter().chain(&strangers)).len(), 8);
}
