//! Rules on the attempts of one purchase.

use super::{ids, left_in_doubt};
use crate::case::Case;
use crate::knowledge::Cause;
use crate::purchase::Restart;
use crate::{Finding, Rule, wording};

pub fn duplicate_payment(case: &Case) -> Vec<Finding> {
    let duplicate = |purchase: &Vec<usize>| {
        let live: Vec<_> = purchase
            .iter()
            .filter_map(|&index| Some((&case.attempts[index], case.live_payment(index)?)))
            .collect();
        let [(first, payment), _, ..] = live[..] else { return None };
        let each = live.iter().map(|(attempt, payment)| match attempt.requests.is_empty() {
            true => format!("{} ({})", payment.id, case.standing(payment)),
            false => format!(
                "{} ({}, {})",
                payment.id,
                case.standing(payment),
                wording::key(attempt.key())
            ),
        });
        let explanation = format!(
            "One purchase has {} of {}: {}.",
            wording::count(live.len(), wording::noun(payment.kind)),
            wording::reais(payment.amount_cents),
            wording::list(each),
        );
        let advice = match first.requests.first() {
            Some(request) if !request.takes_key => {
                "This route takes no key, so every repeat runs again. When the outcome is unknown, do not resend: \
                 wait for the webhook, or look the operation up once it has had time to settle."
            }
            _ => wording::key_recipe(payment.kind),
        };
        let requests =
            purchase.iter().flat_map(|&index| case.attempts[index].requests.iter().copied());
        Some(Finding::new(Rule::DuplicatePayment, explanation, advice.to_owned(), ids(requests)))
    };
    case.purchases.attempts.iter().filter_map(duplicate).collect()
}

pub fn new_key_after_unknown_outcome(case: &Case) -> Vec<Finding> {
    let changed_key = |restart: &&Restart| {
        let before = case.attempts[restart.earlier].key();
        before.is_some() && before != case.attempts[restart.later].key()
    };
    let finding = |purchase: &Vec<usize>| {
        let restarts = purchase.iter().filter_map(|attempt| case.purchases.restarts.get(attempt));
        let restarts: Vec<_> = restarts.filter(changed_key).collect();
        let first = restarts.first()?;
        let mut explanation = format!(
            "The request with {} {}, so its outcome was unknown. The client sent it again with {}, which the \
             gateway must take for a new purchase.",
            wording::key(case.attempts[first.earlier].key()),
            left_in_doubt(&first.doubt),
            wording::key(case.attempts[first.later].key()),
        );
        if restarts.len() > 1 {
            explanation += &format!(" It changed the key in this way {} times.", restarts.len());
        }
        if restarts.iter().all(|restart| case.live_payment(restart.earlier).is_none()) {
            explanation += " The first paid nothing this time, but the client could not know that.";
        }
        let advice = match first.doubt.cause {
            Cause::NoAnswer | Cause::ServerError => {
                "After a timeout, a broken connection or a 5xx, send the same key and the same body again."
            }
            Cause::InFlight => {
                "An in-flight answer is not a failure: wait, then send the same key and body again."
            }
            Cause::Undecided | Cause::Sending => {
                "An undecided operation is not a failure: follow it by lookup or webhook, however long it takes."
            }
        };
        let advice =
            format!("{advice} Take a new key only after a confirmed decline, failure or expiry.");
        let requests = restarts
            .iter()
            .flat_map(|restart| [restart.doubt.request, case.attempts[restart.later].requests[0]]);
        Some(Finding::new(Rule::NewKeyAfterUnknownOutcome, explanation, advice, ids(requests)))
    };
    case.purchases.attempts.iter().filter_map(finding).collect()
}

pub fn outcome_never_learnt(case: &Case) -> Vec<Finding> {
    let finding = |purchase: &Vec<usize>| {
        let mut live =
            purchase.iter().filter_map(|&index| Some((index, case.live_payment(index)?)));
        // A second one makes it a duplicate, which says more.
        let ((index, payment), None) = (live.next()?, live.next()) else { return None };
        let (attempt, knowledge) = (&case.attempts[index], &case.knowledge[index]);
        let still_waiting = attempt.requests.iter().any(|request| request.answered_at.is_none());
        let doubt = knowledge.doubts.last().filter(|_| !knowledge.seen && !still_waiting)?;
        let explanation = format!(
            "The {} {} of {} is {}, and the client never heard of it: its request {}, and no retry, lookup or \
             webhook told it more.",
            wording::noun(payment.kind),
            payment.id,
            wording::reais(payment.amount_cents),
            case.standing(payment),
            left_in_doubt(doubt),
        );
        let advice = "An unknown outcome is not a failure. Keep the order open, and send the same key and body \
                      again, or look the operation up, until the gateway says how it ended.";
        let requests = ids(attempt.requests.iter().copied());
        Some(Finding::new(Rule::OutcomeNeverLearnt, explanation, advice.to_owned(), requests))
    };
    case.purchases.attempts.iter().filter_map(finding).collect()
}
