//! More or fewer operations than the order should make.

use std::collections::HashSet;

use umavez_evidence::{Decision, Evidence, Kind, Operation, Standing};
use umavez_verdict::{Expectation, Finding, Movement, Rule, Severity, wording};

use super::Case;
use super::baseline::{movements, taken};
use super::prices::Price;
use crate::StepKind;
use crate::client::OrderStatus;
use crate::process::Ending;
use crate::record::{Run, money_requests};

impl Case<'_> {
    /// Every run is looked at, since a second Pix is a duplicate even if it expires later.
    pub(super) fn money_findings(&self) -> Vec<Finding> {
        let snapshots = || self.record.runs.iter().map(|run| &run.evidence);
        let too_many = snapshots().find_map(|evidence| self.too_many(evidence));
        let wrong = || snapshots().find_map(|evidence| self.wrong_amount(evidence));
        let too_few = match self.is_two_orders() {
            true => self.second_order_unpaid(),
            false => self.record.runs.last().and_then(|run| self.unfinished_by_worker(run)),
        };
        let unfunded = snapshots().find_map(|evidence| self.unfunded_payout(evidence));
        let missing = unfunded.or(too_few).or_else(|| self.lost_in_a_crash());
        too_many.or_else(wrong).into_iter().chain(missing).collect()
    }

    /// The application took the order, crashed, and never went on with it by itself. It is a warning,
    /// since the buyer's next try put it right.
    fn lost_in_a_crash(&self) -> Option<Finding> {
        let has_crashed =
            |run: &&Run| run.was_killed && self.plan.start.is_some() && !run.lost_a_command();
        let finding = self.unfinished_by_worker(self.record.runs.iter().find(has_crashed)?)?;
        Some(Finding { severity: Severity::Warning, ..finding })
    }

    pub(super) fn allowed(&self, kind: Kind) -> Vec<Price> {
        let orders = if self.is_two_orders() { 2 } else { 1 };
        self.baseline.prices.get(&kind).map(|prices| prices.repeat(orders)).unwrap_or_default()
    }

    pub(super) fn excess_in<'e>(
        &self,
        evidence: &'e Evidence,
    ) -> Option<(Kind, Vec<&'e Operation>)> {
        taken(evidence)
            .into_iter()
            .find(|(kind, operations)| operations.len() > self.allowed(*kind).len())
    }

    fn too_many(&self, evidence: &Evidence) -> Option<Finding> {
        let (kind, operations) = self.excess_in(evidence)?;
        let explanation = format!(
            "{} ended with {}, where there should be {}: {}.",
            if self.is_two_orders() { "Two orders" } else { "One order" },
            wording::count(operations.len(), &operations[0].noun),
            self.allowed(kind).len(),
            wording::list(operations.iter().map(|operation| operation.shown_id())),
        );
        Some(self.finding(Rule::DuplicatePayment, explanation, wording::KEY_RECIPE))
    }

    /// An order that takes a payment and passes some of it on must not do the second without the first.
    fn unfunded_payout(&self, evidence: &Evidence) -> Option<Finding> {
        let made = movements(evidence);
        let payout = made.iter().find(|each| each.movement == Movement::Payout)?;
        let is_payment = |each: &Expectation| each.movement == Movement::Payment;
        let first_kind = money_requests(&evidence.requests).next()?.purchase.as_ref()?.kind;
        if Movement::of(first_kind) != Movement::Payment || made.iter().any(is_payment) {
            return None;
        }
        let explanation = format!(
            "The order paid out {}, although its payment was never made.",
            wording::reais(payout.amount_cents)
        );
        let advice = "Pay out only once the gateway has shown the order's payment as paid.";
        Some(self.finding(Rule::PaymentMissing, explanation, advice))
    }

    /// A worker has no exit code, so work that it drops shows only as an operation that never comes.
    fn unfinished_by_worker(&self, run: &Run) -> Option<Finding> {
        let is_excused = |kind: StepKind| kind.may_stop_client() || kind == StepKind::WebhookLost;
        let has_failed = run
            .evidence
            .operations
            .iter()
            .any(|each| !each.standing.is_live() && each.standing != Standing::Refunded);
        if self.trusts_success()
            || has_failed
            || self.sequence.kinds().any(is_excused)
            || self.record.problem.is_some()
        {
            return None;
        }
        let kind = self.baseline.lacking_kind(&run.evidence)?;
        let status = run.final_state().map(|state| state.status);
        // A shop that says that the order failed has not dropped it.
        if status == Some(OrderStatus::Failed)
            || status.is_none() && !run.commands.iter().all(|each| each.exit.succeeded())
        {
            return None;
        }
        let lack = match self.baseline.uncaptured(&run.evidence, kind).first() {
            Some(held) => {
                format!("The {} was authorized and never captured", wording::operation(held))
            }
            None => format!("The order never got its {}", self.baseline.noun(kind)),
        };
        let explanation = format!(
            "{lack}, though the trouble had passed and the account had been quiet for {}.",
            wording::count(self.plan.settle.as_secs() as usize, "second"),
        );
        let advice = "Save the work that is still to do in the same transaction as the change that calls for it, and \
                      remove it only when the gateway has answered. If the retry only comes later, raise --settle.";
        let mut finding = self.finding(Rule::PaymentMissing, explanation, advice);
        // An order that is not yet called paid may still be picked up by a slower job.
        if status != Some(OrderStatus::Paid) {
            finding.severity = Severity::Warning;
        }
        Some(finding)
    }

    fn second_order_unpaid(&self) -> Option<Finding> {
        let [first, second] = &self.record.runs[..] else { return None };
        let taken = taken(&second.evidence);
        let is_short =
            |kind: &Kind| taken.get(kind).map_or(0, Vec::len) < self.allowed(*kind).len();
        let kind = self.baseline.kinds().rfind(is_short)?;
        if self.record.exits().any(|exit| exit.ending == Ending::TimedOut) {
            return None;
        }
        let first_keys: HashSet<_> =
            money_requests(first.requests()).filter_map(|request| request.key.as_ref()).collect();
        let reused = money_requests(second.requests())
            .find(|request| request.key.as_ref().is_some_and(|key| first_keys.contains(key)));
        let Some(request) = reused else {
            let explanation =
                format!("The second order got no {} of its own.", self.baseline.noun(kind));
            let advice = "Tell orders apart by their id, never by buyer and amount: a buyer may buy the same thing twice.";
            return Some(self.finding(Rule::PaymentMissing, explanation, advice));
        };
        let explanation = format!(
            "The second order was sent with the first one's {}. The gateway took it for a retry{}, so it was never paid.",
            wording::key(request.key.as_ref()),
            if request.decision == Decision::Replayed {
                " and gave the first one's answer"
            } else {
                ""
            },
        );
        let advice = "Derive the key from the order's id, here UMAVEZ_ORDER_ID. Look for a key that is a constant, a \
                      hash of the body, or kept in a shared client's default headers.";
        Some(self.finding(Rule::KeyReused, explanation, advice))
    }
}
