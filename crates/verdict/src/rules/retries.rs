//! Rules on when a client comes back.

use std::collections::{BTreeMap, HashMap};

use chrono::TimeDelta;

use super::ids;
use crate::analysis::Analysis;
use crate::attempt::PaymentAttempt;
use crate::{Decision, Finding, Key, Purchase, Request, Rule, Time, wording};

/// Timers may fire a little early, and a client that set one has obeyed.
const TIMER_SLACK: TimeDelta = TimeDelta::milliseconds(50);

/// The answer that said to wait, the request that came too soon, and the time between them.
type EarlyRetry<'e> = (&'e Request, &'e Request, TimeDelta);

/// One finding for each route.
pub fn retry_after_ignored(analysis: &Analysis) -> Vec<Finding> {
    let requests = &analysis.evidence.requests;
    if requests.iter().all(|request| request.retry_after_seconds.is_none()) {
        return Vec::new();
    }
    let mut by_key: HashMap<&Key, Vec<&Request>> = HashMap::new();
    let mut by_payload: HashMap<_, Vec<&Request>> = HashMap::new();
    for request in requests {
        if let Some(key) = &request.key {
            by_key.entry(key).or_default().push(request);
        }
        by_payload.entry(payload(request)).or_default().push(request);
    }

    let mut by_route: BTreeMap<(&str, &str), Vec<EarlyRetry>> = BTreeMap::new();
    for told in requests {
        let (Some(seconds), Some((_, told_at))) = (told.retry_after_seconds, told.answer()) else {
            continue;
        };
        // The retry has the same key. If the key never comes again, it has the same payload.
        let same_key = told.key.as_ref().and_then(|key| first_after(&by_key[key], told_at));
        let Some(retry) = same_key.or_else(|| first_after(&by_payload[&payload(told)], told_at))
        else {
            continue;
        };
        let waited = retry.arrived_at - told_at;
        if waited + TIMER_SLACK < TimeDelta::seconds(seconds.into())
            && analysis.context.in_one_run(told, retry)
        {
            by_route.entry((&told.method, &told.route)).or_default().push((told, retry, waited));
        }
    }
    let finding = |((method, route), early): ((&str, &str), Vec<EarlyRetry>)| {
        let (told, _, waited) = early[0];
        let explanation = format!(
            "{method} {route} answered {} with Retry-After: {}, and the client came back after {} ms.",
            told.status.unwrap_or_default(),
            told.retry_after_seconds.unwrap_or_default(),
            waited.num_milliseconds(),
        );
        let advice =
            "Wait at least as many seconds as Retry-After says before trying again.".to_owned();
        let requests = ids(early.iter().flat_map(|&(told, retry, _)| [told, retry]));
        Finding::new(Rule::RetryAfterIgnored, explanation, advice, requests)
    };
    by_route.into_iter().map(finding).collect()
}

fn payload(request: &Request) -> (&str, &str, Option<&str>, Option<&Purchase>) {
    (&request.method, &request.path, request.fingerprint.as_deref(), request.purchase.as_deref())
}

fn first_after<'e>(requests: &[&'e Request], time: Time) -> Option<&'e Request> {
    requests.get(requests.partition_point(|request| request.arrived_at <= time)).copied()
}

/// One repeat is how a client finds out that a key is spent, so the rule waits for the next.
pub fn spent_key_retried(analysis: &Analysis) -> Vec<Finding> {
    let mut findings = Vec::new();
    for purchase in &analysis.purchases.attempts {
        let mut arrivals: Vec<&Request> = purchase
            .iter()
            .flat_map(|&index| analysis.attempts[index].requests.iter().copied())
            .collect();
        arrivals.sort_by_key(|request| request.arrived_at);
        for &index in purchase.iter().filter(|&&index| analysis.live_payment(index).is_none()) {
            let attempt = &analysis.attempts[index];
            let Some(decided_at) = analysis.knowledge[index].decided_at else { continue };
            let mut futile = Vec::new();
            for &request in &attempt.requests {
                let Some((_, told_at)) = request.answer() else { continue };
                if request.decision == Decision::Spent
                    || request.decision == Decision::Replayed && shows_end(request, attempt)
                {
                    // A client with no memory passes through the spent key on its way to the next one.
                    let again = first_after(&arrivals, told_at).filter(|next| {
                        next.key == request.key && analysis.context.in_one_run(request, next)
                    });
                    futile.extend(again.into_iter().flat_map(|again| [request, again]));
                } else if request.decision == Decision::Mismatch
                    && request.arrived_at > decided_at
                    && attempt.creator.is_some_and(|first| analysis.is_same_order(request, first))
                {
                    futile.push(request);
                }
            }
            if !futile.is_empty() {
                let explanation = format!(
                    "The client was told that the attempt with {} had ended unpaid, and went on sending that key. \
                     It can never run again.",
                    wording::key(attempt.key()),
                );
                let advice = "Stop retrying once a failure is confirmed. If the buyer tries again, that is a new \
                              attempt, with a new key.";
                findings.push(Finding::new(
                    Rule::SpentKeyRetried,
                    explanation,
                    advice.to_owned(),
                    ids(futile),
                ));
            }
        }
    }
    findings
}

/// Whether the answer showed that nothing of the attempt is live any more.
fn shows_end(request: &Request, attempt: &PaymentAttempt) -> bool {
    // A charge stays open when its transactions fail, so only they are looked at.
    let made =
        |id| attempt.made.iter().any(|operation| operation.id == id && operation.moves_money());
    let mut shown = request.shown.iter().filter(|shown| made(shown.operation_id)).peekable();
    shown.peek().is_some() && shown.all(|shown| !shown.standing.is_live())
}
