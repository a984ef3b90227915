//! Rules on what a key was used for.

use std::collections::{BTreeMap, HashSet};

use super::{ids, left_in_doubt};
use crate::analysis::Analysis;
use crate::knowledge::{Doubt, DoubtCause};
use crate::{Decision, Finding, Operation, Purchase, Request, Rule, Stage, Told, wording};

/// One key, sent with a payload other than the one that it stands for.
#[derive(Clone, Copy)]
struct Change<'e> {
    before: &'e Request,
    after: &'e Request,
}

impl<'e> Change<'e> {
    fn purchases(self) -> Option<(&'e Purchase, &'e Purchase)> {
        self.before.purchase.as_deref().zip(self.after.purchase.as_deref())
    }

    fn keeps_the_order(self, analysis: &Analysis) -> bool {
        analysis.is_same_order(self.before, self.after)
    }

    fn changes_the_reference(self) -> bool {
        let references = self.before.reference().zip(self.after.reference());
        references.is_some_and(|(before, after)| before != after)
    }

    /// Too different to be a retry, even a careless one.
    fn is_another_order(self) -> bool {
        self.purchases().is_some_and(|(before, after)| {
            before.kind != after.kind
                || self.changes_the_reference()
                    && (before.amount_cents, &before.party) != (after.amount_cents, &after.party)
        })
    }

    fn fields(self) -> String {
        match &*self.after.differences {
            [] => String::new(),
            paths => format!(
                " (changed: {})",
                wording::list(paths.iter().map(|path| format!("{path:?}")))
            ),
        }
    }
}

/// `body_changed_on_retry` if the client was in doubt, else `key_reused`.
pub fn payload_changed(analysis: &Analysis) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (attempt, knowledge) in analysis.attempts.iter().zip(&analysis.knowledge) {
        let mut requests =
            attempt.requests.iter().copied().filter(|request| request.fingerprint.is_some());
        let Some(mut before) = requests.next() else { continue };
        let (mut retries, mut reuses, mut first_doubt) = (Vec::new(), Vec::new(), None);
        let mut retried_payloads = HashSet::new();
        for after in requests {
            let change = Change { before, after };
            if after.fingerprint != before.fingerprint
                && !retried_payloads.contains(&after.fingerprint)
            {
                let doubt = knowledge
                    .doubt_at(after.arrived_at)
                    .filter(|doubt| doubt.cause != DoubtCause::Sending);
                // A key that a refusal left free may carry the corrected request.
                let refused_or_renamed =
                    after.decision == Decision::Mismatch || change.changes_the_reference();
                if doubt.is_some() && !change.is_another_order() {
                    first_doubt = first_doubt.or(doubt);
                    retried_payloads.insert(&after.fingerprint);
                    retries.push(change);
                } else if refused_or_renamed && !change.keeps_the_order(analysis) {
                    reuses.push(change);
                }
            }
            if after.decision.ran()
                || !before.decision.ran() && after.decision != Decision::Mismatch
            {
                before = after;
            }
        }
        findings.extend(first_doubt.map(|doubt| body_changed_on_retry(&retries, doubt)));
        findings.extend(key_reused(&reuses, attempt.payments().next()));
    }
    findings
}

fn body_changed_on_retry(changes: &[Change], doubt: &Doubt) -> Finding {
    let change =
        changes.iter().find(|change| !change.after.differences.is_empty()).unwrap_or(&changes[0]);
    let consequence = match change.after.decision {
        Decision::Mismatch => {
            "The gateway refused it, so the client still does not know the outcome."
        }
        _ => "Had the first been recorded, the gateway would have refused the second.",
    };
    let explanation = format!(
        "The request with {} {}. The client sent the key again with another body{}. {consequence}",
        wording::key(change.before.key.as_ref()),
        left_in_doubt(doubt),
        change.fields(),
    );
    let advice = "Build the body once, outside the retry loop, and send it unchanged. Whatever differs from run to \
                  run, such as a timestamp or a card token, must be saved with the key or left out.";
    Finding::new(Rule::BodyChangedOnRetry, explanation, advice.to_owned(), ids_of(changes))
}

