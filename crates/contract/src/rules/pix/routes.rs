//! The paths and the smallest valid bodies of `pix`.

use crate::rules::prelude::*;

pub const TRANSACTIONS: &str = "/transactions";
pub const TRANSFERS: &str = "/transfers";
pub const CONFLICT: &str = "idempotency_conflict";

pub static CHARGE: Route = USUAL;

pub static TRANSFER: Route = Route {
    path: TRANSFERS,
    prepare: send,
    listing: Listing { counts: |row| row["direction"] == "out", ..Listing::DATA },
    kind: "pix_transfer",
    money: Money::Out,
    ..USUAL
};

const USUAL: Route = Route {
    path: TRANSACTIONS,
    prepare: collect,
    first_status: 201,
    replay_status: 200,
    mismatch: (409, CONFLICT),
    in_flight: (202, ""),
    store_unavailable: (503, "service_unavailable"),
    key_field: None,
    amount_at: Some("/amount"),
    id_at: Some("/data/id"),
    listing: Listing { counts: |row| row["direction"] != "out", ..Listing::DATA },
    kind: "pix_charge",
    money: Money::Unmoved,
};

fn collect<'a>(s: &'a Session) -> Outcome<Prepared<'a>> {
    Ok(Prepared::of(s, s.post(TRANSACTIONS, charge(s.amount)), "/amount", TRANSACTIONS))
}

fn send<'a>(s: &'a Session) -> Outcome<Prepared<'a>> {
    Ok(Prepared::of(s, s.post(TRANSFERS, transfer(s.amount, PIX_KEY)), "/amount", TRANSACTIONS))
}

pub fn look_up<'a>(s: &'a Session, id_or_key: &str) -> Call<'a> {
    s.get(&format!("{TRANSACTIONS}/{id_or_key}"))
}

/// Claims the status, and gives the transaction without its envelope.
pub fn data(call: &Call, status: u16) -> Outcome<Value> {
    Ok(call.expect(status)?["data"].clone())
}

pub fn new_br_code(s: &Session) -> Outcome<String> {
    s.create(TRANSACTIONS, charge(100))?.string("/data/pix/copyPaste")
}

pub fn charge(amount: i64) -> Value {
    json!({"amount": reais(amount), "payer": buyer()})
}

pub fn transfer(amount: i64, pix_key: &str) -> Value {
    json!({"amount": reais(amount), "destination": {"type": "pix_key", "value": pix_key}})
}
