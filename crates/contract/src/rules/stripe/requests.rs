//! What holds on every route: headers, parameters, amounts, lists and `expand`.

use base64::prelude::*;

use super::routes::*;
use crate::rules::prelude::*;

pub fn the_key_goes_as_bearer_or_basic_and_its_requests_get_an_id(s: &Session) -> Outcome {
    let list = s.get("/customers?limit=1");
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("{}:", s.api_key)));
    for stranger in [list.anonymous(), list.api_key("sk_test_nobody")] {
        let reply = stranger.answers(401)?;
        reply.has_header("Request-Id", None)?;
        reply.has_header("Stripe-Version", None)?;
    }
    for (call, status) in
        [(list.header("Authorization", &basic), 200), (s.get("/customers/1"), 404)]
    {
        let reply = call.header("Stripe-Version", "2024-06-20").answers(status)?;
        ensure(reply.header("Request-Id").is_some(), "a Request-Id")?;
        reply.has_header("Stripe-Version", Some("2024-06-20"))?;
        if s.is_ours() {
            let ours = reply.header("Umavez-Request-Id").unwrap_or_default().replace('-', "");
            reply.has_header("Request-Id", Some(&format!("req_{ours}")))?;
        }
    }
    Ok(())
}

pub fn a_version_that_cannot_be_stripes_is_refused(s: &Session) -> Outcome {
    for version in ["banana", "2019-2-19", "2024-12-18", "2024-12-18.basil", "2023-10-16.acacia"] {
        let reply = pay(s, "visa").header("Stripe-Version", version).answers(400)?;
        reply.says(&format!("Invalid Stripe API version: {version}"))?;
    }
    for version in ["2015-04-07", "2024-09-30.acacia", "2025-08-27.basil", "2025-09-30.preview"] {
        s.get("/customers?limit=1").header("Stripe-Version", version).expect(200)?;
    }
    audit_rows(s, INTENTS, 0)
}

pub fn an_unknown_cursor_is_named(s: &Session) -> Outcome {
    for (path, param, prefix) in [
        (INTENTS, "starting_after", "pi"),
        ("/refunds", "ending_before", "re"),
        ("/customers", "starting_after", "cus"),
        ("/charges", "customer", "cus"),
    ] {
        let call = s.get(&format!("{path}?{param}={prefix}_{}", "f".repeat(32)));
        error(&call, 400, json!({"code": "resource_missing", "param": param}))?;
    }
    // A client may delete each customer as it pages through them.
    let deleted = make(s, "/customers", "")?;
    s.call(Method::DELETE, &format!("/customers/{deleted}")).expect(200)?;
    s.get(&format!("/customers?limit=1&starting_after={deleted}")).expect(200).map(drop)
}

pub fn an_unknown_parameter_or_id_is_named(s: &Session) -> Outcome {
    error(
        &pay(s, "visa&ammount=1"),
        400,
        json!({"code": "parameter_unknown", "param": "ammount"}),
    )?;
    error(&s.get("/charges?status=paid"), 400, json!({"code": "parameter_unknown"}))?;
    let missing =
        json!({"code": "resource_missing", "message": "No such customer: '1'", "param": "id"});
    error(&s.get("/customers/1"), 404, missing)?;
    audit_rows(s, INTENTS, 0)
}

pub fn a_wrong_parameter_is_named_as_the_form_spells_it(s: &Session) -> Outcome {
    let refuses = |form: &str, code: Option<&str>, param: &str| {
        let part = json!({"type": "invalid_request_error", "code": code, "param": param});
        error(&submit(s, INTENTS, form), 400, part)
    };
    refuses("currency=usd", Some("parameter_missing"), "amount")?;
    refuses("amount=&currency=usd", Some("parameter_invalid_integer"), "amount")?;
    for (wrong, code, param) in [
        ("shipping[address][zip]=1", Some("parameter_unknown"), "shipping[address][zip]"),
        ("shipping=home", None, "shipping"),
        ("capture_method=later", None, "capture_method"),
        ("confirm=yes", None, "confirm"),
        ("off_session=true", None, "off_session"),
        ("receipt_email=ana", Some("email_invalid"), "receipt_email"),
        ("metadata[a][b]=c", None, "metadata"),
        ("payment_method_types[]=cards", None, "payment_method_types"),
        ("payment_method=pm_card_nope", Some("resource_missing"), "payment_method"),
        ("confirm=true&return_url=javascript://a/b", None, "return_url"),
    ] {
        refuses(&format!("amount=900&currency=usd&{wrong}"), code, param)?;
    }
    audit_rows(s, INTENTS, 0)
}

