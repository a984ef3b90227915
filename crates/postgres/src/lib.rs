//! Every SQL statement of Umavez.
//!
//! [`Store`] reads, claims keys and takes jobs. Whatever must commit together goes through a
//! [`PendingWrites`]. Nothing here asks for a second connection while it holds one.

#![warn(clippy::wildcard_enum_match_arm)]

mod accounts;
mod advances;
mod batch;
mod clock;
mod default_account;
mod events;
mod evidence;
mod faults;
mod finish;
mod health;
mod holds;
mod jobs;
mod journal;
mod json;
mod keys;
mod ledger;
mod lists;
mod locks;
mod lookups;
mod page;
mod plans;
mod presence;
mod queues;
mod related;
mod search;
mod signals;
mod startup;
mod store;
mod submissions;
mod sweep;
mod tables;
mod timeline;
mod verdicts;
mod writes;

pub use accounts::{Account, Settings, SettingsChange};
pub use clock::{ClockReading, NextDue, UnfinishedJob};
pub use default_account::DefaultKey;
pub use events::{DeliveryAttempt, DeliveryState, Event, NewEvent};
pub use evidence::{Acknowledgement, History};
pub use faults::{ArmedFault, Fault, Hit};
pub use holds::{FaultHolds, RequestHold};
pub use jobs::{FailingJob, Job, NewJob, Task};
pub use journal::{JournalFilter, Journalled};
pub use keys::{Claim, Claimed, NewClaim, StoredKey};
pub use ledger::{Audit, LedgerEntry};
pub use page::{Page, Paging};
pub use queues::{Queue, Share};
pub use related::Related;
pub use search::ReferenceMatch;
pub use signals::{Signals, Subscription};
pub use startup::{DatabaseAddress, OpenError};
pub use store::{PoolUse, Result, Store, StoreError};
pub use submissions::Submission;
pub use tables::{Filter, MAX_PAGE_MIB, OperationSummary, PaymentDate, PaymentSearch};
pub use timeline::{EventSummary, MAX_RELATED_ROWS, RequestSelectors};
pub use umavez_evidence::{Bodies, Decision, FaultKind, FaultPlan, JournalEntry, Purchase};
pub use verdicts::{NewVerdict, StoredVerdict};
pub use writes::{KeyEnding, PendingWrites};
