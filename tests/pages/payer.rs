//! The payer's pages. `profiles/payer_links.rs` follows the links that the APIs hand out.

use super::*;

const NAMES: [&str; 5] = ["number", "holder_name", "exp_month", "exp_year", "cvv"];
const CLEAN: [&str; 5] = ["5555555555554444", "CLIENTE TESTE", "3", "2060", "987"];

fn open(app: &TestApp, method: &str) -> String {
    let charge = app.create(CHARGES, charge_paid_by(payment(method, 123_456)));
    Visitor::owner_of(app).payer_path(&charge.string("/transactions/0/uuid"))
}

fn fill_in(app: &TestApp, path: &str, typed: [&str; 5]) -> Call {
    app.target.call("POST", path).form(&Vec::from_iter(NAMES.into_iter().zip(typed)))
}

fn page(app: &TestApp, path: &str) -> String {
    text_of(&app.target.call("GET", path).send().text)
}

#[test]
fn each_method_pays_once_however_many_times_it_is_clicked() {
    let app = TestApp::new();
    for method in ["pix", "boleto", "smart_form"] {
        let path = open(&app, method);
        let shown = page(&app, &path);
        assert!(shown.contains("R$ 1.234,56") && shown.contains("Sandbox"), "{shown}");

        for reply in all_at_once(vec![fill_in(&app, &path, CLEAN); 6]) {
            assert_eq!(reply.header("Location"), Some(&*path), "{reply:?}");
        }
        assert!(page(&app, &path).contains("Pagamento aprovado"));
    }
    assert_eq!(app.balance(), OPENING_BALANCE + 3 * 122_221);
}

#[test]
fn the_card_form_takes_what_people_type() {
    let app = TestApp::new();
    for typed in [
        [" 5555 5555 5555 4444 ", " joão da silva ", "03", "60", " 987 "],
        ["5555-5555-5555-4444", "J", "03 / 60", "", "987"],
        ["5555.5555\u{a0}5555.4444", "J", "3/2060", "2060", "087"],
    ] {
        fill_in(&app, &open(&app, "smart_form"), typed).send().expect(303);
        app.operations("transaction")[0].has(json!({"status": "paid"}));
    }
}

#[test]
fn a_mistake_is_named_in_portuguese_and_the_number_and_code_never_come_back() {
    let app = TestApp::new();
    let path = open(&app, "smart_form");
    let mistakes = [
        ("5555555555554445", "número do cartão"),
        (" ", "nome que está"),
        ("13", "mês de validade"),
        ("3", "ano de validade"),
        ("9876", "código de segurança"),
    ];
    for (position, (wrong, words)) in mistakes.into_iter().enumerate() {
        let mut typed = CLEAN;
        typed[position] = wrong;
        let reply = fill_in(&app, &path, typed).send();

        reply.expect(422);
        assert!(
            reply.text.contains(words) && reply.text.matches("aria-invalid").count() == 1,
            "{reply:?}"
        );
        let mut kept = vec!["CLIENTE TESTE", "03", "2060"];
        match position {
            1 => kept[0] = "",
            2 | 3 => drop(kept.remove(position - 1)),
            _ => {}
        }
        assert_eq!(between(&reply.text, "value=\"", "\""), kept);
        assert!(!reply.text.contains("555555") && !reply.text.contains("987"));
    }
    let in_the_wrong_boxes = ["CLIENTE", "5555555555554444", "5555555555554444", "987", "03"];
    let reply = fill_in(&app, &path, in_the_wrong_boxes).send();
    assert!(reply.status == 422 && !reply.text.contains("value="), "{reply:?}");
    app.operations("transaction")[0].has(json!({"status": "pending"}));
}

#[test]
fn a_wrong_or_expired_address_pays_nothing_and_says_so() {
    let app = TestApp::new();
    let path = open(&app, "pix");
    let (start, _) = path.rsplit_once('/').unwrap();
    let cut_or_padded =
        [start.into(), format!("{start}/"), format!("{path}/x"), "/payer".into(), "/payer/".into()];
    for wrong in
        [format!("{start}/{}", new_key()), format!("{start}/x")].into_iter().chain(cut_or_padded)
    {
        assert!(page(&app, &wrong).contains("Pagamento não encontrado"), "{wrong}");
        app.target.call("POST", &wrong).send().expect(404);
    }
    app.advance(DAY);
    app.target.call("POST", &path).send().expect(303);

    assert!(page(&app, &path).contains("Pagamento expirado"));
    assert_eq!(app.balance(), OPENING_BALANCE);
}

#[test]
fn each_page_gives_the_last_minute_in_which_it_can_be_paid() {
    let app = TestApp::new();
    app.advance_to_monday_noon();
    let noon = app.now() - chrono::TimeDelta::hours(3);
    // An hour from noon is a fraction of a second past one o'clock, and a boleto ends with its day.
    for (method, days, time) in
        [("pix", 1, "12:00"), ("boleto", 3, "23:59"), ("smart_form", 0, "13:00")]
    {
        let day = (noon + chrono::TimeDelta::days(days)).format("%d/%m/%Y");
        let shown = page(&app, &open(&app, method));
        assert!(
            shown.contains(&format!("Válido até {day}, às {time} (horário de Brasília)")),
            "{shown}"
        );
    }
}

#[test]
fn a_refund_shows_while_it_is_sent_and_once_it_has_arrived() {
    let app = TestApp::new();
    let id = app.create(INTENTS, intent("Pix", 10_000)).string("/id");
    let path = Visitor::owner_of(&app).payer_path(&id);
    app.settle(&id, "succeeded");
    let refund =
        |cents: i64| app.post(&format!("{INTENTS}/{id}/refund-requests"), json!({"amount": cents}));

    refund(2_500).send().expect(201);
    assert!(page(&app, &path).contains("Estorno em andamentoR$ 25,00"));
    app.advance(1);
    let shown = page(&app, &path);
    assert!(shown.contains("estornado em parte") && shown.contains("EstornadoR$ 25,00"), "{shown}");
    refund(7_500).send().expect(201);
    app.advance(1);
    assert!(page(&app, &path).contains("A loja devolveu o valor.EstornadoR$ 100,00"));
}
