//! Which of several things that are wrong with a request is reported.

use super::mistakes;
use crate::rules::prelude::*;

pub fn authentication_then_key_then_body(s: &Session) -> Outcome {
    checked_in_order(s, s.route.path)
}

pub fn checked_in_order(s: &Session, path: &str) -> Outcome {
    let wrong = s.post(path, json!({})).key(&key_of(300));
    wrong.anonymous().refused(401)?;
    wrong.fails(400, "invalid_idempotency_key")?;
    mistakes::is_a_validation_error(s, &wrong.key(&new_key()))
}

pub fn a_401_comes_first_and_says_which_credential_to_send(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let wrong = s.call(Method::POST, s.route.path).key(&key_of(300));
    let scheme = if s.profile.credential.0 == "Authorization" { "Bearer " } else { "ApiKey " };
    for call in [wrong, s.get(purchase.list())] {
        let reply = call.api_key("sk_test_nobody").refused(401)?;
        let challenge = reply.header("WWW-Authenticate").unwrap_or_default();
        ensure(
            challenge.starts_with(scheme),
            &format!("WWW-Authenticate to begin with {scheme:?}"),
        )?;
    }
    s.get(purchase.list()).send()?.has_header("WWW-Authenticate", None)
}

pub fn a_replay_works_after_the_balance_is_spent(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let first = purchase.first()?;
    s.set_balance(0)?;

    purchase.replays(&purchase.call, &first)?;
    purchase.under(&new_key()).fails(422, "insufficient_balance").map(drop)
}

pub fn a_mismatch_is_reported_before_a_key_in_flight(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let (hold, first) = purchase.call.hold()?;
    purchase.mismatches(&purchase.changed()?)?;

    hold.release()?;
    first.reply()?.answers(s.route.first_status)?;
    purchase.made(1)
}
