//! A webhook handler that never takes a true event.

use umavez_verdict::{Finding, Rule, wording};

use super::Case;
use crate::StepKind;

impl Case<'_> {
    /// After a failure of the network or of the shop, a handler may rightly not know an event's
    /// order. So it is judged only where the payment took one of its ordinary courses.
    pub(super) fn handler_failed(&self) -> Option<Finding> {
        if !self.baseline.has_receiver || !self.sequence.kinds().all(StepKind::is_ordinary_course) {
            return None;
        }
        let event = self.record.events.iter().find(|event| event.was_always_refused())?;
        let explanation = format!(
            "The handler never acknowledged {}, a true event with a valid signature, in {}. The last one ended so: {}.",
            event.event_type,
            wording::count(event.refusals, "attempt"),
            event.reply.as_ref()?.problem(),
        );
        let advice = "Answer 200 to every true event, also to one that the shop has no use for. If the provider \
                      sends the shop only some types, name them with --webhook-events.";
        Some(self.finding(Rule::HandlerFailed, explanation, advice))
    }
}
