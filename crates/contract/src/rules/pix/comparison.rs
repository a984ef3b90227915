//! Which fields make two requests the same.

use super::routes::*;
use crate::rules::prelude::*;

fn conflicts<const N: usize>(call: &Call, changes: [(&str, Value); N]) -> Outcome {
    changes
        .into_iter()
        .try_for_each(|(at, value)| call.set(at, value).fails(409, CONFLICT).map(drop))
}

fn still_replays<const N: usize>(call: &Call, changes: [(&str, Value); N]) -> Outcome {
    changes.into_iter().try_for_each(|(at, value)| call.set(at, value).expect(200).map(drop))
}

pub fn a_charge_compares_amount_payer_description_and_fee(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    purchase.first()?;
    let changes = [
        ("/amount", reais(s.amount + 1)),
        ("/payer/name", json!("Outra Pessoa")),
        ("/payer/document", json!("52998224725")),
        ("/payer/email", json!("compradora@example.com")),
        ("/description", json!("Outro pedido")),
        ("/coverFee", json!(true)),
    ];
    conflicts(&purchase.call, changes)?;
    purchase.made(1)
}

pub fn a_charge_compares_its_split(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let call = purchase.call.set("/split", json!([{"recipient": PIX_KEY, "percentage": 10}]));
    purchase.runs(&call).set_up()?;
    let changes = [
        ("/split", Value::Null),
        ("/split/0/percentage", json!(11)),
        ("/split/0/recipient", json!(CPF)),
        ("/split/0", json!({"recipient": PIX_KEY, "amount": reais(s.amount / 10)})),
    ];
    conflicts(&call, changes)?;
    purchase.made(1)
}

pub fn the_comparison_comes_after_normalising_and_defaults(s: &Session) -> Outcome {
    let call = s.keyed(TRANSACTIONS, charge(1_000));
    call.expect(201).set_up()?;
    let changes = [
        ("/amount", json!(10)),
        ("/payer/document", json!("123.456.789-09")),
        ("/coverFee", json!(false)),
        ("/split", json!([])),
    ];
    still_replays(&call, changes)
}

pub fn a_transfer_compares_amount_destination_description_and_fee(s: &Session) -> Outcome {
    let code = new_br_code(s)?;
    // These digits are a valid CPF and a mobile number too.
    let call = s.keyed(TRANSFERS, transfer(100, "11987654374"));
    call.expect(201).set_up()?;
    let changes = [
        ("/amount", reais(101)),
        ("/destination/value", json!(CPF)),
        ("/destination", json!({"type": "br_code", "value": code})),
        ("/pixKeyType", json!("phone")),
        ("/description", json!("Outro repasse")),
        ("/coverFee", json!(true)),
    ];
    conflicts(&call, changes)?;
    let spellings = [
        ("/pixKeyType", json!("cpf")),
        ("/destination", json!({"key": "119.876.543-74", "type": "cpf"})),
        ("/coverFee", json!(false)),
    ];
    still_replays(&call, spellings)?;
    s.audit_earnings(-100)
}

pub fn the_key_type_is_compared_with_a_br_code_too(s: &Session) -> Outcome {
    let payee = Session::open(s.site, s.route)?;
    for (first, changed) in [(json!("cpf"), json!("email")), (Value::Null, json!("cpf"))] {
        let destination = json!({"type": "br_code", "value": new_br_code(&payee)?});
        let call = s.keyed(
            TRANSFERS,
            json!({"amount": 1, "destination": destination, "pixKeyType": first}),
        );
        call.expect(201).set_up()?;
        conflicts(&call, [("/pixKeyType", changed)])?;
        call.expect(200)?;
    }
    Ok(())
}

pub fn the_webhook_url_is_not_compared_and_the_first_stays(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let [first_url, second_url] = ["first", "second"].map(|name| format!("{NOWHERE}/{name}"));
    if s.is_ours() {
        // The event is only looked at.
        s.arm("webhook_drop")?;
    }
    let first = purchase.runs(&purchase.call.set("/webhookUrl", first_url.as_str())).set_up()?;

    purchase.replays(&purchase.call.set("/webhookUrl", second_url), &first)?;
    purchase.replays(&purchase.call, &first)?;
    if s.is_ours() {
        s.settle(&purchase.id(&first)?, "succeeded")?;
        s.inspect("/events")?.has(json!({"data": [{"url": first_url}]}))?;
    }
    Ok(())
}

pub fn the_expiry_is_not_compared_either(s: &Session) -> Outcome {
    let call = s.keyed(TRANSACTIONS, charge(100));
    let first = data(&call.set("/expiresIn", 60), 201).set_up()?;
    let replay = data(&call.set("/expiresIn", 3_600), 200)?;
    s.unchanged(&replay, &first, &["id", "expiresAt"])
}