fn key_reused(changes: &[Change], made: Option<&Operation>) -> Option<Finding> {
    let change = changes.first()?;
    let explanation = format!(
        "The {} was used for {}, and then for another purchase, {}{}. A purchase that looked the same would get the \
         first one's answer and never be paid.",
        wording::key(change.before.key.as_ref()),
        wording::purchase(change.before, made)?,
        wording::purchase(change.after, made)?,
        change.fields(),
    );
    let advice = "Give each order its own key, and each new attempt after a decline too. Look for a key that is \
                  kept in a constant, a shared client or its default headers.";
    Some(Finding::new(Rule::KeyReused, explanation, advice.to_owned(), ids_of(changes)))
}

fn ids_of(changes: &[Change]) -> Vec<uuid::Uuid> {
    ids(changes.iter().flat_map(|change| [change.before, change.after]))
}

/// `expired_key_reused` for a late retry that paid again, `key_reused` for another purchase.
pub fn reused_after_retention(analysis: &Analysis) -> Vec<Finding> {
    let finding = |later: usize| {
        let earlier = analysis.attempts[later].previous_use?;
        let change = Change {
            before: analysis.attempts[earlier].creator?,
            after: analysis.attempts[later].creator?,
        };
        if change.before.fingerprint != change.after.fingerprint
            && !change.keeps_the_order(analysis)
        {
            return key_reused(&[change], analysis.attempts[earlier].payments().next());
        }
        let (first, second) = (analysis.live_payment(earlier)?, analysis.live_payment(later)?);
        let explanation = format!(
            "The client sent {} again after {} hours. The gateway had forgotten it, and made the {} {} beside {}.",
            wording::key(change.before.key.as_ref()),
            (change.after.at - change.before.at).num_hours(),
            second.noun,
            second.shown_id(),
            first.shown_id(),
        );
        let advice = format!(
            "This route keeps a key for {} only. Save the operation's id when it comes, and after that time look \
             the operation up by id or reference instead of resending.",
            wording::period(change.before.key_retention_seconds?),
        );
        Some(Finding::new(Rule::ExpiredKeyReused, explanation, advice, ids_of(&[change])))
    };
    (0..analysis.attempts.len()).filter_map(finding).collect()
}

/// One finding for each route, since one line of the client is at fault however often it ran.
pub fn missing_key(analysis: &Analysis) -> Vec<Finding> {
    let mut by_route: BTreeMap<(&str, bool), Vec<&Request>> = BTreeMap::new();
    for attempt in &analysis.attempts {
        let [request] = attempt.requests[..] else { continue };
        let ignored = request.decision == Decision::KeyIgnored;
        let keyless = request.decision == Decision::ExecutedWithoutKey && request.takes_key;
        let took_effect = !attempt.made.is_empty() || request.told.is_some_and(Told::is_success);
        if (ignored || keyless) && took_effect && attempt.purchase.stage != Stage::Confirmation {
            by_route.entry((&request.route, ignored)).or_default().push(request);
        }
    }
    let finding = |((route, ignored), requests): ((&str, bool), Vec<&Request>)| {
        let method = &requests[0].method;
        let (how, advice) = match (ignored, &requests[0].key_place) {
            (false, _) => (
                "with no key",
                "Send an idempotency key on every request that moves money.".to_owned(),
            ),
            (true, Some(place)) => (
                "with the key where this route ignores it",
                format!("Send the key in {place}: this route reads it nowhere else."),
            ),
            (true, None) => (
                "with a key that this route ignores",
                "Do not count on the key here. Turn off automatic retries for this call, and when its outcome is \
                 unknown, look the operation up instead of resending."
                    .to_owned(),
            ),
        };
        let times = wording::count(requests.len(), "request");
        let explanation = format!(
            "{times} to {method} {route} moved money {how}, so any resend would move it again."
        );
        Finding::new(Rule::MissingKey, explanation, advice, ids(requests))
    };
    by_route.into_iter().map(finding).collect()
}
