//! Faults that change what the simulated network decides.

use super::entry_hit_by;
use crate::harness::*;

/// The status of the newest operation that the route's money went through.
fn status(app: &TestApp, route: Route) -> String {
    let kind = if route.kind() == "charge" { "transaction" } else { route.kind() };
    app.operations(kind)[0].string("/status")
}

each_route!(decline_ends_the_operation_with_no_money_moved with a body);
fn decline_ends_the_operation_with_no_money_moved(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let before = app.balance();
    let fault = app.arm("decline");

    purchase.call.send().expect(match route {
        Route::PayCharge | Route::StripePayment | Route::MpOrder => 402,
        _ => route.first_status(),
    });
    // Taken with the request: a payout's job needs the fault no longer.
    assert_eq!(fault.fired(), 1);
    fault.delete();
    app.advance(1);

    let ended = match purchase.profile {
        Profile::Charges => "declined",
        Profile::Intents => "Failed",
        Profile::MercadoPago if route != Route::MpOrder => "rejected",
        Profile::Pix | Profile::Stripe | Profile::MercadoPago => "failed",
    };
    assert_eq!(status(&app, route), ended);
    assert_eq!(app.balance(), before);
    entry_hit_by(&app, "decline").has(json!({"decision": "executed"}));
}

each_route!(undecided_waits_until_it_is_settled: Charge, PayCharge, Intent, Refund, Withdrawal, Transfer, StripePayment, StripeRefund, MpPayment, MpRefund);
fn undecided_waits_until_it_is_settled(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let (waiting, succeeded) = match purchase.profile {
        Profile::Charges => ("processing", "paid"),
        Profile::Intents => ("Processing", "Succeeded"),
        Profile::Pix => ("pending", "approved"),
        Profile::Stripe => ("pending", "succeeded"),
        Profile::MercadoPago => ("in_process", "approved"),
    };
    app.arm("undecided");

    let first = purchase.call.send();
    first.expect(if route == Route::Transfer { 202 } else { route.first_status() });
    app.advance(MINUTE);
    assert_eq!(status(&app, route), waiting);

    let id = match purchase.profile {
        Profile::Charges => first.json.string("/transactions/0/uuid"),
        _ => purchase.id(&first).unwrap(),
    };
    app.settle(&id, "succeeded");
    assert_eq!(status(&app, route), succeeded);
    purchase.assert_made(1);
}

#[test]
fn an_undecided_pix_charge_has_no_code_until_it_is_settled_and_then_is_only_payable() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::PixCharge);
    app.arm("undecided");
    let reconciling = purchase.call.send().data(202);
    reconciling.has(json!({"status": "pending", "processingState": "reconciling", "pix": null}));
    assert_eq!(purchase.call.send().data(202), reconciling);

    app.settle(&reconciling.string("/id"), "succeeded");

    let payable = purchase.call.send().data(200);
    payable.has(json!({"status": "pending", "processingState": null}));
    assert_eq!(app.balance(), OPENING_BALANCE);
    app.pay_code(&payable.string("/pix/copyPaste")).send().expect(200);
    assert_eq!(app.balance(), OPENING_BALANCE + 9_900);
}

#[test]
fn a_request_that_never_reaches_the_processor_leaves_the_fault_armed() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::Charge);
    purchase.run();
    let fault = app.arm("decline");

    purchase.replay();
    app.create(body::CHARGES, body::charge(100));

    assert_eq!(fault.fired(), 0);
}
