//! Searching payments and orders. A provider's search lags, so these run only on Umavez.

use super::routes::*;
use crate::rules::prelude::*;

fn finds(call: &Call, rows: &str, all: &[Value], wanted: &[usize]) -> Outcome {
    let wanted = Value::from_iter(wanted.iter().map(|index| json!({"id": all[*index]["id"]})));
    call.expect(200)?[rows].has(wanted).map(drop)
}

pub fn payments_are_found_oldest_first_by_filters_and_offsets(s: &Session) -> Outcome {
    let old = s.create(PAYMENTS, set(payment("pix"), "/external_reference", "pedido 7&8"))?;
    let made_at = old.string("/date_created")?;
    s.advance(HOUR)?;
    let all = [old, pay(s, "APRO")?, pay(s, "OTHE")?, s.create(PAYMENTS, payment("bolbradesco"))?];
    s.create(ORDERS, pix_order())?;
    let refund = act(s, &all[1], "refunds").json(&json!({"amount": 1})).expect(201).set_up()?;
    let search = |query: &str| s.get(&format!("{PAYMENTS}/search?{query}"));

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
        finds(&search(query), "results", &all, wanted)?;
    }
    let page = json!({"paging": {"total": 4, "limit": 1, "offset": 1}, "results": [{"refunds": [refund]}]});
    search("limit=1&offset=1").expect(200)?.has(page)?;

    // A filter that was ignored would show another buyer's payment as this one's.
    let lacking = ["payer.email=a@example.com", "store_id=7", "payment_method_id=visa"];
    lacking.iter().try_for_each(|query| is_lacking(s, &search(query), 400, "bad_request"))
}

pub fn payments_are_found_by_id_and_by_when_they_changed_or_were_approved(s: &Session) -> Outcome {
    let pix = s.create(PAYMENTS, payment("pix"))?;
    let all = [pix, pay(s, "APRO")?, pay(s, "OTHE")?];
    s.advance(HOUR)?;
    let code = all[0].string("/point_of_interaction/transaction_data/qr_code")?;
    s.pay_code(&code).expect(200).set_up()?;
    s.advance(MINUTE)?;
    act(s, &all[1], "refunds").json(&json!({"amount": 1})).expect(201).set_up()?;
    let search = |query: &str| s.get(&format!("{PAYMENTS}/search?{query}"));
    let lately = "begin_date=NOW-30MINUTES&end_date=NOW";

    for (query, wanted) in [
        (format!("id={}", all[1]["id"]), &[1][..]),
        (format!("id={}&status=rejected", all[1]["id"]), &[]),
        ("id=1".into(), &[]),
        (format!("range=date_created&{lately}&sort=date_approved"), &[]),
        (format!("range=date_last_updated&{lately}"), &[0, 1]),
        (format!("range=date_approved&{lately}"), &[0]),
        ("range=date_approved&end_date=NOW-30MINUTES".into(), &[1]),
        ("sort=date_last_updated".into(), &[2, 0, 1]),
        ("sort=date_last_updated&criteria=desc&offset=1".into(), &[0, 2]),
        ("sort=date_approved".into(), &[1, 0, 2]),
        ("sort=date_approved&criteria=desc".into(), &[0, 1, 2]),
    ] {
        finds(&search(&query), "results", &all, wanted)?;
    }
    let page = search(&format!("range=date_last_updated&{lately}&limit=1")).expect(200)?;
    page.has(json!({"paging": {"total": 2}, "results": [{}]}))?;
    let stranger = Session::open(s.site, s.route)?;
    finds(&stranger.get(&format!("{PAYMENTS}/search?id={}", all[1]["id"])), "results", &all, &[])
}

pub fn orders_are_found_newest_first_between_two_dates(s: &Session) -> Outcome {
    let failed =
        s.keyed(ORDERS, card_order(&token(s, "OTHE")?)).expect(402).set_up()?["data"].clone();
    let paid =
        s.create(ORDERS, set(card_order(&token(s, "APRO")?), "/external_reference", "order-7"))?;
    let all = [failed, paid, s.create(ORDERS, pix_order())?];
    let dates = "begin_date=2020-01-01T00:00:00Z&end_date=2100-01-01T00:00:00+03:00";
    let search = |query: &str| s.get(&format!("{ORDERS}?{dates}&{query}"));

    for (query, wanted) in [
        ("type=online", &[2, 1, 0][..]),
        ("sort_by=created_date&sort_order=asc", &[0, 1, 2]),
        ("page=2&page_size=2", &[0]),
        ("limit=1&offset=1", &[1]),
        ("external_reference=order-7", &[1]),
        ("status=processed", &[1]),
        ("status=failed", &[0]),
    ] {
        finds(&search(query), "data", &all, wanted)?;
    }
    let paging = json!({"total": "3", "total_pages": "2", "limit": "2", "offset": "2"});
    search("page=2&page_size=2").expect(200)?["paging"].has(paging)?;
    mentions(s, &s.get(ORDERS).fails(400, "required_properties")?, "begin_date")?;
    mentions(s, &search("status=created").answers(400)?, "Umavez does not implement")
}
