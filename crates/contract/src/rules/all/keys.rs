//! What makes two keys, or two payloads, the same, and where the sandbox says so.

use std::collections::BTreeSet;

use crate::rule::Basis;
use crate::rules::prelude::*;
use crate::rules::{charges, intents, pix};

pub fn another_spelling_of_the_same_json_is_a_replay(s: &Session) -> Outcome {
    let [first, others @ ..] = match s.profile.name {
        "charges" => charges::input::SPELLINGS,
        "intents" => intents::input::SPELLINGS,
        _ => pix::input::SPELLINGS,
    };
    let purchase = s.purchase()?;
    let first = purchase.runs(&purchase.call.raw(first)).set_up()?;
    for other in others {
        purchase.replays(&purchase.call.raw(other), &first)?;
    }
    s.audit_count(s.route.kind, 1)
}

pub fn a_keys_case_counts(s: &Session) -> Outcome {
    let (purchase, key) = (s.purchase()?, format!("pedido-{}", key_of(8)));
    purchase.runs(&purchase.under(&key.to_lowercase())).set_up()?;
    purchase.runs(&purchase.under(&key.to_uppercase()))?;
    purchase.made(2)
}

pub fn accounts_do_not_share_keys(s: &Session) -> Outcome {
    let (key, other) = (new_key(), Session::open(s.site, s.route)?);
    for purchase in [other.purchase()?, s.purchase()?] {
        purchase.runs(&purchase.under(&key))?;
        purchase.made(1)?;
    }
    Ok(())
}

pub fn a_keys_length_counts_characters(s: &Session) -> Outcome {
    let (purchase, longest) = (s.purchase()?, key_of(8) + &"ç".repeat(192));
    purchase.under(&format!("{longest}ç")).fails(400, "invalid_idempotency_key")?;
    let first = purchase.runs(&purchase.under(&longest))?;
    purchase.replays(&purchase.under(&longest), &first)?;
    purchase.made(1)
}

pub fn unknown_fields_are_accepted_and_compared(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let call = purchase.call.set("/antifraud", json!({"score": 7}));
    let first = purchase.runs(&call)?;

    purchase.replays(&call, &first)?;
    purchase.mismatches(&call.set("/antifraud/score", 8))?;
    purchase.mismatches(&purchase.call)?;
    purchase.made(1)
}

pub fn every_answer_has_a_request_id_of_its_own(s: &Session) -> Outcome {
    let call = s.purchase()?.call;
    let wrong_method = s.call(Method::PUT, s.route.path);
    let calls = [
        call.clone(),
        call.clone(),
        call.anonymous(),
        call.raw("{"),
        wrong_method,
        s.get("/nowhere"),
    ];
    let mut ids = BTreeSet::new();
    for call in &calls {
        ids.extend(call.send()?.header("Umavez-Request-Id").map(str::to_owned));
    }
    same("the number of different request ids", ids.len(), calls.len())
}

pub fn explanations_go_in_the_journal_and_not_in_the_body(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    purchase.first()?;
    let mismatch = purchase.changed()?.send()?;

    let is_about_mismatches =
        |rule: &Rule| rule.checks.iter().any(|check| check.establishes == Some(Basis::Compares));
    let rule = s.profile.rules().into_iter().find(is_about_mismatches);
    let id = rule.ok_or_else(|| Stop::needs("a rule about another payload"))?.id;
    let explanation = s.entry(&mismatch)?.string("/explanation")?;
    ensure(explanation.contains(id), &format!("the journal to cite {id}"))?;
    let explains = mismatch.text.contains(id) || mismatch.text.contains("differences");
    ensure(!explains, "the body to be the provider's, with no explanation")
}
