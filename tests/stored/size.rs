//! What a payment takes on disk. PostgreSQL's pages are the same size on any machine.

use futures_util::{StreamExt, stream};

use crate::harness::body::*;
use crate::harness::*;

const CLIENTS: usize = 4;
const PIX_COUNT: usize = 1_600;
const MAX_BYTES_EACH: usize = 5_000;

/// Rows, indexes and long values, without the maps that every table starts with.
fn stored_bytes(database: &Database) -> usize {
    let sql = "SELECT sum(pg_relation_size(oid)) FROM pg_class
               WHERE relnamespace IN ('umavez'::regnamespace, 'pg_toast'::regnamespace)";
    database.query(sql).parse().unwrap()
}

#[test]
fn a_pix_charge_takes_5_kb_with_its_key_its_job_and_its_journal_entry() {
    let database = Database::start();
    let gateway = database.serve().start();
    // A plain client, so that `UMAVEZ_TEST_BINARY` can name any release.
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let pay = async || {
        let call = client.post(format!("{}{PIX_CHARGES}", gateway.url)).bearer_auth("sk_test_demo");
        let reply = call.header("Idempotency-Key", new_key()).json(&pix_charge(2_500)).send().await;
        assert_eq!(reply.unwrap().status(), 201);
    };
    RUNTIME.block_on(pay());
    let before = stored_bytes(&database);

    RUNTIME.block_on(stream::iter(0..PIX_COUNT).for_each_concurrent(CLIENTS, |_| pay()));
    let each = (stored_bytes(&database) - before) / PIX_COUNT;
    assert!((1_000..=MAX_BYTES_EACH).contains(&each), "{each} bytes");
}
