//! What a check could not try, so that a pass claims no more than it showed.

use std::collections::BTreeSet;

use umavez_verdict::wording;

use crate::Plan;
use crate::judgement::{Baseline, Variation};
use crate::trial::{Trial, TrialResult};

/// Each is a clause that starts with what was not tested.
pub fn list(
    plan: &Plan,
    baseline: &Baseline,
    trials: &[Trial],
    variation: Variation,
) -> Vec<String> {
    if trials[0].result != TrialResult::Pass {
        let no_fault = "no fault tested, since that waits for a clean run that passes".to_owned();
        return [no_fault].into_iter().chain(plan.interception_caveat.clone()).collect();
    }
    let steps = trials.iter().flat_map(|trial| trial.sequence.0.iter().zip(&trial.record.steps));
    let outlasted = BTreeSet::from_iter(
        steps.filter(|(_, record)| record.outlasted).map(|(step, _)| step.kind),
    );
    let outlasted = Vec::from_iter(outlasted.iter().map(ToString::to_string));
    let (is_search, has_state) = (plan.scenarios.is_empty(), plan.state.is_some());
    let seconds = |time: std::time::Duration| wording::count(time.as_secs() as usize, "second");
    let (skipped, played): (Vec<_>, Vec<_>) =
        trials.iter().partition(|trial| trial.result == TrialResult::Skipped);
    let sent_webhooks =
        played.iter().any(|trial| trial.sequence.kinds().any(|kind| kind.is_on_webhooks()));
    let strayed = Vec::from_iter(
        skipped.iter().filter(|trial| trial.record.went_another_way(&trial.sequence)),
    );
    let has_failed = played.iter().any(|trial| trial.result == TrialResult::Fail);
    let is_queued = plan.start.is_some() || baseline.is_background;

    let gaps = [
        (!is_search, "other sequences not tested, since --scenario chose these".to_owned()),
        (
            plan.fails_fast && has_failed,
            "later sequences not tested, since --fail-fast stopped the check".to_owned(),
        ),
        (
            is_search && !strayed.is_empty(),
            format!(
                "{} not tested, such as {}, since the client did not do the same twice",
                wording::count(strayed.len(), "sequence"),
                strayed.first().map(|trial| trial.sequence.to_string()).unwrap_or_default(),
            ),
        ),
        (
            is_search && plan.depth < 2,
            "faults on a retry or a rerun not tested, since they need --depth 2".to_owned(),
        ),
        (
            is_search && !baseline.has_receiver,
            "webhooks not tested, since no receiver was given".to_owned(),
        ),
        (
            is_search && baseline.has_receiver && !sent_webhooks,
            "webhooks not tested, since the order caused no event".to_owned(),
        ),
        (
            is_search && !has_state && !is_queued,
            "fulfilment and the payer not tested, since no --state was given".to_owned(),
        ),
        (
            !has_state && is_queued,
            "what the shop believes not tested, since no --state was given".to_owned(),
        ),
        (
            is_search && plan.borrows_account() && plan.start.is_none(),
            "a crash of the application not tested, since no --start was given".to_owned(),
        ),
        (
            trials.iter().any(|trial| trial.record.outlived_a_kill),
            "a killed client not tested, since it runs where no kill reaches it, as in a container"
                .to_owned(),
        ),
        (variation.amounts, "amounts not tested, since each order has its own".to_owned()),
        (variation.currencies, "currencies not tested, since each order has its own".to_owned()),
        (
            trials.iter().any(|trial| trial.has_unjudged_price),
            "the exact price by another method of payment not tested, since the clean run does not show it".to_owned(),
        ),
        (
            plan.has_background(),
            format!("retries after a pause of over {} not tested (--settle)", seconds(plan.settle)),
        ),
        (
            !outlasted.is_empty(),
            format!(
                "giving up not tested in {}, since the client outlasted the cap of {} (--patience)",
                outlasted.join(", "),
                seconds(plan.patience),
            ),
        ),
    ];
    let gaps = gaps.into_iter().filter_map(|(applies, text)| applies.then_some(text));
    gaps.chain(plan.interception_caveat.clone()).collect()
}
