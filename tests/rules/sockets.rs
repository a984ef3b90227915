//! Bytes that an HTTP library will not send, or not wait to send.

use crate::harness::*;

const BODY_LIMIT: usize = 256 * 1024;

each_route!(all_10_a_body_may_have_256_kib per profile with our own body);
fn all_10_a_body_may_have_256_kib(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let padded_to = |length| {
        let mut body = purchase.call.body.clone();
        body.resize(length, b' ');
        purchase.call.raw(body)
    };

    // On a bare socket, because an HTTP library may give up when the answer overtakes its upload.
    let too_large = padded_to(BODY_LIMIT + 1);
    Wire::to(&too_large).exchange(&too_large).whole().refused(413);
    purchase.assert_made(0);

    padded_to(BODY_LIMIT).send().expect(201);
}

each_route!(all_04_a_key_header_may_be_in_latin_1: Intent, Withdrawal);
fn all_04_a_key_header_may_be_in_latin_1(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let in_latin_1 = |key: &str| {
        let call = purchase.under(key);
        let mut wire = Wire::to(&call);
        let text = String::from_utf8(wire.encode(&call)).unwrap();
        wire.write_bytes(&Vec::from_iter(text.chars().map(|letter| u8::try_from(letter).unwrap())));
        wire.read(&call).whole()
    };

    let first = in_latin_1("pedido-joão-1");
    first.expect(201);
    app.entry(&first).has(json!({"key": "pedido-joão-1"}));
    assert_eq!(in_latin_1("pedido-joão-1").json, first.json);
    assert_eq!(purchase.under("pedido-joão-1").send().json, first.json);
    purchase.assert_made(1);

    in_latin_1("pedido-joõo-1").expect(201);
    purchase.assert_made(2);
}
