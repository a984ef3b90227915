//! Accounts take turns at the workers.

use crate::harness::body::*;
use crate::harness::*;

#[test]
fn one_accounts_expiries_do_not_come_before_anothers_withdrawal() {
    const BACKLOG: usize = 60;
    let stack = Stack::dedicated(1);
    let [noisy, quiet] = [(); 2].map(|()| TestApp::on(stack.target(), json!({})));
    let create = noisy.post(PIX_CHARGES, pix_charge(100));
    for reply in all_at_once((0..BACKLOG).map(|_| create.key(&new_key()))) {
        reply.expect(201);
    }
    quiet.create(WITHDRAWALS, withdrawal(100, PIX_KEY));
    // Each expiry waits at its commit for as long as the session lasts, so the backlog stays.
    stack.database.query(&format!(
        "CREATE FUNCTION public.pass_gate() RETURNS boolean SET lock_timeout = 0 LANGUAGE sql
         AS 'SELECT pg_advisory_xact_lock_shared(1, 1); SELECT true';
         ALTER TABLE umavez.events ADD CHECK (account_id <> '{}' OR public.pass_gate())",
        noisy.id
    ));
    let gate = stack.database.session("SELECT pg_advisory_lock(1, 1);");
    let expiring = noisy.post("/sandbox/v1/clock/advance", json!({"seconds": DAY})).start();
    let at_gate = "SELECT count(*) FROM pg_locks WHERE objsubid = 2 AND NOT granted";
    eventually("expiries run", || (stack.database.query(at_gate) != "0").then_some(()));

    let settling = quiet.post("/sandbox/v1/clock/advance", json!({"seconds": 1})).start();
    eventually("the withdrawal is settled", || {
        // The expiries that hold workers would time out and let others in, in the end.
        let begun: usize = stack.database.query(at_gate).parse().unwrap();
        assert!(begun <= 4, "{begun} expiries took a worker before the withdrawal did");
        (!settling.is_waiting()).then_some(())
    });

    settling.reply().expect(200);
    json!(quiet.operations("withdrawal")).has(json!([{"standing": "paid"}]));
    drop(gate);
    expiring.reply().expect(200);
    assert_eq!(noisy.events().len(), BACKLOG);
}

#[test]
fn a_backlog_at_a_shared_receiver_does_not_keep_another_account_from_it() {
    const BACKLOG: usize = 80;
    let (noisy, receiver) = TestApp::with_receiver();
    let quiet = TestApp::with(json!({"webhookUrl": receiver.url}));
    receiver.stall();
    noisy.create(CHARGES, set(charge(100), "/payments", vec![card(1, DECLINED); BACKLOG]));
    receiver.wait_for("transaction.declined", 16);

    Purchase::new(&quiet, Route::Intent).run();

    receiver.wait("payment_intent.succeeded");
    // Had it queued behind the backlog, some of those attempts would have timed out by now.
    assert!(noisy.events().iter().all(|event| event.list("/attempts").is_empty()));
}
