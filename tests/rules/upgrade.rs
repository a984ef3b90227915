//! Requests that version 0.1.0 stored, and that are now keyed, compared or refused differently.

use crate::harness::body::*;
use crate::harness::*;

const API_KEY: &str = "sk_test_former_requests";
const BR_CODE: &str = "00020126380014br.gov.bcb.pix0116loja@example.com5204000053039865802BR5904LOJA6006RECIFE62070503***630481CA";

#[test]
fn all_03_a_request_that_was_stored_before_an_upgrade_still_replays() {
    let database = Database::start();
    database.query(include_str!("../stored/0.1.0.sql"));
    database.query(include_str!("upgrade.sql"));
    let gateway = database.serve().start();
    let app = TestApp::existing(Target::of(&gateway), API_KEY);
    let before = (app.list("/sandbox/v1/operations"), app.list(CARD_TOKENS));

    let destination = json!({"type": "br_code", "value": BR_CODE});
    let transfer = json!({"amount": 1, "destination": destination, "pixKeyType": "cpf"});
    app.post(TRANSFERS, transfer).key("typed-code").send().expect(200);
    let described = set(pix_charge(100), "/description", API_KEY);
    app.post(PIX_CHARGES, described).key(&format!("{API_KEY}-1")).send().expect(200);
    app.post(CARD_TOKENS, card_token(APPROVED)).key(&format!("tok-{APPROVED}")).send().expect(201);
    let misspelt = app.post(PIX_CHARGES, set(pix_charge(100), "/cover_fee", true));
    misspelt.key("misspelt").send().expect(200);
    misspelt.key("misspelt-again").send().invalid("coverFee");

    assert_eq!((app.list("/sandbox/v1/operations"), app.list(CARD_TOKENS)), before);
}
