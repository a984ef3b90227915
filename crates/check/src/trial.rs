//! One sequence that was played, with its result.

use std::time::Duration;

use umavez_verdict::Finding;

use crate::StepKind;
pub use crate::judgement::TrialResult;
use crate::record::Record;
use crate::sequence::Sequence;

pub struct Trial {
    pub sequence: Sequence,
    pub result: TrialResult,
    pub findings: Vec<Finding>,
    /// Why it was skipped or inconclusive.
    pub note: Option<String>,
    /// The order was paid by a method that the clean run did not use, and for another amount.
    pub has_unjudged_price: bool,
    /// The shell command that plays this sequence alone.
    pub repeat: String,
    pub took: Duration,
    /// Where the clean run first used the last step's route, to list trials in the order of the flow.
    pub route_rank: usize,
    pub record: Record,
}

impl Trial {
    /// The shortest first, and the same however the trials were scheduled.
    pub fn order(&self) -> (usize, Vec<StepKind>, usize, &Sequence) {
        (self.sequence.0.len(), self.sequence.kinds().collect(), self.route_rank, &self.sequence)
    }

    /// The template of the route that its first step is on.
    pub fn route(&self) -> Option<&str> {
        Some(self.sequence.0.first()?.route()?.1)
    }

    /// A search has thousands of trials, and nobody reads the requests of those with nothing to say.
    pub fn forget_unless_reported(&mut self) {
        if self.findings.is_empty() && self.result != TrialResult::Inconclusive {
            self.record = Record {
                steps: std::mem::take(&mut self.record.steps),
                outlived_a_kill: self.record.outlived_a_kill,
                ..Record::default()
            };
        }
    }
}
