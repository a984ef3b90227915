//! A use case of any type, with what its request asks of the runner.

use async_trait::async_trait;
use serde_json::Value;
use umavez_domain::Resource;

use super::{Applied, Execution, ProcessorUse, Subject, UseCase};
use crate::unit_of_work::UnitOfWork;
use crate::{Failure, Profile, Purchase, Target};

/// A profile's handler makes one from a use case, with `into`.
pub struct Command {
    use_case: Box<dyn AnyUseCase>,
    pub(crate) subject: Subject,
    /// Everything that must exist before a key is claimed. The target comes first.
    pub(crate) references: Vec<Target>,
    pub(crate) processor_use: ProcessorUse,
    /// The use case as a claim keeps it, so that a job can finish it. See `kept.rs`.
    pub(crate) kept: Option<Value>,
    /// The fields that a retry must repeat, with no card data. `None` is the whole body, less the key.
    pub payload: Option<Value>,
    /// What version 0.1.0 compared for the same request, where that differs.
    pub former_payload: Option<Value>,
    /// The links that the answer shows whole.
    pub expand: Vec<String>,
    /// Returned only for a new key; a retry still replays. A date that was in the future when the
    /// request first ran may have passed by now.
    pub refusal_if_new: Option<Failure>,
}

impl<U: UseCase> From<U> for Command {
    fn from(use_case: U) -> Self {
        let subject = use_case.subject();
        let others =
            use_case.references().into_iter().filter(|each| Some(*each) != subject.target());
        Self {
            subject,
            references: subject.target().into_iter().chain(others).collect(),
            processor_use: use_case.processor_use(),
            use_case: Box::new(use_case),
            kept: None,
            payload: None,
            former_payload: None,
            expand: Vec::new(),
            refusal_if_new: None,
        }
    }
}

impl Command {
    #[must_use]
    pub fn comparing(self, payload: Value, former_payload: Option<Value>) -> Self {
        Self { payload: Some(payload), former_payload, ..self }
    }

    #[must_use]
    pub fn expanding(self, expand: Vec<String>) -> Self {
        Self { expand, ..self }
    }

    #[must_use]
    pub fn refused_if_new(self, refusal_if_new: Option<Failure>) -> Self {
        Self { refusal_if_new, ..self }
    }

    pub(crate) fn purchase(
        &self,
        profile: &dyn Profile,
        referenced: &[Resource],
    ) -> Option<Purchase> {
        self.use_case.purchase(profile, referenced)
    }

    pub(super) async fn perform(
        &self,
        run: &mut Execution<'_>,
        unit: &mut UnitOfWork<'_>,
    ) -> Result<Applied, Failure> {
        self.use_case.perform(run, unit).await
    }
}

/// A [`UseCase`] with its two steps joined, which hides the type of its processor's reply.
#[async_trait]
trait AnyUseCase: Send + Sync {
    fn purchase(&self, profile: &dyn Profile, referenced: &[Resource]) -> Option<Purchase>;

    async fn perform(
        &self,
        run: &mut Execution<'_>,
        unit: &mut UnitOfWork<'_>,
    ) -> Result<Applied, Failure>;
}

#[async_trait]
impl<U: UseCase> AnyUseCase for U {
    fn purchase(&self, profile: &dyn Profile, referenced: &[Resource]) -> Option<Purchase> {
        UseCase::purchase(self, profile, referenced)
    }

    async fn perform(
        &self,
        run: &mut Execution<'_>,
        unit: &mut UnitOfWork<'_>,
    ) -> Result<Applied, Failure> {
        let reply = self.ask_processor(run).await?;
        self.apply(run, unit, reply).await
    }
}
