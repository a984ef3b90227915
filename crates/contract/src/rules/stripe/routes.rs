//! Calls in Stripe's forms, and claims about its errors. Forms are written as they are sent.

use crate::rules::prelude::*;

pub const INTENTS: &str = "/payment_intents";
pub const PIX: &str = "amount=5990&currency=brl&confirm=true&payment_method_data[type]=pix";
pub const VISA: &str = "payment_method=pm_card_visa";

pub static PAYMENT: Route = USUAL;

pub static REFUND: Route =
    Route { path: "/refunds", prepare: refund, kind: "refund", money: Money::Out, ..USUAL };

const USUAL: Route = Route {
    path: INTENTS,
    prepare: payment,
    first_status: 200,
    replay_status: 200,
    mismatch: (400, "idempotency_error"),
    in_flight: (409, "idempotency_key_in_use"),
    store_unavailable: (503, "api_error"),
    key_field: None,
    amount_at: None,
    id_at: Some("/id"),
    listing: Listing::DATA,
    kind: "charge",
    money: Money::In,
};

fn in_reais<'a>(s: &'a Session, amount: i64) -> Call<'a> {
    intent(s, &format!("amount={amount}&currency=brl&confirm=true&{VISA}"))
}

fn payment<'a>(s: &'a Session) -> Outcome<Prepared<'a>> {
    let list = format!("{INTENTS}?limit=30");
    Ok(Prepared { call: in_reais(s, s.amount), changed: Some(in_reais(s, 2 * s.amount)), list })
}

fn refund<'a>(s: &'a Session) -> Outcome<Prepared<'a>> {
    let of = format!("payment_intent={}", made(&in_reais(s, 20 * s.amount))?.id()?);
    let part = |amount: i64| submit(s, "/refunds", &format!("{of}&amount={amount}"));
    Ok(Prepared {
        call: part(s.amount),
        changed: Some(part(2 * s.amount)),
        list: format!("/refunds?{of}"),
    })
}

pub fn submit<'a>(s: &'a Session, path: &str, form: &str) -> Call<'a> {
    s.call(Method::POST, path).form(form)
}

pub fn intent<'a>(s: &'a Session, form: &str) -> Call<'a> {
    // Without this, Stripe wants a `return_url` of any account that has a method which redirects.
    let no_redirects =
        "&automatic_payment_methods[enabled]=true&automatic_payment_methods[allow_redirects]=never";
    submit(s, INTENTS, &format!("{form}{}", if s.is_ours() { "" } else { no_redirects }))
}

/// Pays 20 dollars at once. `method` may go on with more of the form.
pub fn pay_with<'a>(s: &'a Session, method: &str) -> Call<'a> {
    intent(s, &format!("amount=2000&currency=usd&confirm=true&payment_method={method}"))
}

/// The same, by the name of a test card.
pub fn pay<'a>(s: &'a Session, card: &str) -> Call<'a> {
    pay_with(s, &format!("pm_card_{card}"))
}

/// An intent for 9 dollars that is yet to be confirmed.
pub fn open(s: &Session, more: &str) -> Outcome<Value> {
    made(&intent(s, format!("amount=900&currency=usd&{more}").trim_end_matches('&')))
}

/// Makes something that the check needs.
pub fn made(call: &Call) -> Outcome<Value> {
    call.expect(200).set_up()
}

pub fn make(s: &Session, path: &str, form: &str) -> Outcome<String> {
    made(&submit(s, path, form))?.id()
}

fn path_of(object: &Value) -> String {
    let [kind, id] = ["object", "id"].map(|field| object[field].as_str().unwrap_or_default());
    format!("/{kind}s/{id}")
}

pub fn act<'a>(s: &'a Session, object: &Value, action: &str, form: &str) -> Call<'a> {
    submit(s, &(path_of(object) + action), form)
}

pub fn reread(s: &Session, object: &Value) -> Outcome<Value> {
    s.read(&path_of(object))
}

pub fn charge_of(s: &Session, intent: &Value) -> Outcome<Value> {
    s.read(&format!("/charges/{}", reread(s, intent)?.string("/latest_charge")?))
}

pub fn ids(s: &Session, list: &str) -> Outcome<Vec<String>> {
    s.get(list).expect(200)?.list("/data")?.iter().map(Json::id).collect()
}

/// Claims the status and part of the error, and gives the error.
pub fn error(call: &Call, status: u16, part: Value) -> Outcome<Value> {
    call.expect(status)?["error"].has(part).cloned()
}

pub fn unexpected_state(call: &Call, status: &str) -> Outcome {
    let part =
        json!({"code": "payment_intent_unexpected_state", "payment_intent": {"status": status}});
    error(call, 400, part).map(drop)
}

/// On Umavez, also claims how many rows a list has.
pub fn audit_rows(s: &Session, list: &str, count: usize) -> Outcome {
    if s.is_ours() { same("the length of the list", ids(s, list)?.len(), count) } else { Ok(()) }
}

/// On Umavez, also claims the balance in dollars.
pub fn audit_dollars(s: &Session, cents: i64) -> Outcome {
    if !s.is_ours() {
        return Ok(());
    }
    let balances = s.read("/balance")?.list("/available")?;
    let dollars = balances.iter().find(|each| each["currency"] == "usd");
    same("the balance in dollars", dollars.map_or(Ok(0), |usd| usd.int("/amount"))?, cents)
}
