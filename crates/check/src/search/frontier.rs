//! The sequences that are still to be played, and which trials add to them.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BinaryHeap};
use std::time::Duration;

use super::places;
use crate::judgement::Baseline;
use crate::record::Position;
use crate::sequence::{Sequence, Step};
use crate::trial::{Trial, TrialResult};
use crate::{Plan, StepKind};

pub struct Frontier<'a> {
    plan: &'a Plan,
    baseline: &'a Baseline,
    /// Short sequences go first, since more are built on them, and then those with the longest
    /// waits, so that the waits overlap with the rest.
    waiting: BinaryHeap<(Reverse<usize>, Duration, Sequence)>,
    is_closed: bool,
    /// For each played sequence that ends in a proxy's 401: whether the client stopped at it.
    stopped_at_401: BTreeMap<Sequence, bool>,
    /// The growth of a 403 or 408 at which the client stopped, with the 401 at the same place.
    awaiting_401: Vec<(Sequence, Growth)>,
    /// Of the sequences below the full depth: how many are not yet played, and how many are.
    parents_left: usize,
    parents_played: usize,
    children_found: usize,
}

/// The steps that can follow one trial.
struct Growth {
    parent: Sequence,
    took: Duration,
    steps: Vec<Step>,
}

impl<'a> Frontier<'a> {
    pub fn new(plan: &'a Plan, baseline: &'a Baseline, first: Vec<Sequence>) -> Self {
        let mut frontier = Self {
            plan,
            baseline,
            waiting: BinaryHeap::new(),
            is_closed: false,
            stopped_at_401: BTreeMap::new(),
            awaiting_401: Vec::new(),
            parents_left: 0,
            parents_played: 0,
            children_found: 0,
        };
        first.into_iter().for_each(|sequence| frontier.push(sequence, Duration::ZERO));
        frontier
    }

    pub fn has_next(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn next(&mut self) -> Option<Sequence> {
        self.waiting.pop().map(|(.., sequence)| sequence)
    }

    /// Nothing more is played.
    pub fn close(&mut self) {
        (self.is_closed, self.parents_left) = (true, 0);
        self.waiting.clear();
    }

    /// A sequence that is not yet played is taken to lead to as many as the others did.
    pub fn estimate_left(&self) -> usize {
        self.waiting.len() + self.parents_left * self.children_found / self.parents_played.max(1)
    }

    pub fn grow(&mut self, trial: &Trial) {
        if self.is_closed || !self.plan.scenarios.is_empty() {
            return;
        }
        let (sequence, record) = (&trial.sequence, &trial.record);
        let steps = match sequence.0.len().cmp(&self.plan.depth) {
            _ if !may_grow(trial) => Vec::new(),
            Ordering::Less => places::next_steps(sequence, record, self.baseline),
            Ordering::Equal => places::free_steps(sequence, record, self.baseline),
            Ordering::Greater => Vec::new(),
        };
        if sequence.0.len() < self.plan.depth {
            self.parents_left -= 1;
            self.parents_played += 1;
            self.children_found += steps.len();
        }
        let growth = Growth { parent: sequence.clone(), took: trial.took, steps };
        match with_401(sequence) {
            Some(twin) if twin == *sequence => {
                self.stopped_at_401.insert(twin, may_grow(trial) && stopped_at_last_step(trial));
                self.add(growth);
            }
            Some(twin) if stopped_at_last_step(trial) => self.awaiting_401.push((twin, growth)),
            _ => self.add(growth),
        }
        // A client that stops at each of a proxy's refusals is left in one state by them all.
        for (twin, growth) in std::mem::take(&mut self.awaiting_401) {
            match self.stopped_at_401.get(&twin) {
                None => self.awaiting_401.push((twin, growth)),
                Some(false) => self.add(growth),
                Some(true) => {}
            }
        }
    }

    fn add(&mut self, Growth { parent, took, steps }: Growth) {
        steps.into_iter().for_each(|step| self.push(parent.then(step), took));
    }

    fn push(&mut self, sequence: Sequence, parent_took: Duration) {
        let waits = sequence.kinds().last().is_some_and(StepKind::outwaits_client);
        let expected = parent_took + if waits { self.plan.patience } else { Duration::ZERO };
        self.parents_left += usize::from(sequence.0.len() < self.plan.depth);
        self.waiting.push((Reverse(sequence.0.len()), expected, sequence));
    }
}

fn may_grow(trial: &Trial) -> bool {
    let record = &trial.record;
    let is_last_request = |at: Position| at.request + 1 == record.evidence().requests.len();
    trial.result == TrialResult::Pass
        && !record.steps.iter().any(|step| step.outlasted)
        && match trial.sequence.kinds().last() {
            Some(StepKind::TwoOrders) => false,
            // It kills a worker wherever that happens to be, so what follows would not repeat.
            Some(StepKind::KilledAfterWebhook) => false,
            // A client that does not wait for the decision cannot tell this from `late_approval`.
            Some(StepKind::Undecided) => {
                !record.last_position().is_some_and(is_last_request) || !record.events.is_empty()
            }
            _ => true,
        }
}

/// The same sequence with a 401 in place of the proxy's refusal that it ends in.
fn with_401(sequence: &Sequence) -> Option<Sequence> {
    let mut twin = sequence.clone();
    twin.0.last_mut().filter(|step| step.kind.is_by_proxy())?.kind = StepKind::Proxy401;
    Some(twin)
}

/// Whether the client sent nothing more in that run, and reported a failure by its exit code.
fn stopped_at_last_step(trial: &Trial) -> bool {
    trial.record.last_position().is_some_and(|at| {
        trial.record.runs.get(at.run - 1).is_some_and(|run| {
            run.range().end == at.request + 1
                && run.states.is_empty()
                && run.commands.iter().all(|command| !command.exit.succeeded())
        })
    })
}
