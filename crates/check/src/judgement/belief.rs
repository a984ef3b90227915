//! What the client believes of its order, against what happened and what it was shown.
//!
//! The state that `--state` prints is the belief. With none, the command's exit code is.

use std::collections::HashMap;

use umavez_evidence::{
    Delivery, Evidence, Kind, Operation, Purchase, Request, Role, Standing, Told,
};
use umavez_verdict::{Finding, Movement, Rule, wording};
use uuid::Uuid;

use super::Case;
use super::baseline::{Progress, is_paid, last_shown, movements, progress_shown, taken};
use crate::StepKind;
use crate::client::OrderStatus;
use crate::process::Ending;
use crate::record::{CommandRecord, Run, StateRecord, all_shown, money_requests};

const BELIEVE_THE_GATEWAY: &str = "Take an order as paid only when an answer, a lookup or an event with a valid \
    signature shows it paid. An undecided or payable status is not a payment, and a decline can come in a 2xx.";

impl Case<'_> {
    pub(super) fn belief_findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (index, run) in self
            .record
            .runs
            .iter()
            .enumerate()
            .filter(|_| self.plan.state.is_some() || !self.is_two_orders())
        {
            if self.plan.state.is_some() {
                findings.extend(run.states.iter().flat_map(|record| self.overstated(record)));
                findings.extend(self.understated(index, run));
            } else {
                findings.extend(self.false_success(index, run).or_else(|| self.false_failure(run)));
            }
            // A client that is stopped by a long or a repeated trouble has done no wrong, if it learns later.
            let is_last = index + 1 == self.record.runs.len();
            let was_passing = |kind: StepKind| {
                !kind.may_stop_client() && !kind.outwaits_client() && kind != StepKind::Undecided
            };
            if is_last
                || self.plan.state.is_none()
                    && matches!(&self.sequence.0[..], [only] if was_passing(only.kind))
            {
                findings.extend(self.left_behind(run));
            }
        }
        findings
    }

    /// Whether an exit code of 0 says that the order was accepted, and not only that it was queued.
    pub fn trusts_success(&self) -> bool {
        self.plan.state.is_none()
            && self.plan.start.is_none()
            && self.command_waits
            && !self.baseline.is_background
            && !self.record.runs.iter().any(Run::went_on_in_background)
    }

    fn false_success(&self, index: usize, run: &Run) -> Option<Finding> {
        let command = run
            .commands
            .iter()
            .find(|command| command.exit.succeeded())
            .filter(|_| self.trusts_success())?;
        let requests = before_exit(run, command);
        let mut shown = last_shown(requests);
        if self.sequence.in_run(index + 1).any(|step| step.kind.clicks_again()) {
            // Nobody can tell which click got which answer.
            shown.extend(all_shown(requests).filter(|(_, standing)| standing.is_live()));
        }
        let is_undecided =
            |each: &Operation| !each.routine && shown.get(&each.id) == Some(&Standing::Undecided);
        let last_told = requests
            .iter()
            .rev()
            .filter_map(Request::answer)
            .map(|(told, _)| told)
            .find(|told| matches!(told, Told::Accepted | Told::Undecided | Told::Rejected));
        if last_told == Some(Told::Undecided) || run.evidence.operations.iter().any(is_undecided) {
            return None;
        }
        // What ended only after the client last saw it was rightly reported.
        let taken = taken(&run.evidence);
        let believed = |kind: Kind| {
            let is_taken =
                |id| taken.get(&kind).is_some_and(|all| all.iter().any(|each| each.id == id));
            let counts = |each: &&Operation| match shown.get(&each.id) {
                _ if is_taken(each.id) => true,
                Some(seen) => seen.is_live(),
                // The answer to a refund may show only its payment.
                None => requests.iter().any(|request| was_accepted(request, each)),
            };
            run.evidence.operations.iter().filter(|each| each.kind == kind).filter(counts).count()
        };
        let is_short = |kind: &Kind| believed(*kind) < self.baseline.count(*kind);
        let Some(kind) = self.baseline.kinds().rfind(is_short) else {
            return self.never_captured(run, requests);
        };
        let explanation = format!(
            "The command exited 0, which says that the order was accepted, but it has {} paid, payable or undecided, \
             where the clean run has {}. {}",
            wording::count(believed(kind), self.baseline.noun(kind)),
            self.baseline.count(kind),
            last_heard(requests),
        );
        let advice = "Report success only when an answer shows the operation as paid, payable or still being decided. \
                      Read its status: a decline can come in a 2xx, and an error is not an operation.";
        Some(self.finding(Rule::PaymentMissing, explanation, advice))
    }

    fn never_captured(&self, run: &Run, requests: &[Request]) -> Option<Finding> {
        let mut kinds = self.baseline.kinds();
        let held = kinds.find_map(|kind| self.baseline.uncaptured(&run.evidence, kind).pop())?;
        let explanation = format!(
            "The command exited 0, which says that the order was accepted, but the {} is only authorized, where \
             the clean run captures it. {}",
            wording::operation(held),
            last_heard(requests),
        );
        let advice = "An authorization moves no money, and lapses in a few days. Send the capture again until an \
                      answer shows the payment as paid, and report a failure if none does.";
        Some(self.finding(Rule::PaymentMissing, explanation, advice))
    }

    fn false_failure(&self, run: &Run) -> Option<Finding> {
        let [command] = &run.commands[..] else { return None };
        if !self.was_told_of_the_whole_order(run, command) {
            return None;
        }
        let requests = before_exit(run, command).get(run.first_request..)?;
        let last = requests.last().filter(|last| !last.shown.is_empty())?;
        if !matches!(command.exit.ending, Ending::Exited(1..)) || last.answer()?.0 != Told::Accepted
        {
            return None;
        }
        let mut shown = progress_shown(requests, &run.evidence);
        let mut wanted = self
            .baseline
            .progress
            .iter()
            .filter(|(_, progress)| *progress > Progress::None)
            .peekable();
        wanted.peek()?;
        for (kind, progress) in wanted {
            let found = shown.iter().position(|each| each.0 == *kind && each.1 >= *progress)?;
            shown.swap_remove(found);
        }
        let explanation = format!(
            "The command {}, although it had just been shown that the whole order went through. {}",
            command.exit.ending,
            last_heard(requests),
        );
        let advice =
            "A replay is a success: accept any 2xx, and read the operation's status from the body.";
        Some(self.finding(Rule::PaidOrderFailed, explanation, advice))
    }

    /// Whether the order has all that it should and all that the command asked for, and the command
    /// had an answer about each operation. An answer may show a refund only as a change to its payment.
    fn was_told_of_the_whole_order(&self, run: &Run, command: &CommandRecord) -> bool {
        let requests = before_exit(run, command);
        let shown = last_shown(requests);
        let was_told = |operation: &&Operation| {
            shown.contains_key(&operation.id)
                || requests.iter().any(|request| was_accepted(request, operation))
        };
        let made = movements(&run.evidence);
        let was_made =
            |asked: &Purchase| made.iter().any(|each| each.movement == Movement::of(asked.kind));
        self.baseline.is_completed_in(&run.evidence)
            && requests.iter().filter_map(|request| request.purchase.as_deref()).all(was_made)
            && taken(&run.evidence).values().flatten().all(was_told)
    }

    /// The shop says more than happened.
    fn overstated(&self, StateRecord { state, evidence }: &StateRecord) -> Vec<Finding> {
        let (fulfilled, mut findings) = (state.fulfilled.unwrap_or_default(), Vec::new());
        let (paid, needed) = self.paid_in(evidence);
        if (state.status == OrderStatus::Paid || fulfilled > 0) && paid.len() < needed {
            let explanation = format!(
                "The shop had the order as {}{}, when the gateway had {} of the {needed} that it takes.",
                state.status,
                if fulfilled > 0 { " and fulfilled" } else { "" },
                wording::count(paid.len(), &format!("paid {}", self.movement())),
            );
            findings.push(self.finding(Rule::PaymentMissing, explanation, BELIEVE_THE_GATEWAY));
        }
        if fulfilled > 1 {
            let advice = "Fulfil in the one statement or transaction that moves the order to paid, and only if it was \
                          not paid before. A response, a lookup and each copy of an event may all bring the same news.";
            findings.push(self.finding(
                Rule::FulfilledTwice,
                format!("The shop fulfilled the order {fulfilled} times."),
                advice,
            ));
        }
        findings
    }

    /// The shop says less than it was told.
    fn understated(&self, index: usize, run: &Run) -> Option<Finding> {
        let (status, evidence) = (run.final_state()?.status, &run.evidence);
        let (paid, needed) = self.paid_in(evidence);
        let (events, answers) = (self.told_by_events(evidence), last_shown(&evidence.requests));
        let by_event =
            |operation: &&Operation| events.get(&operation.id) == Some(&operation.standing);
        let was_shown = |operation: &&Operation| {
            by_event(operation) || answers.get(&operation.id) == Some(&operation.standing)
        };
        // A shop may well call a refunded order failed.
        let is_refunded = evidence.operations.iter().any(|each| each.has_role(Role::Refund));
        if status == OrderStatus::Failed
            && paid.iter().copied().filter(was_shown).count() >= needed
            && !is_refunded
            && !self.was_stopped_after_paying(evidence)
        {
            let explanation = "The shop has the order as failed, although it was shown that the whole of it is paid.";
            let advice = "Let a paid status outrank every other, whenever it comes. Tie each event to its own attempt, so \
                          that an old attempt's failure cannot undo a later payment.";
            return Some(self.finding(Rule::PaidOrderFailed, explanation.to_owned(), advice));
        }
        if !matches!(status, OrderStatus::Pending | OrderStatus::None)
            || self.sequence.in_run(index + 1).any(|step| step.kind.may_stop_client())
        {
            return None;
        }
        let outcome =
            if paid.len() >= needed && paid.iter().all(was_shown) && paid.iter().any(by_event) {
                "paid"
            } else {
                // A shop need not record a failure, so long as the buyer's next try can pay.
                let mut later_runs = self.record.runs[index + 1..].iter();
                if status == OrderStatus::None
                    || later_runs.any(|later| self.baseline.is_completed_in(&later.evidence))
                {
                    return None;
                }
                // Only the failure of the latest attempt counts, and only until the buyer tries again.
                let last =
                    evidence.operations.iter().rfind(|each| each.moves_money()).filter(by_event)?;
                let attempt =
                    money_requests(run.requests()).find(|request| request.id == last.request_id)?;
                let is_latest = money_requests(run.requests())
                    .next_back()
                    .is_some_and(|each| each.key == attempt.key);
                (is_latest && taken(evidence).is_empty()).then_some("over and unpaid")?
            };
        let explanation = format!(
            "The shop acknowledged the event that said that the order is {outcome}, and still has it as {status}."
        );
        let advice = "Answer 200 only once the event is saved. Find its order by your own reference, since it can come \
                      before the response, and answer with an error when you cannot, so that it comes again.";
        Some(self.finding(Rule::OrderLeftPending, explanation, advice))
    }

    /// Whether the order lacks a refund or payout that follows its payment, because that request
    /// failed or because the event that sets it off never came.
    fn was_stopped_after_paying(&self, evidence: &Evidence) -> bool {
        let mut purchases = evidence.requests.iter().filter_map(|each| each.purchase.as_ref());
        !self.baseline.is_completed_in(evidence)
            && (purchases.any(|purchase| Movement::of(purchase.kind) != self.movement())
                || evidence.deliveries.len() < self.record.events.len())
    }

    /// Each operation as the newest acknowledged event showed it. One change often sends several
    /// types of event, and a shop listens to just one. So it has been told of a change only when it
    /// has acknowledged them all. The events of one change have the same time.
    fn told_by_events(&self, evidence: &Evidence) -> HashMap<Uuid, Standing> {
        let is_whole = |delivery: &&Delivery| {
            let acknowledged = evidence.deliveries.iter().filter(|each| each.at == delivery.at);
            let sent = self.record.events.iter().filter(|each| each.created_at == delivery.at);
            acknowledged.count() >= sent.count()
        };
        let mut deliveries = Vec::from_iter(evidence.deliveries.iter().filter(is_whole));
        deliveries.sort_by_key(|delivery| delivery.at);
        let shown = deliveries.iter().flat_map(|delivery| &delivery.shown);
        shown.map(|shown| (shown.operation_id, shown.standing)).collect()
    }

    /// Giving up is safe, but the shop should know that it has been paid.
    pub(super) fn left_behind(&self, run: &Run) -> Option<Finding> {
        let claim = match run.final_state() {
            Some(state)
                if state.status != OrderStatus::Paid && Some(state) != self.baseline.state =>
            {
                format!("The shop has the order as {}", state.status)
            }
            None if !run.commands.is_empty()
                && run
                    .commands
                    .iter()
                    .all(|each| matches!(each.exit.ending, Ending::Exited(1..))) =>
            {
                "The command reported a failure".to_owned()
            }
            _ => return None,
        };
        // A failed refund or payout leaves the payment before it as it was, so only the latest kind counts.
        let evidence = &run.evidence;
        let latest =
            Movement::of(money_requests(&evidence.requests).next_back()?.purchase.as_ref()?.kind);
        let moves_money =
            |each: &&Operation| each.moves_money() && Movement::of(each.kind) == latest;
        let left =
            evidence.operations.iter().filter(moves_money).find(|each| each.standing.is_live())?;
        let explanation = format!(
            "{claim}, but the {} is {}. {}",
            wording::operation(left),
            left.standing,
            last_heard(&evidence.requests),
        );
        let advice = "Report a failure only once the gateway has confirmed one. After no answer, send the same key and \
                      body again, and look up any operation that stays open, since an event can be lost.";
        Some(self.finding(Rule::OutcomeNeverLearnt, explanation, advice))
    }

    /// What a paid order is about: its payments, or with none, its payouts.
    fn movement(&self) -> Movement {
        self.baseline.expected.iter().map(|each| each.movement).min().unwrap_or(Movement::Payment)
    }

    /// The operations that have moved the order's money, and how many it takes.
    fn paid_in<'e>(&self, evidence: &'e Evidence) -> (Vec<&'e Operation>, usize) {
        let counts = |each: &&Operation| {
            each.moves_money() && Movement::of(each.kind) == self.movement() && is_paid(each)
        };
        let needed =
            self.baseline.expected.iter().filter(|each| each.movement == self.movement()).count();
        (evidence.operations.iter().filter(counts).collect(), needed)
    }
}

fn was_accepted(request: &Request, operation: &Operation) -> bool {
    request.id == operation.request_id
        && request.answer().is_some_and(|(told, _)| told.is_success())
}

fn before_exit<'r>(run: &'r Run, command: &CommandRecord) -> &'r [Request] {
    run.evidence.requests.get(..command.requests_before_exit).unwrap_or(&run.evidence.requests)
}

fn last_heard(requests: &[Request]) -> String {
    let Some(request) = requests.last() else { return "It sent no request.".to_owned() };
    let Some(status) = request.answer().and(request.status) else {
        return "Its last request got no answer from the gateway.".to_owned();
    };
    let detail = match (&request.error, request.shown.last()) {
        (Some(code), _) => format!(" {code}"),
        (None, Some(shown)) => format!(", showing the operation as {}", shown.standing),
        (None, None) => String::new(),
    };
    format!("Its last answer was a {status}{detail}.")
}
