//! Pages whose objects are as large, and as much expanded, as they can be.

use super::*;

/// The cap that the gateway is measured under. Here it must cover the program's own pages too.
const MOST_MIB: u64 = 256;

fn full_metadata() -> String {
    Vec::from_iter((0..50).map(|key| format!("metadata[{key:040}]={}", "v".repeat(500)))).join("&")
}

fn expanding(paths: &str) -> String {
    Vec::from_iter(paths.split_whitespace().map(|path| format!("expand[]=data.{path}"))).join("&")
}

/// Follows a list to its end, as an SDK does, and gives the ids of each page.
fn pages(app: &TestApp, list: &str, cursor: &str, mut from: Option<String>) -> Vec<Vec<String>> {
    let mut pages = Vec::new();
    loop {
        let query = from.map(|id| format!("&{cursor}={id}")).unwrap_or_default();
        let page =
            app.call("GET", &format!("/stripe/v1{list}&limit=100{query}")).unchecked().send();
        assert!(page.text.len() < 8 << 20, "a page of {} bytes", page.text.len());
        let ids = ids(&page.expect(200));
        from = if cursor == "starting_after" { ids.last() } else { ids.first() }.cloned();
        pages.push(ids);
        if page.json["has_more"] == false {
            return pages;
        }
    }
}

#[test]
fn a_page_of_expanded_refunds_ends_early_and_the_next_goes_on_from_there() {
    let stack = Stack::dedicated(1);
    let (app, metadata) = (TestApp::on(stack.target(), json!({})), full_metadata());
    let customer = id(&app.make("/customers", &metadata));
    let intent = id(&app.pay(&format!("visa&customer={customer}&{metadata}")).send().expect(200));
    let refund = format!("payment_intent={intent}&amount=1&{metadata}");
    let mut refunds = Vec::from_iter((0..100).map(|_| id(&app.make("/refunds", &refund))));
    refunds.reverse();
    let paths = "customer charge.customer charge.payment_intent.customer charge.refunds.data \
                 payment_intent.customer payment_intent.latest_charge.refunds";
    let list = format!("/refunds?{}", expanding(paths));

    assert_eq!(pages(&app, "/refunds?", "starting_after", None), [refunds.clone()]);
    assert_eq!(pages(&app, &list, "starting_after", None).concat(), refunds);
    let mut back = pages(&app, &list, "ending_before", Some(refunds[20].clone()));
    back.reverse();
    assert_eq!(back.concat(), refunds[..20]);
    let peak = stack.gateways[0].peak_mib();
    assert!(peak < MOST_MIB, "{peak} MiB");
}

#[test]
fn a_page_reads_only_as_many_attempts_and_refunds_as_fit() {
    let stack = Stack::dedicated(1);
    let (app, metadata) = (TestApp::on(stack.target(), json!({})), full_metadata());
    let mut intents = Vec::new();
    for _ in 0..40 {
        let intent = app.pay(&format!("visa&{metadata}")).send().expect(200);
        app.make("/refunds", &format!("payment_intent={}&amount=1&{metadata}", id(&intent)));
        intents.insert(0, id(&intent));
    }
    // Each gets 99 earlier attempts, and 99 more refunds, which would take minutes through the API.
    let copies = |table: &str, changes: &str| {
        format!(
            "INSERT INTO umavez.{table} SELECT copy.* FROM umavez.{table} original, generate_series(1, 99) n,
                 jsonb_populate_record(original, jsonb_build_object('id', '00' || substr(md5(original.id::text || n), 3){changes})) copy"
        )
    };
    stack
        .database
        .query(&copies("payments", ", 'status', 'canceled', 'paid_at', NULL, 'refunded_cents', 0"));
    stack.database.query(&copies("payouts", ""));

    for query in [String::new(), "created[gt]=0".into(), expanding("latest_charge.refunds")] {
        let page = app.read(&format!("{INTENTS}?limit=100&{query}"));
        let shown = ids(&page);
        assert!(
            page["has_more"] == true && !shown.is_empty() && intents.starts_with(&shown),
            "{shown:?}"
        );
    }
    let list =
        app.call("GET", &format!("/stripe/v1/refunds?limit=100&{}", expanding("charge.refunds")));
    for reply in all_at_once(vec![list.unchecked(); 8]) {
        reply.expect(200);
    }
    app.get("/sandbox/v1/operations?kind=charge&limit=100").refused(400).says("smaller limit");
    let peak = stack.gateways[0].peak_mib();
    assert!(peak < MOST_MIB, "{peak} MiB");
    // The copies moved no money, so the audit would object to them.
    app.reset();
}