pub fn what_umavez_lacks_is_refused_in_so_many_words(s: &Session) -> Outcome {
    let held = made(&pay(s, "visa&capture_method=manual"))?;
    for (call, status) in [
        (pay(s, "visa&application_fee_amount=123"), 400),
        (pay(s, "visa&transfer_data[destination]=acct_1"), 400),
        (pay(s, "visa&payment_method_options[card][installments][enabled]=true"), 400),
        (pay(s, "visa&payment_method_types[]=ideal"), 400),
        (pay(s, "visa").header("Stripe-Account", "acct_1"), 400),
        (pay(s, "createDispute"), 400),
        (intent(s, "amount=900&currency=jpy"), 400),
        (intent(s, "amount=900&currency=usd&confirmation_method=manual"), 400),
        (act(s, &held, "/capture", "final_capture=false"), 400),
        (act(s, &held, "/capture?amount_to_capture=100", ""), 400),
        (submit(s, "/payment_methods", "type=acss_debit&acss_debit[transit_number]=1"), 400),
        (submit(s, "/customers", "balance=-500"), 400),
        (s.get("/payment_intents/search?query=a"), 400),
        (submit(s, "/charges", "amount=900&currency=usd&source=tok_visa"), 404),
        (submit(s, "/checkout/sessions", ""), 404),
    ] {
        let reply = call.answers(status)?.says("Umavez does not implement")?;
        reply.json.has(json!({"error": {"type": "invalid_request_error"}}))?;
    }
    same("the intents", ids(s, INTENTS)?, [held.id()?])?;
    audit_dollars(s, 0)
}

fn paying<'a>(s: &'a Session, amount: &str, currency: &str) -> Call<'a> {
    intent(s, &format!("amount={amount}&currency={currency}&{VISA}&confirm=true"))
}

pub fn an_amount_is_whole_cents_within_bounds(s: &Session) -> Outcome {
    for (amount, code) in [
        ("0", "parameter_invalid_integer"),
        ("1999.0", "parameter_invalid_integer"),
        ("49", "amount_too_small"),
        ("100000000", "amount_too_large"),
    ] {
        error(&paying(s, amount, "usd"), 400, json!({"code": code, "param": "amount"}))?;
    }
    error(&paying(s, "100", "abc"), 400, json!({"param": "currency"})).map(drop)
}

pub fn each_currency_has_its_own_balance(s: &Session) -> Outcome {
    for (amount, currency) in [("99999999", "usd"), ("30", "GBP"), ("1000", "brl")] {
        paying(s, amount, currency)
            .expect(200)?
            .has(json!({"currency": currency.to_lowercase()}))?;
    }
    let available = json!([
        {"currency": "brl", "amount": OPENING_BALANCE + 990},
        {"currency": "gbp", "amount": 30},
        {"currency": "usd", "amount": 98_999_999},
    ]);
    s.read("/balance")?["available"].has(available).map(drop)
}

pub fn a_list_is_newest_first_and_pages_both_ways(s: &Session) -> Outcome {
    // In an account that holds other intents, a customer sets these twelve apart.
    let theirs = match s.is_ours() {
        true => String::new(),
        false => format!("customer={}&", make(s, "/customers", "")?),
    };
    let (start, mut intents) = (s.now()?.timestamp(), Vec::new());
    for _ in 0..12 {
        intents.push(open(s, &theirs)?.id()?);
        if s.is_ours() {
            s.advance(1)?;
        }
    }
    let mut pages = vec![
        (String::new(), 2..12, true),
        ("limit=0".into(), 11..12, true),
        (format!("limit=2&starting_after={}", intents[3]), 1..3, true),
        (format!("limit=2&starting_after={}", intents[2]), 0..2, false),
        (format!("limit=2&ending_before={}", intents[3]), 4..6, true),
        (format!("limit=2&ending_before={}", intents[9]), 10..12, false),
    ];
    if s.is_ours() {
        pages.extend([
            (format!("created={}", start + 4), 4..5, false),
            (format!("created[gt]={start}&created[lte]={}", start + 2), 1..3, false),
            (format!("created[gte]={start}&created[lt]={}", start + 2), 0..2, false),
            (format!("created[gt]={}", i64::MAX), 0..0, false),
        ]);
    }
    for (query, range, has_more) in pages {
        let data = Value::from_iter(intents[range].iter().rev().map(|id| json!({"id": id})));
        let page = s.get(format!("{INTENTS}?{theirs}{query}").trim_end_matches('&')).expect(200)?;
        page.has(json!({"object": "list", "has_more": has_more, "url": "/v1/payment_intents", "data": data}))?;
    }
    let wrong_kind = s.get(&format!("/charges?starting_after={}", intents[0]));
    error(&wrong_kind, 400, json!({"code": "resource_missing", "param": "starting_after"}))
        .map(drop)
}

