//! Findings and purchases stay on the pages, however much traffic follows them.

use super::*;

/// An account on a database of its own, where SQL can stand in for a client that polls.
struct Busy {
    app: TestApp,
    visitor: Visitor,
    stack: Stack,
}

impl Busy {
    fn new() -> Self {
        let stack = Stack::dedicated(1);
        let app = TestApp::on(stack.target(), json!({}));
        Self { visitor: Visitor::owner_of(&app), app, stack }
    }

    /// Reads `path` once, and copies that entry under the ids that come just after its own.
    fn poll(&self, path: &str, times: u32) {
        let reply = self.app.get(path);
        let id = reply.header("Umavez-Request-Id").unwrap();
        self.stack.database.query(&format!(
            "INSERT INTO umavez.journal (account_id, id, key, status, operation_id, is_read, name, entry, bodies)
             SELECT account_id, copy_id::uuid, key, status, operation_id, is_read, name,
                    replace(entry::text, '{id}', copy_id)::json, bodies
             FROM umavez.journal, generate_series(2, {times}) n,
                  LATERAL (SELECT left('{id}', 14) || '7fff-bfff-' || lpad(to_hex(n), 12, '0') AS copy_id) copy
             WHERE id = '{id}'"
        ));
    }

    /// Pays one order twice, under no reference, and gives the first key and the second charge.
    fn pay_twice(&self, cents: i64) -> (String, String) {
        let (key, pay) = (new_key(), self.app.post(CHARGES, charge_paid_by(card(cents, APPROVED))));
        lose_a_response(&self.app, &pay.key(&key));
        (key, pay.key(&new_key()).send().expect(201).string("/uuid"))
    }

    fn verdict(&self) -> String {
        text_of(&self.visitor.page("/verdict"))
    }
}

fn doubled(cards: &[String]) -> usize {
    cards.iter().filter(|card| card.contains(DOUBLE)).count()
}

#[test]
fn a_double_payment_keeps_its_stamp_and_its_place_through_any_number_of_polls() {
    let busy = Busy::new();
    let (key, charge) = busy.pay_twice(10_000);
    busy.poll(&format!("{CHARGES}/{charge}"), 700);
    busy.poll("/api/v1/balance", 700);

    let cards = busy.visitor.cards();
    assert_eq!((cards.len(), doubled(&cards)), (2, 1), "{cards:?}");
    assert!(cards[0].contains("200+ times") && cards[1].contains("50+ times"), "{cards:?}");
    assert!(cards[1].contains(&key) && cards[1].matches("to the balance").count() == 2);
    assert_eq!(doubled(&busy.visitor.search(&key)), 1);
    assert!(busy.visitor.page(&format!("/operations/{charge}")).contains(DOUBLE));
    assert!(busy.verdict().contains("2 errors and 0 warnings."), "{}", busy.verdict());

    busy.pay_twice(20_000);
    assert_eq!(doubled(&busy.visitor.cards()), 2);
    assert!(busy.verdict().contains("4 errors and 0 warnings."), "{}", busy.verdict());
}

#[test]
fn a_long_journal_hides_no_distant_double_payment_and_raises_no_false_alarm() {
    let busy = Busy::new();
    let (app, visitor) = (&busy.app, &busy.visitor);
    let pix = app.post(PIX_CHARGES, pix_charge(100));
    let learnt = app.post(CHARGES, card_charge(Some("learnt"), APPROVED)).key(&new_key());
    lose_a_response(app, &learnt);
    app.create(CHARGES, card_charge(Some("order-1"), APPROVED));
    app.create(CHARGES, card_charge(Some("order-10"), APPROVED));
    pix.key("pix-1-t1").send().expect(201);
    busy.poll("/api/v1/balance", 600);
    assert!(visitor.search("learnt")[0].contains("Outcome never learnt"));

    app.create(CHARGES, card_charge(Some("order-1"), APPROVED));
    pix.key("pix-1-t2").send().expect(201);
    learnt.send();

    eventually("both are flagged", || (doubled(&visitor.cards()) == 2).then_some(()));
    eventually("the retry is judged", || busy.verdict().find("2 errors and 0 warnings."));
    assert_eq!(doubled(&visitor.search("order-10")), 0);
}

#[test]
fn a_journal_too_long_to_wait_for_is_no_pass_until_it_has_been_judged() {
    let busy = Busy::new();
    busy.pay_twice(10_000);
    busy.poll("/api/v1/balance", 5_100);

    let first = busy.verdict();

    assert!(first.contains("Judging…") && first.contains("still being judged"), "{first}");
    eventually("it fails", || busy.verdict().find("FailThis client can pay twice"));
}

#[test]
fn a_finding_outlasts_the_requests_that_show_it_but_not_a_reset() {
    let busy = Busy::new();
    let (_, charge) = busy.pay_twice(10_000);
    busy.poll("/api/v1/balance", 600);
    assert!(busy.verdict().contains(DOUBLE));
    let database = &busy.stack.database;
    database.query("DELETE FROM umavez.journal WHERE entry ->> 'method' = 'POST'");
    let judged_at = || database.query("SELECT judged_at FROM umavez.verdicts");
    let before = judged_at();

    busy.poll("/api/v1/balance", 600);

    assert!(busy.verdict().contains("2 errors and 0 warnings.") && judged_at() != before);
    assert!(busy.visitor.page(&format!("/operations/{charge}")).contains(DOUBLE));
    busy.app.reset();
    busy.app.create(PIX_CHARGES, pix_charge(100));
    busy.poll("/api/v1/balance", 600);
    assert!(busy.verdict().contains("PassNothing"), "{}", busy.verdict());
}

#[test]
fn a_finding_that_nobody_has_looked_at_outlasts_the_trimming_of_the_journal() {
    let busy = Busy::new();
    busy.pay_twice(10_000);
    busy.poll("/api/v1/balance", 100_000);
    let database = &busy.stack.database;

    // A gateway sweeps as it starts.
    let _sweeper = database.serve().start();

    let payments = "SELECT count(*) FROM umavez.journal WHERE key IS NOT NULL";
    eventually("the payments are trimmed", || (database.query(payments) == "0").then_some(()));
    eventually("it fails", || busy.verdict().find("2 errors and 0 warnings."));
}

#[test]
fn a_stored_verdict_blames_an_unanswered_payment_only_once_it_is_old() {
    // An id begins with its time, so the first is always under way and the second is long past.
    for (time, findings) in [("ffffffff", "0"), ("00000001", "1")] {
        let busy = Busy::new();
        let reply = busy.app.post(CHARGES, card_charge(None, APPROVED)).key(&new_key()).send();
        let id = reply.header("Umavez-Request-Id").unwrap();
        let (moved, database) = (format!("{time}{}", &id[8..]), &busy.stack.database);
        database.query(&format!(
            "UPDATE umavez.journal SET id = '{moved}', entry = replace(entry::text, '{id}', '{moved}')::json;
             UPDATE umavez.charges SET request_id = '{moved}';
             UPDATE umavez.payments SET request_id = '{moved}';
             INSERT INTO umavez.unconfirmed_entries SELECT id, account_id FROM umavez.journal"
        ));
        busy.poll("/api/v1/balance", 2_100);

        busy.verdict();

        assert_eq!(
            database.query("SELECT count(*) FROM umavez.verdicts WHERE judged_at IS NOT NULL"),
            "1"
        );
        assert_eq!(database.query("SELECT count(*) FROM umavez.findings"), findings, "{time}");
    }
}
