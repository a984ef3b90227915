//! Searching payments and orders.

use super::support::*;
use crate::harness::body::set;
use crate::harness::*;

fn ids(list: &[Value]) -> Vec<Value> {
    list.iter().map(|each| each["id"].clone()).collect()
}

#[test]
fn mp_16_payments_are_found_oldest_first_by_filters_and_offsets() {
    let app = TestApp::new();
    let old = app.make(PAYMENTS, set(payment("pix"), "/external_reference", "pedido 7&8"));
    app.advance(HOUR);
    let all = [old, app.pay("APRO"), app.pay("OTHE"), app.make(PAYMENTS, payment("bolbradesco"))];
    app.make(ORDERS, pix_order());
    let refund = app.act(&all[1], "refunds", json!({"amount": 1})).send().expect(201);
    let search = |query: &str| app.get(&format!("{PAYMENTS}/search?{query}"));
    let made_at = all[0].string("/date_created");

    for (query, wanted) in [
        ("", &[0, 1, 2, 3][..]),
        ("sort=date_created&criteria=desc", &[3, 2, 1, 0]),
        ("limit=2&offset=1", &[1, 2]),
        ("offset=4", &[]),
        ("external_reference=pedido+7%268", &[0]),
        ("external_reference=pedido", &[]),
        ("status=pending", &[0, 3]),
        ("status=charged_back", &[]),
        ("payment_method_id=pix", &[0]),
        ("payment_type_id=credit_card&status=rejected", &[2]),
        ("payment_method_id=pix&payment_type_id=ticket", &[]),
        ("range=date_created&begin_date=NOW-30MINUTES&end_date=NOW", &[1, 2, 3]),
        (&format!("begin_date={made_at}&end_date={made_at}"), &[0]),
    ] {
        let wanted = Vec::from_iter(wanted.iter().map(|index| all[*index].clone()));
        assert_eq!(ids(&search(query).expect(200).list("/results")), ids(&wanted), "{query}");
    }
    let page = search("limit=1&offset=1").expect(200);
    page.has(json!({"paging": {"total": 4, "limit": 1, "offset": 1}, "results": [{"refunds": [refund]}]}));

    // A filter that was ignored would show another buyer's payment as this one's.
    for lacking in ["payer.email=a@example.com", "sort=date_approved", "payment_method_id=visa"] {
        search(lacking).fails(400, "bad_request").mentions("Umavez does not implement");
    }
}

#[test]
fn mp_16_orders_are_found_newest_first_between_two_dates() {
    let app = TestApp::new();
    let failed = app.keyed(ORDERS, card_order(&app.token("OTHE"))).send().data(402);
    let paid =
        app.make(ORDERS, set(card_order(&app.token("APRO")), "/external_reference", "order-7"));
    let all = [failed, paid, app.make(ORDERS, pix_order())];
    let dates = "begin_date=2020-01-01T00:00:00Z&end_date=2100-01-01T00:00:00+03:00";
    let search = |query: &str| app.get(&format!("{ORDERS}?{dates}&{query}"));

    for (query, wanted) in [
        ("type=online", &[2, 1, 0][..]),
        ("sort_by=created_date&sort_order=asc", &[0, 1, 2]),
        ("page=2&page_size=2", &[0]),
        ("limit=1&offset=1", &[1]),
        ("external_reference=order-7", &[1]),
        ("status=processed", &[1]),
        ("status=failed", &[0]),
    ] {
        let wanted = Vec::from_iter(wanted.iter().map(|index| all[*index].clone()));
        assert_eq!(ids(&search(query).expect(200).list("/data")), ids(&wanted), "{query}");
    }
    let paging = json!({"total": "3", "total_pages": "2", "limit": "2", "offset": "2"});
    search("page=2&page_size=2").expect(200).has(json!({"paging": paging}));
    app.get(ORDERS).fails(400, "required_properties").mentions("begin_date");
    search("status=created").mentions("Umavez does not implement").expect(400);
}
