//! Rules on the attempts of one purchase.

use super::{ids, left_in_doubt};
use crate::analysis::Analysis;
use crate::knowledge::DoubtCause;
use crate::purchase::Restart;
use crate::{Finding, Rule, Stage, wording};

pub fn duplicate_payment(analysis: &Analysis) -> Vec<Finding> {
    let duplicate = |purchase: &Vec<usize>| {
        let live: Vec<_> = purchase
            .iter()
            .filter_map(|&index| Some((&analysis.attempts[index], analysis.live_payment(index)?)))
            .collect();
        let [(first, payment), _, ..] = live[..] else { return None };
        let mut amounts = Vec::from_iter(live.iter().map(|(_, payment)| payment.amount_cents));
        if analysis.context.are_parts(payment.kind, amounts.iter().copied()) {
            return None;
        }
        amounts.dedup();
        let each = live.iter().map(|(attempt, payment)| match attempt.requests.is_empty() {
            true => format!("{} ({})", payment.shown_id(), analysis.standing(payment)),
            false => format!(
                "{} ({}, {})",
                payment.shown_id(),
                analysis.standing(payment),
                wording::key(attempt.key())
            ),
        });
        let explanation = format!(
            "One purchase has {} of {}: {}.",
            wording::count(live.len(), &payment.noun),
            wording::list(amounts.into_iter().map(|cents| wording::money(cents, payment.currency))),
            wording::list(each),
        );
        let advice = match first.requests.first() {
            Some(request) if !request.takes_key => {
                "This route takes no key, so every repeat runs again. When the outcome is unknown, do not resend: \
                 wait for the webhook, or look the operation up once it has had time to settle."
            }
            Some(request) if request.key_place.is_some() => {
                "The route ignored the key where it was sent, so the retry ran again. Send it where the route reads it."
            }
            _ => wording::KEY_RECIPE,
        };
        let requests =
            purchase.iter().flat_map(|&index| analysis.attempts[index].requests.iter().copied());
        Some(Finding::new(Rule::DuplicatePayment, explanation, advice.to_owned(), ids(requests)))
    };
    analysis.purchases.attempts.iter().filter_map(duplicate).collect()
}

pub fn new_key_after_unknown_outcome(analysis: &Analysis) -> Vec<Finding> {
    let confirms_plans = analysis.evidence.confirms_plans();
    let changed_key = |restart: &&Restart| {
        let can_pay_twice = match analysis.attempts[restart.earlier].purchase.stage {
            Stage::Whole => true,
            Stage::Plan => !confirms_plans,
            Stage::Confirmation => false,
        };
        let before = analysis.attempts[restart.earlier].key();
        can_pay_twice && before.is_some() && before != analysis.attempts[restart.later].key()
    };
    let finding = |purchase: &Vec<usize>| {
        let restarts =
            purchase.iter().filter_map(|attempt| analysis.purchases.restarts.get(attempt));
        let restarts: Vec<_> = restarts.filter(changed_key).collect();
        let first = restarts.first()?;
        let mut explanation = format!(
            "The request with {} {}, so its outcome was unknown. The client sent it again with {}, which the \
             gateway must take for a new purchase.",
            wording::key(analysis.attempts[first.earlier].key()),
            left_in_doubt(&first.doubt),
            wording::key(analysis.attempts[first.later].key()),
        );
        if restarts.len() > 1 {
            explanation += &format!(" It changed the key in this way {} times.", restarts.len());
        }
        if restarts.iter().all(|restart| analysis.live_payment(restart.earlier).is_none()) {
            explanation += " The first paid nothing this time, but the client could not know that.";
        }
        let advice = match first.doubt.cause {
            DoubtCause::NoAnswer | DoubtCause::ServerError => {
                "After a timeout, a broken connection or a 5xx, send the same key and the same body again."
            }
            DoubtCause::InFlight => {
                "An in-flight answer is not a failure: wait, then send the same key and body again."
            }
            DoubtCause::Undecided | DoubtCause::Sending => {
                "An undecided operation is not a failure: follow it by lookup or webhook, however long it takes."
            }
        };
        let advice =
            format!("{advice} Take a new key only after a confirmed decline, failure or expiry.");
        let requests = restarts.iter().flat_map(|restart| {
            [restart.doubt.request, analysis.attempts[restart.later].requests[0]]
        });
        Some(Finding::new(Rule::NewKeyAfterUnknownOutcome, explanation, advice, ids(requests)))
    };
    analysis.purchases.attempts.iter().filter_map(finding).collect()
}

pub fn outcome_never_learnt(analysis: &Analysis) -> Vec<Finding> {
    let finding = |purchase: &Vec<usize>| {
        let mut live =
            purchase.iter().filter_map(|&index| Some((index, analysis.live_payment(index)?)));
        // A second one makes it a duplicate, which says more.
        let ((index, payment), None) = (live.next()?, live.next()) else { return None };
        let (attempt, knowledge) = (&analysis.attempts[index], &analysis.knowledge[index]);
        let still_waiting = attempt.requests.iter().any(|request| request.answered_at.is_none());
        let doubt = knowledge.doubts.last().filter(|_| !knowledge.seen && !still_waiting)?;
        let explanation = format!(
            "The {} is {}, and the client never heard of it: its request {}, and no retry, lookup or \
             webhook told it more.",
            wording::operation(payment),
            analysis.standing(payment),
            left_in_doubt(doubt),
        );
        let advice = "An unknown outcome is not a failure. Keep the order open, and send the same key and body \
                      again, or look the operation up, until the gateway says how it ended.";
        let requests = ids(attempt.requests.iter().copied());
        Some(Finding::new(Rule::OutcomeNeverLearnt, explanation, advice.to_owned(), requests))
    };
    analysis.purchases.attempts.iter().filter_map(finding).collect()
}
