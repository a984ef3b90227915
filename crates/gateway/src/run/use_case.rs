//! What every use case says about itself.

use async_trait::async_trait;
use umavez_domain::{Kind, Resource};
use uuid::Uuid;

use super::Execution;
use crate::unit_of_work::UnitOfWork;
use crate::{Failure, Profile, Purchase, Target};

/// One thing that the gateway can be asked to do. No method has a default, so a new use case cannot
/// leave one out.
///
/// It runs in two steps, because no lock may be held while the processor is called.
#[async_trait]
pub(crate) trait UseCase: Send + Sync + 'static {
    /// What the first step learns for the second.
    type ProcessorReply: Send;

    fn subject(&self) -> Subject;

    /// What it refers to besides its target. Each must exist before a key is claimed.
    fn references(&self) -> Vec<Target>;

    /// What it sets out to pay, for the verdict. `None` means that it moves no money.
    ///
    /// `referenced` holds its target and its references. It is empty until they have been read.
    fn purchase(&self, profile: &dyn Profile, referenced: &[Resource]) -> Option<Purchase>;

    fn processor_use(&self) -> ProcessorUse;

    /// The first step, which holds no lock. A takeover repeats it under the same processor keys.
    async fn ask_processor(&self, run: &mut Execution<'_>)
    -> Result<Self::ProcessorReply, Failure>;

    /// The second step. It takes its locks, checks the business rules, and saves its changes in `unit`.
    async fn apply(
        &self,
        run: &Execution<'_>,
        unit: &mut UnitOfWork<'_>,
        reply: Self::ProcessorReply,
    ) -> Result<Applied, Failure>;
}

/// The resource that a use case makes or changes.
#[derive(Clone, Copy)]
pub(crate) enum Subject {
    New(Kind),
    Stored(Target),
    /// It makes a resource that belongs to a stored one, as a refund belongs to its payment.
    NewChild {
        kind: Kind,
        parent: Target,
        /// The answer shows the parent in place of the child.
        shows_parent: bool,
    },
}

impl Subject {
    /// The stored resource that the use case acts on, which is usually in the request's path.
    pub fn target(self) -> Option<Target> {
        match self {
            Self::New(_) => None,
            Self::Stored(target) | Self::NewChild { parent: target, .. } => Some(target),
        }
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::New(kind) | Self::NewChild { kind, .. } => kind,
            Self::Stored(target) => target.kind,
        }
    }

    /// Its id, given the one that a new resource would have.
    pub fn id(self, new_id: Uuid) -> Uuid {
        match self {
            Self::New(_) | Self::NewChild { .. } => new_id,
            Self::Stored(target) => target.id,
        }
    }

    /// The resource that the answer shows, given the id that a new one would have.
    pub fn shown(self, new_id: Uuid) -> Target {
        match self {
            Self::NewChild { parent, shows_parent: true, .. } => parent,
            Self::New(_) | Self::Stored(_) | Self::NewChild { .. } => {
                Target { kind: self.kind(), id: self.id(new_id) }
            }
        }
    }
}

/// The decisions that a use case asks of the processor. A fault can change those.
#[derive(PartialEq, Eq)]
pub(crate) enum ProcessorUse {
    NoDecision,
    /// It authorizes payments, which it tells apart by these numbers.
    Authorizations(Vec<usize>),
    PayoutSchedule,
}

/// How a use case ended, with the resource that its answer shows.
pub(crate) enum Applied {
    Done(Resource),
    /// Its changes are stored, and yet the request is answered with a decline.
    Declined(Resource),
}
