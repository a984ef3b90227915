//! A job that cannot be run is kept, shown and tried again, and holds up nothing else.

use crate::harness::body::*;
use crate::harness::*;

fn metric(app: &TestApp, name: &str) -> f64 {
    let page = app.call("GET", "/metrics").unchecked().send().text;
    let value = page.lines().find_map(|line| line.strip_prefix(name));
    value.unwrap_or_else(|| panic!("no {name} in {page}")).trim().parse().unwrap()
}

fn advance(app: &TestApp, seconds: u64) -> Reply {
    let advance = app.post("/sandbox/v1/clock/advance", json!({"seconds": seconds})).start();
    eventually("the advance answers", || (!advance.is_waiting()).then_some(()));
    advance.reply()
}

#[test]
fn a_job_that_always_fails_is_reported_backs_off_and_loses_no_money() {
    let stack = Stack::dedicated(1);
    let app = TestApp::on(stack.target(), json!({}));
    let doomed = app.create(WITHDRAWALS, withdrawal(500, FAILING_KEY)).string("/id");
    app.create(PIX_CHARGES, pix_charge(100));
    // The job cannot commit, since its event is refused.
    stack.database.query(&format!(
        "ALTER TABLE umavez.events ADD CONSTRAINT broken CHECK (operation_id <> '{doomed}')"
    ));

    advance(&app, DAY).refused(500).says(&doomed).says("has failed 4 times");

    json!(app.operations("pix_charge")).has(json!([{"standing": "expired"}]));
    assert!(app.balance() <= OPENING_BALANCE - 500, "the funds stay reserved");
    assert_eq!(metric(&app, "umavez_failing_jobs "), 1.0);
    assert!(metric(&app, r#"umavez_job_failures_total{task="deadline"}"#) >= 4.0);
    let log = stack.gateways[0].log();
    assert!(
        log.lines().any(|line| line.contains("a job failed") && line.contains(&doomed)),
        "{log}"
    );

    // However long it has failed, its pause is bounded, and an advance tries it again at once.
    stack.database.query("UPDATE umavez.jobs SET failures = 1000, wake_at = now() + '1 day'");
    advance(&app, 0).refused(500).says("has failed 100");
    let pause = "SELECT wake_at - now() BETWEEN '3 min' AND '5 min' FROM umavez.jobs";
    assert_eq!(stack.database.query(pause), "t");

    stack.database.query("ALTER TABLE umavez.events DROP CONSTRAINT broken");
    advance(&app, 0).expect(200);
    json!(app.operations("withdrawal")).has(json!([{"standing": "failed"}]));
    assert_eq!((app.balance(), metric(&app, "umavez_failing_jobs ")), (OPENING_BALANCE, 0.0));
}

#[test]
fn an_advance_waits_for_a_job_that_fails_only_twice() {
    let stack = Stack::dedicated(1);
    let app = TestApp::on(stack.target(), json!({}));
    app.create(WITHDRAWALS, withdrawal(500, PIX_KEY));
    // A sequence counts the tries, since it is not rolled back with them.
    stack.database.query(
        "CREATE SEQUENCE public.tries;
         ALTER TABLE umavez.events ADD CHECK (nextval('public.tries') > 2) NOT VALID",
    );

    advance(&app, 1).expect(200);

    json!(app.operations("withdrawal")).has(json!([{"standing": "paid"}]));
    assert_eq!(metric(&app, r#"umavez_job_failures_total{task="deadline"}"#), 2.0);
}

#[test]
fn a_job_that_cannot_be_read_holds_up_no_other() {
    let stack = Stack::dedicated(1);
    let app = TestApp::on(stack.target(), json!({}));
    let [unreadable, _] =
        [(); 2].map(|()| app.create(WITHDRAWALS, withdrawal(500, PIX_KEY)).string("/id"));
    stack.database.query(&format!(
        r#"UPDATE umavez.jobs SET task = '"from_a_later_release"' WHERE id = '{unreadable}'"#
    ));

    advance(&app, 1).refused(500).says(&unreadable).says("cannot read");

    json!(app.operations("withdrawal"))
        .has(json!([{"standing": "paid"}, {"standing": "undecided"}]));
}
