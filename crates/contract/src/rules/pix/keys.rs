//! Where the key goes, its form, and the lookup by it.

use super::routes::*;
use crate::rules::prelude::*;
use crate::rules::shared;

pub fn a_key_is_required_in_the_header_or_the_body(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    purchase.keyless().fails(400, "idempotency_key_required")?;

    let first = purchase.runs(&purchase.keyless().set("/externalId", purchase.key.as_str()))?;
    purchase.replays(&purchase.call, &first)?;
    purchase.made(1)
}

pub fn the_key_has_at_most_100_plain_characters(s: &Session) -> Outcome {
    let (purchase, unique) = (s.purchase()?, key_of(8));
    let wrong =
        ["pedido 1", "pedido#1", "cobrança-1", "a,b", "50%"].map(|key| format!("{unique}{key}"));
    for wrong in [key_of(101)].iter().chain(&wrong) {
        for call in [purchase.under(wrong), purchase.keyless().set("/externalId", wrong.as_str())] {
            call.fails(400, "invalid_idempotency_key")?;
        }
    }
    for key in [shared::shortest_key(s), format!("{unique}Az09._:/-"), key_of(100)] {
        purchase.runs(&purchase.under(&key))?;
    }
    purchase.made(3)
}

pub fn header_and_field_must_agree(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    purchase.call.set("/externalId", new_key()).fails(409, CONFLICT)?;
    purchase.made(0)?;
    purchase.runs(&purchase.call.set("/externalId", purchase.key.as_str())).map(drop)
}

fn finds(s: &Session, made: &Value, names: &[&str]) -> Outcome {
    names.iter().try_for_each(|name| s.unchanged(&data(&look_up(s, name), 200)?, made, &["id"]))
}

pub fn the_key_is_the_external_id_and_finds_the_transaction(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let made = &purchase.first()?.json["data"];
    made.has(json!({"externalId": purchase.key}))?;
    finds(s, made, &[&made.id()?, &purchase.key])
}

pub fn a_key_with_a_slash_is_found_raw_or_encoded(s: &Session) -> Outcome {
    let key = format!("loja/{}:t1", key_of(8));
    let made = data(&s.purchase()?.under(&key), 201).set_up()?;
    made.has(json!({"externalId": key}))?;

    let encoded = key.replace('/', "%2F").replace(':', "%3A");
    finds(s, &made, &[&key, &encoded, &format!("{key}?refresh=true")])?;
    look_up(s, &key.to_uppercase()).refused(404).map(drop)
}

pub fn an_id_wins_over_a_key(s: &Session) -> Outcome {
    let id = s.create(TRANSACTIONS, charge(100))?.id_at("/data/id")?;
    s.post(TRANSACTIONS, charge(200)).key(&id).expect(201).set_up()?;
    data(&look_up(s, &id), 200)?.has(json!({"id": id, "amount": 1})).map(drop)
}

pub fn a_replay_says_that_it_is_one(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let first = purchase.first()?.json;
    ensure(first["idempotent"] != true, "the first answer not to be marked idempotent")?;

    let replay = purchase.replay()?.json;
    replay.has(json!({"idempotent": true}))?;
    if s.is_ours() {
        first.has(json!({"success": true, "idempotent": false}))?;
        same(
            "the replay",
            replay,
            json!({"success": true, "idempotent": true, "data": first["data"]}),
        )?;
    }
    purchase.made(1)
}
