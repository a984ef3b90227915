//! The audit that ends every test must be able to fail, even where every sum is right.

use crate::harness::*;

#[test]
fn the_audit_catches_a_posting_that_is_doubled_lost_or_too_large() {
    let stack = Stack::dedicated(1);
    // Each leaves the postings of an operation in `wrong`.
    let mistakes = [
        "INSERT INTO wrong SELECT * FROM wrong; UPDATE wrong SET posting_id = md5(posting_id::text)::uuid
         WHERE ctid IN (SELECT min(ctid) FROM wrong GROUP BY posting_id, ledger_account)",
        "DELETE FROM wrong",
        "UPDATE wrong SET amount_cents = 2 * amount_cents",
    ];
    for route in [Route::Intent, Route::Withdrawal, Route::Refund, Route::Transfer] {
        for mistake in mistakes {
            let app = TestApp::on(stack.target(), json!({}));
            let purchase = Purchase::new(&app, route);
            let id = purchase.id(&purchase.run()).unwrap();
            app.advance(1);
            assert_eq!(ledger_problems(&app), [""; 0]);

            // The balance is changed to match, as it would be by a gateway that made the mistake.
            stack.database.query(&format!(
                "SET search_path = umavez; SET umavez.erasing = 'on';
                 CREATE TEMP TABLE wrong AS SELECT * FROM ledger_entries WHERE operation_id = '{id}';
                 {mistake};
                 DELETE FROM ledger_entries WHERE operation_id = '{id}';
                 INSERT INTO ledger_entries SELECT * FROM wrong;
                 DELETE FROM waiting_credits;
                 UPDATE balances SET folded_cents = (SELECT sum(amount_cents) FROM ledger_entries
                     WHERE account_id = balances.account_id AND ledger_account = 'merchant')"
            ));

            app.get("/sandbox/v1/ledger").expect(200).has(json!({"balanced": true}));
            let problems = ledger_problems(&app);
            assert!(problems.len() == 1 && problems[0].contains(&id), "{mistake}: {problems:?}");
            app.reset();
        }
    }
}
