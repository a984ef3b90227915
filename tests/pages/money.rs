//! What an operation's page says of its money.

use super::*;

/// The list at the top of an operation's page.
fn summary(app: &TestApp, id: &str) -> String {
    let page = Visitor::owner_of(app).page(&format!("/operations/{id}"));
    text_of(&between(&page, "<dl class=\"facts columns\">", "</dl>")[0])
}

#[test]
fn a_refunded_intent_says_how_much_was_refunded() {
    let app = TestApp::new();
    let id = app.create(stripe::INTENTS, stripe::payment(10_000)).string("/id");
    assert!(!summary(&app, &id).contains("refunded"));

    for (amount, refunded) in [(3_000, "R$ 30,00"), (7_000, "R$ 100,00")] {
        app.create(stripe::REFUNDS, json!({"payment_intent": id, "amount": amount}));

        let words = format!("R$ 100,00 paid, {refunded} refunded");
        for text in [summary(&app, &id), Visitor::owner_of(&app).cards().concat()] {
            assert!(text.contains(&words), "{text}");
        }
    }
}

#[test]
fn a_fee_is_shown_as_charged_only_on_money_that_moved() {
    let app = TestApp::new();
    let by_card =
        |number| app.create(CHARGES, card_charge(None, number)).string("/transactions/0/uuid");
    let pix = || app.create(PIX_CHARGES, pix_charge(10_000)).string("/id");
    let (expired, failed) = (pix(), app.create(WITHDRAWALS, withdrawal(10_000, FAILING_KEY)));
    app.settle(&expired, "expired");
    app.advance(1);

    for id in [by_card(DECLINED), expired, failed.string("/id")] {
        let text = summary(&app, &id);
        assert!(text.contains("no money moved") && !text.contains("Fee"), "{text}");
    }
    assert!(summary(&app, &pix()).contains("FeeR$ 1,00, if it goes through"));
    assert!(summary(&app, &by_card(APPROVED)).contains("FeeR$ 1,00Method"));
}

#[test]
fn every_currency_has_a_thousands_separator() {
    let app = TestApp::new();
    for (currency, cents, written) in [
        ("usd", 99_999, "USD 999.99"),
        ("usd", 100_000, "USD 1,000.00"),
        ("eur", 12_345_678, "EUR 123,456.78"),
        ("brl", 12_345_678, "R$ 123.456,78"),
    ] {
        let payment = set(stripe::payment(cents), "/currency", currency);
        let text = summary(&app, &app.create(stripe::INTENTS, payment).string("/id"));
        assert!(text.contains(&format!("Amount{written}")), "{text}");
    }
}
