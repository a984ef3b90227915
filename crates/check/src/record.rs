//! What happened in one trial.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use umavez_evidence::{ArcStr, Evidence, Point, Request, Standing, Time};
use uuid::Uuid;

use crate::StepKind;
use crate::account::Reply;
use crate::client::ShopState;
use crate::process::{Ending, Exit};
use crate::sequence::{Sequence, Step};

#[derive(Default)]
pub struct Record {
    pub runs: Vec<Run>,
    /// One for each step of the sequence.
    pub steps: Vec<StepRecord>,
    pub events: Vec<EventRecord>,
    /// What the check did or saw between the requests, for the timeline.
    pub notes: Vec<Note>,
    pub application_output: String,
    /// The receiver acknowledged a forged event.
    pub took_a_forgery: bool,
    /// A kill did not reach the program that sends the requests, so no crash was tested.
    pub outlived_a_kill: bool,
    /// Why the trial could not be played to its end.
    pub problem: Option<String>,
}

/// One placing of the order, and all that followed until the account was quiet.
#[derive(Default)]
pub struct Run {
    /// The whole trial's evidence, as it stood when this run ended.
    pub evidence: Evidence,
    pub first_request: usize,
    /// A second click makes two.
    pub commands: Vec<CommandRecord>,
    /// The last is from the end of the run, and any others from while an operation was open.
    pub states: Vec<StateRecord>,
    /// The client was killed at a request.
    pub was_killed: bool,
    /// The requests whose Pix, boleto or challenge waited for the payer at some time.
    pub payer_requests: HashSet<Uuid>,
}

pub struct CommandRecord {
    pub exit: Exit,
    /// How many of the trial's requests had come by then.
    pub requests_before_exit: usize,
    /// The gateway still held one of them.
    pub left_a_request_open: bool,
}

pub struct StateRecord {
    pub state: ShopState,
    /// Read just after the state, so nothing that was paid by then is missing from it.
    pub evidence: Evidence,
}

#[derive(Clone, Copy, Default)]
pub struct StepRecord {
    /// `None` if the step never happened.
    pub position: Option<Position>,
    /// The client was still waiting when the step's cap ran out.
    pub outlasted: bool,
}

/// Orders the places of a trial in time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub run: usize,
    /// How many of the trial's requests came before.
    pub request: usize,
    pub moment: Moment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Moment {
    /// An event, by its number in the trial, sent before the next request came.
    Event(usize),
    Request(Point),
}

impl Position {
    pub fn after_run(run: usize) -> Self {
        Self { run, request: usize::MAX, moment: Moment::Event(0) }
    }
}

pub struct EventRecord {
    pub event_type: String,
    /// On the account's clock.
    pub created_at: Time,
    /// Among the events of its type in its run.
    pub nth: usize,
    pub position: Position,
    /// How the receiver last answered.
    pub reply: Option<Reply>,
    /// The receiver acknowledged it at least once.
    pub was_acknowledged: bool,
    /// How many attempts failed while the receiver should have been listening.
    pub refusals: usize,
    /// Until it came, the shop had the order as failed, although its operation went through.
    pub rescued_the_order: bool,
}

pub struct Note {
    pub requests_before: usize,
    pub text: String,
}

impl EventRecord {
    pub fn step(&self, kind: StepKind) -> Step {
        Step { kind, run: self.position.run, place: self.event_type.clone(), nth: self.nth }
    }

    /// One refusal does not count, since that is how a handler asks for an event again.
    pub fn was_always_refused(&self) -> bool {
        !self.was_acknowledged && self.refusals > 1
    }

    /// Whether the handler ended by answering it with a server error, and never took it.
    pub fn broke_the_handler(&self) -> bool {
        let last_status = self.reply.as_ref().and_then(|reply| reply.status);
        self.was_always_refused() && matches!(last_status, Some(500..))
    }
}

impl Record {
    pub fn evidence(&self) -> &Evidence {
        static NONE: LazyLock<Evidence> = LazyLock::new(Evidence::default);
        self.runs.last().map_or(&NONE, |run| &run.evidence)
    }

    pub fn exits(&self) -> impl Iterator<Item = &Exit> {
        self.runs.iter().flat_map(|run| &run.commands).map(|command| &command.exit)
    }

    pub fn final_state(&self) -> Option<ShopState> {
        self.runs.last()?.final_state()
    }

    pub fn has_acknowledged_event(&self) -> bool {
        self.events.iter().any(|event| event.was_acknowledged)
    }

    /// The first step of the sequence that never happened.
    pub fn missed_step(&self, sequence: &Sequence) -> Option<StepKind> {
        let mut steps = sequence.kinds().zip(&self.steps);
        steps.find(|(_, step)| step.position.is_none()).map(|(kind, _)| kind)
    }

    /// Whether the client left the path that it took in the trial which this sequence was built on.
    pub fn went_another_way(&self, sequence: &Sequence) -> bool {
        self.missed_step(sequence).is_some_and(|kind| !kind.may_not_apply())
    }

    /// Where the last step that happened was.
    pub fn last_position(&self) -> Option<Position> {
        self.steps.iter().filter_map(|step| step.position).max()
    }
}

impl Run {
    pub fn range(&self) -> Range<usize> {
        self.first_request..self.evidence.requests.len()
    }

    pub fn requests(&self) -> &[Request] {
        self.evidence.requests.get(self.range()).unwrap_or_default()
    }

    pub fn final_state(&self) -> Option<ShopState> {
        self.states.last().filter(|_| !self.lost_a_command()).map(|record| record.state)
    }

    /// A killed command promised nothing, and the shop may not even know its order.
    pub fn lost_a_command(&self) -> bool {
        self.commands.iter().any(|command| command.exit.ending == Ending::Killed)
    }

    /// Whether the command exited 0 and left the payment to something else.
    pub fn went_on_in_background(&self) -> bool {
        let Some(last) = self.commands.last().filter(|command| command.exit.succeeded()) else {
            return false;
        };
        let later = self.evidence.requests.get(last.requests_before_exit..).unwrap_or_default();
        money_requests(later).next().is_some()
    }
}

/// The operations in the answers that reached the client, in order.
pub fn all_shown(requests: &[Request]) -> impl Iterator<Item = (Uuid, Standing)> {
    let answered = requests.iter().filter(|request| request.answer().is_some());
    answered.flat_map(|request| &request.shown).map(|shown| (shown.operation_id, shown.standing))
}

pub fn money_requests(requests: &[Request]) -> impl DoubleEndedIterator<Item = &Request> + Clone {
    requests.iter().filter(|request| request.purchase.is_some())
}

/// The request's key and reference.
pub fn names_in(request: &Request) -> impl Iterator<Item = ArcStr> {
    let identity = request.purchase.as_ref().and_then(|purchase| purchase.identity.as_deref());
    request.key.iter().map(|key| key.value.clone()).chain(identity.map(ArcStr::from))
}
