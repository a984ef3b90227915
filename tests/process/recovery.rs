//! When connections, descriptors or time run short, service goes on or comes back, and the log says why.

use std::fs;
use std::time::Duration;

use rustix::process::{Pid, kill_process};

use crate::harness::body::*;
use crate::harness::*;

/// Enough at once to make a gateway open all the connections that it may.
fn burst(app: &TestApp) -> Vec<u16> {
    let pay_out = || app.post(WITHDRAWALS, withdrawal(100, PIX_KEY)).key(&new_key());
    let calls = (0..20).flat_map(|_| [pay_out(), app.call("GET", INTENTS)]);
    all_at_once(calls).iter().map(|reply| reply.status).collect()
}

fn wait_for_readiness(gateway: &Gateway, status: u16) {
    let ready = Target::of(gateway).call("GET", "/readyz");
    eventually(&format!("/readyz says {status}"), || (ready.send().status == status).then_some(()));
}

#[test]
fn the_private_server_is_started_again_after_it_exits() {
    let data = scratch_dir();
    let mut gateway = Serve::with(&["--data-dir", data.to_str().unwrap()]).start();
    let app = TestApp::on(Target::of(&gateway), json!({}));
    let purchase = Purchase::new(&app, Route::Charge);
    let first = purchase.run();

    // As on a full disk, it dies, and for a while it cannot start either.
    let overrides = data.join("postgres/postgresql.auto.conf");
    fs::write(&overrides, "no_room_left = on").unwrap();
    let pid = fs::read_to_string(data.join("postgres/postmaster.pid")).unwrap();
    let pid = Pid::from_raw(pid.lines().next().unwrap().parse().unwrap()).unwrap();
    kill_process(pid, Signal::KILL).unwrap();
    gateway.wait_for_log("no_room_left");
    gateway.wait_for_log("the private PostgreSQL exited");
    wait_for_readiness(&gateway, 503);

    fs::write(&overrides, "").unwrap();
    wait_for_readiness(&gateway, 200);
    assert_eq!(purchase.id(&purchase.replay()), purchase.id(&first));
    drop(app);
    assert!(gateway.terminate().success());
    assert!(!data.join("postgres/postmaster.pid").exists());
}

#[test]
fn three_gateways_share_a_server_with_20_connections() {
    let database = Database::start();
    // That is what `max_connections = 20` leaves to a role that is no superuser.
    database.query("CREATE ROLE shop LOGIN CONNECTION LIMIT 17");
    database.query("GRANT CREATE ON DATABASE postgres TO shop");
    let serve = database.serve_as("shop", "postgres");

    let mut gateways = Vec::new();
    for _ in 0..3 {
        let gateway = serve.start();
        let statuses = burst(&TestApp::on(Target::of(&gateway), json!({})));
        assert!(statuses.iter().all(|status| *status < 300), "{statuses:?}\n{}", gateway.log());
        gateways.push(gateway);
    }
}

#[test]
fn a_gateway_with_too_few_connections_is_not_ready_and_logs_the_refusal() {
    let database = Database::start();
    database.query("CREATE ROLE shop LOGIN; GRANT CREATE ON DATABASE postgres TO shop");
    let gateway = database.serve_as("shop", "postgres").start();
    let app = TestApp::on(Target::of(&gateway), json!({}));

    // The gateway keeps its listener and its general pool, but can authenticate nobody.
    database.query("ALTER ROLE shop CONNECTION LIMIT 1");
    database.query(
        "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
         WHERE usename = 'shop' AND query LIKE '%api_key_hash = ANY%'",
    );
    eventually("requests are refused", || (app.get(INTENTS).status == 503).then_some(()));
    app.get("/readyz").expect(503);
    gateway.wait_for_log("too many connections for role");

    database.query("ALTER ROLE shop CONNECTION LIMIT -1");
    gateway.wait_for_log("serves the gateway again");
    Purchase::new(&app, Route::Charge).run();
}

#[test]
fn with_1024_descriptors_clients_are_shed_before_they_starve_the_pool() {
    let database = Database::start();
    let gateway = database.serve().open_files(1024).start();
    let app = TestApp::on(Target::of(&gateway), json!({}));
    let purchase = Purchase::new(&app, Route::PixCharge);
    let health = app.call("GET", "/healthz").unchecked();

    let mut clients = Vec::new();
    let is_shed = (0..900).any(|_| {
        let mut client = Wire::to(&health);
        let status = client.exchange(&health).whole().status;
        clients.push(client);
        status == 503
    });
    assert!(is_shed, "{} connections were served", clients.len());
    gateway.wait_for_log("ulimit -n");

    database.disconnect_gateways();
    let client = clients.iter_mut().nth_back(1).unwrap();
    let mut pay = || client.exchange(&purchase.call).whole().status;
    eventually("the pool has new connections", || (pay() < 300).then_some(()));
    drop(clients);
    eventually("there is room", || (health.send().status == 200).then_some(()));
    purchase.assert_made(1);
}

#[test]
fn a_database_180_ms_away_keeps_its_connections_and_takes_payments() {
    let database = Database::start();
    let proxy = Proxy::to(&database);
    let gateway = proxy.serve().start();
    let app = TestApp::on(Target::of(&gateway), json!({}));
    let purchases = [Route::PixCharge, Route::Withdrawal].map(|route| Purchase::new(&app, route));

    proxy.set_round_trip(Duration::from_millis(180));
    database.disconnect_gateways();
    // A gateway is in this view for as long as it listens. Its LISTEN shows in pg_stat_activity only
    // until its next statement, which a busy machine can miss.
    let listeners = "SELECT count(*) FROM umavez.running_gateways";
    eventually("it listens again", || (database.query(listeners) == "1").then_some(()));

    for purchase in &purchases {
        let reply = purchase.call.send();
        assert_eq!(reply.status, 201, "{reply:?}\n{}", gateway.log());
    }
    assert_eq!(gateway.log().matches("lost a connection").count(), 1, "{}", gateway.log());
    proxy.set_round_trip(Duration::ZERO);
}

#[test]
fn a_slow_statement_is_logged_as_one() {
    let stack = Stack::dedicated(1);
    let app = TestApp::on(stack.target(), json!({}));
    stack.database.query(
        "CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(4.5); RETURN NULL; END';
         CREATE TRIGGER dawdle AFTER INSERT ON umavez.faults EXECUTE FUNCTION dawdle()",
    );

    app.post("/sandbox/v1/faults", json!({"kind": "crash"})).send().refused(503);

    let log = stack.gateways[0].log();
    assert!(log.contains("slow statement") && !log.contains("unreachable"), "{log}");
}