pub fn a_filter_leaves_out_the_rest(s: &Session) -> Outcome {
    let shop = || -> Outcome<_> {
        let email = format!("{}@example.com", key_of(12).to_lowercase());
        let customer = make(s, "/customers", &format!("email={email}&{VISA}"))?;
        let intent = made(&pay(s, &format!("visa&customer={customer}")))?;
        let refund = make(s, "/refunds", &format!("payment_intent={}", intent.id()?))?;
        Ok((email, customer, intent.id()?, intent.string("/latest_charge")?, refund))
    };
    let ((email, customer, intent, charge, refund), _) = (shop()?, shop()?);
    for (path, found) in [
        (format!("/customers?email={email}"), &customer),
        (format!("{INTENTS}?customer={customer}"), &intent),
        (format!("/charges?customer={customer}"), &charge),
        (format!("/charges?payment_intent={intent}"), &charge),
        (format!("/refunds?payment_intent={intent}"), &refund),
        (format!("/refunds?charge={charge}"), &refund),
        (format!("/charges/{charge}/refunds"), &refund),
    ] {
        same("the ids in the list", ids(s, &path)?, [found])?;
    }
    for (kind, count) in [("card", 1), ("pix", 0), ("ideal", 0)] {
        let methods = ids(s, &format!("/payment_methods?customer={customer}&type={kind}"))?;
        same("the number of methods", methods.len(), count)?;
    }
    Ok(())
}

pub fn expand_shows_a_link_whole_to_four_levels(s: &Session) -> Outcome {
    let customer = make(s, "/customers", "name=Ana")?;
    let paths = "expand[0]=latest_charge.refunds.data.balance_transaction&expand[1]=customer&expand[2]=payment_method";
    let intent = pay(s, &format!("visa&customer={customer}&{paths}")).expect(200)?;
    let id = intent.id()?;
    intent.has(json!({
        "customer": {"name": "Ana"}, "payment_method": {"card": {"last4": "4242"}},
        "latest_charge": {"refunds": {"data": [], "total_count": 0}, "payment_intent": id},
    }))?;
    let refund = submit(s, "/refunds", &format!("payment_intent={id}&amount=300&expand[]=charge"))
        .expect(200)?;
    refund.has(json!({"charge": {"amount_refunded": 300}}))?;

    // Another server's fees and currency of settlement are its own.
    let entry = |ours: Value| if s.is_ours() { ours } else { json!({}) };
    let refunds = json!([{"id": refund["id"], "balance_transaction": entry(json!({"net": -300}))}]);
    s.get(&format!("{INTENTS}/{id}?{paths}")).expect(200)?["latest_charge"]["refunds"]["data"]
        .has(refunds)?;
    let paths = "expand[]=data.balance_transaction&expand[]=data.payment_intent.customer";
    s.get(&format!("/charges?customer={customer}&{paths}")).expect(200)?["data"].has(json!([{
        "balance_transaction": entry(json!({"fee": 20, "net": 1980})),
        "payment_intent": {"customer": {"name": "Ana"}}, "refunds": null,
    }]))?;
    for wrong in ["amount", "data.customer", "latest_charge.refunds.data.charge.customer"] {
        pay(s, &format!("visa&expand[]={wrong}")).expect(400)?;
    }
    audit_rows(s, INTENTS, 1)
}
