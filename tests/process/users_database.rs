//! A PostgreSQL that the user brings: the gateway works on it, or says at the start why it cannot.

use std::net::TcpListener;

use crate::harness::body::*;
use crate::harness::*;

/// A server that takes connections and never says a word.
fn silent_server() -> (TcpListener, Serve) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://umavez@{}/umavez", listener.local_addr().unwrap());
    (listener, Serve::with(&["--database-url", &url]))
}

#[test]
fn a_server_that_never_answers_ends_the_start_with_that_cause() {
    let (_listener, serve) = silent_server();
    let refusal = serve.refusal();
    assert!(refusal.message.contains("no answer within 10 seconds"), "{refusal:?}");
}

#[test]
fn a_signal_ends_a_start_that_is_waiting_to_connect_or_to_migrate() {
    let (listener, serve) = silent_server();
    let mut connecting = serve.spawn();
    let _connection = listener.accept().unwrap();
    connecting.signal(Signal::INT);
    assert!(connecting.wait().success(), "{}", connecting.log());

    let database = Database::start();
    database.serve().start().terminate();
    let _lock = database.session("BEGIN; LOCK TABLE _sqlx_migrations; SELECT 1;");
    let mut migrating = database.serve().spawn();
    database.wait_for_blocked_gateway();
    assert!(migrating.terminate().success(), "{}", migrating.log());
}

#[test]
fn a_role_needs_to_own_only_the_schema() {
    let database = Database::start();
    database.query("CREATE ROLE shop LOGIN; REVOKE TEMPORARY ON DATABASE postgres FROM PUBLIC");
    let serve = database.serve_as("shop", "postgres");

    let advice = "CREATE SCHEMA umavez AUTHORIZATION shop";
    let refusal = serve.refusal();
    assert!(refusal.message.contains(advice), "{refusal:?}");
    database.query(advice);

    let gateway = serve.start();
    let app = TestApp::on(Target::of(&gateway), json!({}));
    Purchase::new(&app, Route::Withdrawal).run();
    app.advance(DAY);
}

#[test]
fn an_encoding_that_cannot_hold_all_text_is_refused_and_the_others_keep_an_emoji() {
    let database = Database::start();
    let serve_in = |encoding: &str| {
        database.query(&format!(
            "CREATE DATABASE {encoding} ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0"
        ));
        database.serve_as("umavez", encoding)
    };
    let refusal = serve_in("latin1").refusal();
    assert!(refusal.message.contains("LATIN1") && refusal.message.contains("UTF8"), "{refusal:?}");

    let gateway = serve_in("sql_ascii").start();
    let app = TestApp::on(Target::of(&gateway), json!({"name": "Loja 🛒"}));
    // Python's json module sends the emoji as two escapes.
    let body = set(pix_charge(100), "/description", "Pão ?").to_string();
    let create =
        app.call("POST", PIX_CHARGES).key("order-1").raw(body.replace('?', r"\ud83e\udd56"));
    for status in [201, 200] {
        create.send().data(status).has(json!({"description": "Pão 🥖"}));
    }
    assert_eq!(app.journal().len(), 2);
}

#[test]
fn behind_a_pooler_that_drops_start_up_options_nothing_is_created() {
    let database = Database::start();
    let proxy = Proxy::to(&database);
    proxy.drop_startup_options();
    let before = database.query("SELECT count(*) FROM pg_class");

    let refusal = proxy.serve().refusal();
    assert!(refusal.message.contains("PgBouncer"), "{refusal:?}");
    // The timeouts that let a takeover through would still be missing.
    database.query("ALTER ROLE umavez SET search_path = umavez");
    assert!(proxy.serve().refusal().message.contains("PgBouncer"));

    assert_eq!(database.query("SELECT count(*) FROM pg_class"), before);
}
