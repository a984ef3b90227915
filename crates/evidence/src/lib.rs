//! The sandbox's shared vocabulary: what the journal keeps of a request, the faults that can be
//! armed, and the evidence that a verdict reads.
//!
//! The gateway writes these types, PostgreSQL stores them, the control API shows them, and the
//! verdict and the check read them. Nothing here does I/O or reads a clock.

mod decision;
mod evidence;
mod fault;
mod journal;
mod purchase;
mod schemas;

pub use decision::Decision;
pub use evidence::{Delivery, Evidence, Fault, Key, Operation, Request, Shown, Time};
pub use fault::{FaultKind, FaultPlan};
pub use journal::{Bodies, JournalEntry};
pub use purchase::Purchase;
pub use umavez_domain::{Kind, Standing};
