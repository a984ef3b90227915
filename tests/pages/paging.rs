//! "Older" shows each purchase once, however its requests are spread over time.

use super::*;

fn names(pages: &[String]) -> Vec<String> {
    between(&pages.concat(), "<bdi class=\"name\">", "<")
}

fn order(app: &TestApp, reference: &str) -> Call {
    app.post(INTENTS, set(intent("Pix", 100), "/reference", reference)).key(&new_key())
}

#[test]
fn a_purchase_with_requests_far_apart_is_on_one_page_of_the_timeline_and_of_a_search() {
    let app = TestApp::new();
    let visitor = Visitor::owner_of(&app);
    let references = Vec::from_iter((0..80).map(|number| format!("pedido-{number}")));
    order(&app, "pedido-first").send().expect(201);
    for reference in references.iter().chain(&references) {
        order(&app, reference).send().expect(201);
    }

    let expected = Vec::from_iter(references.iter().rev().map(|it| &**it).chain(["pedido-first"]));
    let pages = visitor.all_pages("");
    assert_eq!(names(&pages), expected);
    assert!(pages.iter().all(|page| !purchase_cards(page).is_empty()));
    assert_eq!(names(&visitor.all_pages("?q=pedido")), expected);
}

#[test]
fn a_purchase_is_not_lost_between_pages_when_its_latest_request_is_an_old_poll() {
    let app = TestApp::new();
    let ids = (0..30).map(|number| order(&app, &format!("pedido-{number:02}")).send().expect(201));
    for created in Vec::from_iter(ids) {
        app.get(&format!("{INTENTS}/{}", created.string("/id"))).expect(200);
    }
    for _ in 0..200 {
        app.get("/api/v1/balance").expect(200);
    }

    let expected = Vec::from_iter((0..30).rev().map(|number| format!("pedido-{number:02}")));
    assert_eq!(names(&Visitor::owner_of(&app).all_pages("")), expected);
}
