//! Starting, stopping and starting again.

use std::net::TcpStream;
use std::process::Command;

use crate::harness::body::*;
use crate::harness::*;

#[test]
fn a_restart_loses_no_key_balance_or_job_even_after_kill_9() {
    let (data, receiver) = (scratch_dir(), Receiver::start());
    let serve = Serve::with(&["--data-dir", data.to_str().unwrap()]);
    let mut gateway = serve.start();
    let serve = serve.listen(gateway.address());
    let app = TestApp::on(Target::of(&gateway), json!({"webhookUrl": receiver.url}));
    let purchases = [Route::Charge, Route::Intent, Route::Transfer].map(|r| Purchase::new(&app, r));
    let first = purchases.each_ref().map(Purchase::run);
    app.advance(0);
    let balance = app.balance();

    for signal in [Signal::KILL, Signal::TERM] {
        gateway.signal(signal);
        gateway.wait();
        gateway = serve.start();

        for (purchase, first) in purchases.iter().zip(&first) {
            assert_eq!(purchase.id(&purchase.replay()), purchase.id(first));
        }
        assert_eq!(app.balance(), balance);
    }
    app.advance(1);
    receiver.wait("transaction.approved");

    serve
        .clone()
        .listen("127.0.0.1:0")
        .refusal()
        .message
        .find("--data-dir")
        .expect("names the option");
    drop(app);
    assert!(gateway.terminate().success());
}

#[test]
fn gateways_that_start_at_once_migrate_one_database_and_keep_to_their_schema() {
    let database = Database::start();
    let serve = database.serve();

    let gateways = std::thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(|| serve.start())).map(|started| started.join().unwrap())
    });

    let demo =
        |gateway| Target::of(gateway).call("GET", "/sandbox/v1/account").api_key("sk_test_demo");
    let accounts = gateways.each_ref().map(|gateway| demo(gateway).send().expect(200));
    for account in &accounts {
        account.has(json!({"id": accounts[0]["id"], "balanceCents": OPENING_BALANCE}));
    }
    let schemas = "SELECT DISTINCT schemaname FROM pg_tables \
                   WHERE schemaname NOT IN ('pg_catalog', 'information_schema')";
    assert_eq!(database.query(schemas), "umavez");
}

#[test]
fn a_shutdown_stops_listening_and_finishes_work_in_flight() {
    let mut stack = Stack::dedicated(2);
    let app = TestApp::on(stack.target(), json!({}));
    let purchase = Purchase::new(&app, Route::Charge);
    let hold = app.arm_with(json!({"kind": "hold", "times": 2}));
    let waiting = purchase.call.via(0).start();
    let gone = purchase.under(&new_key()).via(0);
    let mut wire = Wire::to(&gone);
    wire.write(&gone);
    hold.wait(2);
    drop(wire);
    // An idle connection must not keep the process alive.
    let _idle = Wire::to(&gone);

    stack.gateways[0].signal(Signal::TERM);
    eventually("it stops listening", || TcpStream::connect(stack.gateways[0].address()).err());
    app.call("POST", &format!("{}/release", hold.path)).via(1).send().expect(200);

    waiting.reply().expect(201);
    assert!(stack.gateways[0].wait().success());
    stack.revive(0);
    purchase.assert_made(2);
}

#[test]
fn an_ephemeral_gateway_serves_the_demo_account_and_leaves_nothing_on_ctrl_c() {
    let (users_own, receiver) = (Database::start(), Receiver::start());
    let serve = Serve::with(&["--ephemeral"]).env("DATABASE_URL", &users_own.url());
    let mut gateway = serve.env("UMAVEZ_WEBHOOK_URL", &receiver.url).start();
    let target = Target::of(&gateway);
    let health = || {
        let mut command = Command::new(binary());
        command.args(["health", "--url", &target.urls[0]]).output().unwrap().status
    };

    let pay = target.call("POST", CHARGES).json(&charge_paid_by(card(100, APPROVED)));
    pay.api_key("sk_test_demo").send().expect(201);
    receiver.wait("charge.paid");
    for open in ["/healthz", "/readyz", "/metrics", "/docs/", "/openapi/pix.json"] {
        target.call("GET", open).send().expect(200);
    }
    assert!(health().success());

    gateway.signal(Signal::INT);

    assert!(gateway.wait().success());
    let left: Vec<_> = gateway.home().read_dir().unwrap().map(|f| f.unwrap().file_name()).collect();
    assert_eq!(left, ["log"]);
    let schema = "SELECT count(*) FROM pg_namespace WHERE nspname = 'umavez'";
    assert_eq!(users_own.query(schema), "0", "DATABASE_URL is the user's own application's");
}

#[test]
fn a_port_in_use_is_named() {
    let stack = Stack::shared();
    let taken = stack.gateways[0].address();
    let refusal = stack.database.serve().listen(taken).refusal();
    assert!(refusal.message.contains(taken) && refusal.message.contains("--listen"), "{refusal:?}");
}

#[test]
fn the_openapi_command_prints_the_documents_that_are_served() {
    for (name, served) in ["charges", "intents", "pix", "stripe", "mercadopago", "sandbox"]
        .iter()
        .zip(Target::shared().documents())
    {
        let printed = Command::new(binary()).args(["openapi", name]).output();
        let printed: Value = serde_json::from_slice(&printed.unwrap().stdout).unwrap();
        assert_eq!(printed["paths"], served.root["paths"], "{name}");
    }
}
