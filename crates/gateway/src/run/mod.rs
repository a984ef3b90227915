//! Running a use case exactly once: the claim, the calls to the processor, and the fenced finish.
//!
//! Nothing here knows which use case it runs. `use_case.rs` has what each one must say.

mod claim;
mod command;
mod execution;
mod finish;
pub(crate) mod purchase;
mod use_case;

pub(crate) use claim::{ClaimResult, claim, decide_on, is_same_request};
pub use command::Command;
pub(crate) use execution::{Execution, InjectedFaults};
pub(crate) use use_case::{Applied, ProcessorUse, Subject, UseCase};
