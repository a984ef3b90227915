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
mod request;
mod schemas;
mod told;

pub use arcstr::ArcStr;
pub use decision::Decision;
pub use evidence::{Delivery, Evidence, Fault, Operation, Shown, Time};
pub use fault::{FaultKind, FaultPlan, Point};
pub use journal::{Bodies, JournalEntry};
pub use purchase::{Purchase, Stage};
pub use request::{Key, Request};
pub use told::{Search, Told};
pub use umavez_domain::{Currency, Kind, Method, Role, Standing};
