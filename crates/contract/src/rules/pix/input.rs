//! The rules for all profiles, where they need this profile's own fields.

use super::routes::*;
use crate::rules::all::{limits, mistakes};
use crate::rules::prelude::*;

/// One payload, and other spellings of the same JSON value.
pub const SPELLINGS: [&str; 5] = [
    r#"{"amount":149.9,"payer":{"name":"José","document":"12345678909"}}"#,
    r#"{"payer":{"document":"12345678909","name":"José"},"amount":149.90}"#,
    "{ \"amount\" : 149.900 ,\n\t\"payer\": {\"name\":\"José\", \"document\":\"12345678909\"} }\n",
    r#"{"amount":1.499e2,"payer":{"name":"Jos\u00e9","document":"12345678909"}}"#,
    r#"{"amount":149.9,"description":null,"payer":{"name":"José","document":"12345678909","email":null}}"#,
];

pub fn unknown_fields_are_accepted_and_not_compared(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let first = purchase.runs(&purchase.call.set("/antifraud", 7))?;
    purchase.replays(&purchase.call.set("/antifraud", 8), &first)?;
    purchase.replays(&purchase.call, &first)?;
    purchase.made(1)
}

pub fn a_misspelt_field_that_decides_money_is_refused(s: &Session) -> Outcome {
    let call = s.purchase()?.call;
    let split = json!([{"recipient": PIX_KEY, "percentage": 10}]);
    mistakes::misspelt(
        s,
        &[(call.set("/cover_fee", true), "coverFee"), (call.set("/splits", split), "split")],
    )?;
    // Another word, and a field that decides nothing, are only unknown.
    call.set("/internalId", "x").set("/webhook_url", "x").expect(201).map(drop)
}

pub fn a_misspelt_key_field_is_refused(s: &Session) -> Outcome {
    mistakes::misspelt(s, &[(s.purchase()?.call.set("/external_id", "repasse-1"), "externalId")])
}

pub fn a_pix_key_may_have_punctuation_capitals_or_outer_spaces(s: &Session) -> Outcome {
    for (clean, typed) in [
        (CPF, "123.456.789-09"),
        ("12ABC34501DE35", "12.abc.345/01de-35"),
        ("+5511987654321", "+55 (11) 98765-4321"),
        (PIX_KEY, "  Fornecedor@Example.COM "),
        ("0b1c6f0e-7a52-4c1d-9e33-5d8f2a6b7c90", "0B1C6F0E-7A52-4C1D-9E33-5D8F2A6B7C90"),
    ] {
        let call = s.keyed(TRANSFERS, transfer(100, typed));
        call.expect(201)?;
        call.json(&transfer(100, clean)).expect(200)?;
    }
    Ok(())
}

pub fn a_bad_charge_is_refused_by_field(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let share = |percentage: u32| json!({"recipient": PIX_KEY, "percentage": percentage});
    for (field, value, named) in [
        ("/coverFee", json!("true"), "coverFee"),
        ("/expiresIn", json!(0), "expiresIn"),
        ("/split", json!([set(share(1), "/amount", 1)]), "split[0]"),
        ("/split", json!([{"recipient": PIX_KEY}]), "split[0]"),
        ("/split", json!([{"recipient": "nobody", "amount": 1}]), "split[0].recipient"),
        ("/split", json!([share(60), share(60)]), "split"),
    ] {
        purchase.call.set(field, value).invalid(named)?;
    }
    purchase.made(0)
}

pub fn a_bad_transfer_is_refused_by_field(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    for (field, value, named) in [
        ("/destination", Value::Null, "destination"),
        ("/destination/type", json!("iban"), "destination.type"),
        ("/destination/type", json!("br_code"), "destination.value"),
        ("/destination/value", json!("nobody"), "destination.value"),
        ("/pixKeyType", json!("iban"), "pixKeyType"),
    ] {
        purchase.call.set(field, value).invalid(named)?;
    }
    purchase.made(0)
}

pub fn a_refusal_names_its_real_cause(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    purchase
        .with_amount(number("19.990000000000002"))
        .invalid("amount")?
        .says("float arithmetic")?;
    let three_decimals = purchase.with_amount(number("19.995")).invalid("amount")?;
    ensure(
        !three_decimals.message().contains("float"),
        "a third decimal not to be put down to floats",
    )?;
    purchase.with_amount("19.99").invalid("amount")?.says("no quotes")?;
    let as_number = purchase.call.set("/payer/document", number(CPF));
    as_number.invalid("payer.document")?.says("not a number")?.says("leading zeros")?;
    purchase.made(0)
}

pub fn a_split_may_have_100_entries(s: &Session) -> Outcome {
    let share = json!({"recipient": PIX_KEY, "amount": reais(1)});
    let with =
        |count| s.keyed(TRANSACTIONS, set(charge(1_000), "/split", vec![share.clone(); count]));
    with(101).refused(400)?.says("split")?.says("100")?;
    same("the number of shares", data(&with(100), 201)?.list("/split")?.len(), 100)
}

pub fn amounts_run_from_a_centavo_to_a_hundred_million_reais(s: &Session) -> Outcome {
    limits::amounts(|cents| s.keyed(TRANSACTIONS, charge(cents)))
}

pub fn a_list_filters_by_status(s: &Session) -> Outcome {
    s.create(TRANSACTIONS, charge(800))?;
    s.create(TRANSFERS, transfer(900, PIX_KEY))?;
    s.advance(1)?;
    limits::finds(s, TRANSACTIONS, "status=pending", &[800])?;
    limits::finds(s, TRANSACTIONS, "status=approved", &[900])
}
