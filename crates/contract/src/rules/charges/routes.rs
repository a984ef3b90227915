//! The paths and the smallest valid bodies of `charges`.

use crate::rules::prelude::*;

pub const CHARGES: &str = "/charges";

pub static CHARGE: Route = Route { path: CHARGES, prepare: create, ..USUAL };

pub static PAY_CHARGE: Route = Route {
    path: "/charges/{uuid}/pay",
    prepare: pay_charge,
    first_status: 200,
    replay_status: 200,
    amount_at: Some("/0/amount"),
    listing: TRANSACTIONS,
    kind: "transaction",
    ..USUAL
};

pub static PAY_TRANSACTION: Route = Route {
    path: "/transactions/{uuid}/pay",
    prepare: pay_transaction,
    first_status: 204,
    replay_status: 204,
    amount_at: None,
    id_at: None,
    listing: Listing { counts: |transaction| transaction["status"] == "paid", ..TRANSACTIONS },
    kind: "transaction",
    ..USUAL
};

const TRANSACTIONS: Listing =
    Listing { rows: "/transactions", is_answered: false, ..USUAL.listing };

const USUAL: Route = Route {
    path: "",
    prepare: create,
    first_status: 201,
    replay_status: 201,
    mismatch: (409, "idempotency_key.payload_mismatch"),
    in_flight: (409, "idempotency_key.processing"),
    store_unavailable: (400, "idempotency_key.create_error"),
    key_field: None,
    amount_at: Some("/amount"),
    id_at: Some("/uuid"),
    listing: Listing { id_at: "/uuid", ..Listing::DATA },
    kind: "charge",
    money: Money::In,
};

fn create<'a>(s: &'a Session) -> Outcome<Prepared<'a>> {
    let paying = |amount| s.post(CHARGES, charge_paid_by(card(amount, APPROVED)));
    Ok(Prepared {
        call: paying(s.amount),
        changed: Some(paying(2 * s.amount)),
        list: CHARGES.into(),
    })
}

fn pay_charge<'a>(s: &'a Session) -> Outcome<Prepared<'a>> {
    let id = s.create(CHARGES, charge(20 * s.amount))?.string("/uuid")?;
    let paying = |amount| pay(s, &id, json!([card(amount, APPROVED)]));
    let list = format!("{CHARGES}/{id}");
    Ok(Prepared { call: paying(s.amount), changed: Some(paying(2 * s.amount)), list })
}

fn pay_transaction<'a>(s: &'a Session) -> Outcome<Prepared<'a>> {
    let unpaid = s.create(CHARGES, charge_paid_by(payment("boleto", s.amount)))?;
    let list = format!("{CHARGES}/{}", unpaid.string("/uuid")?);
    Ok(Prepared { call: confirm(s, &first_transaction(&unpaid)?), changed: None, list })
}

pub fn pay<'a>(s: &'a Session, charge: &str, payments: Value) -> Call<'a> {
    s.post(&format!("{CHARGES}/{charge}/pay"), payments)
}

pub fn confirm<'a>(s: &'a Session, transaction: &str) -> Call<'a> {
    s.call(Method::POST, &format!("/transactions/{transaction}/pay"))
}

pub fn first_transaction(charge: &Value) -> Outcome<String> {
    charge.string("/transactions/0/uuid")
}

/// A refund of all of a new payment.
pub fn refund<'a>(s: &'a Session, amount: i64) -> Outcome<Call<'a>> {
    let id = first_transaction(&s.create(CHARGES, charge_paid_by(card(amount, APPROVED)))?)?;
    Ok(s.post(&format!("/transactions/{id}/refund"), json!({})))
}

pub fn charge(amount: i64) -> Value {
    json!({"amount": amount, "customer": buyer()})
}

/// A charge with one payment for all of it.
pub fn charge_paid_by(payment: Value) -> Value {
    json!({"amount": payment["amount"], "customer": buyer(), "payments": [payment]})
}

/// A payment by `pix`, `boleto` or `smart_form`.
pub fn payment(method: &str, amount: i64) -> Value {
    json!({"method": method, "amount": amount})
}

pub fn card(amount: i64, number: &str) -> Value {
    let card = json!({
        "number": number, "holder_name": "COMPRADORA DE TESTE",
        "exp_month": 12, "exp_year": EXPIRY_YEAR, "cvv": "123",
    });
    set(payment("credit_card", amount), "/card", card)
}
