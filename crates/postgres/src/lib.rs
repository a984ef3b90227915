//! Every SQL statement of Umavez.
//!
//! [`Store`] reads, claims keys and takes jobs. Whatever must commit together goes through a
//! [`PendingWrites`]. Nothing here asks for a second connection while it holds one.

mod accounts;
mod batch;
mod clock;
mod default_account;
mod events;
mod evidence;
mod faults;
mod health;
mod jobs;
mod journal;
mod json;
mod keys;
mod ledger;
mod page;
mod plans;
mod resources;
mod signals;
mod startup;
mod store;
mod sweep;
mod timeline;
mod writes;

pub use accounts::{Account, Settings, SettingsChange};
pub use clock::{ClockReading, NextDue, UnfinishedJob};
pub use default_account::DefaultKey;
pub use events::{DeliveryAttempt, DeliveryState, Event, NewEvent};
pub use evidence::{Acknowledgement, HistoryRow, OperationSummary};
pub use faults::{ArmedFault, Fault, Hit};
pub use jobs::{FailingJob, Job, NewJob, Queue, Share, Task};
pub use journal::{JournalFilter, Journalled};
pub use keys::{Claim, Claimant, Claimed, StoredKey};
pub use ledger::{Audit, LedgerEntry};
pub use page::{Page, Paging};
pub use resources::Filter;
pub use signals::{Signals, Subscription};
pub use startup::{DatabaseAddress, OpenError};
pub use store::{PoolUse, Result, Store, StoreError};
pub use timeline::{EventSummary, MAX_RELATED_ROWS, ReferenceMatch, RequestSelectors};
pub use umavez_evidence::{Bodies, Decision, FaultKind, FaultPlan, JournalEntry, Purchase};
pub use writes::{KeyEnding, PendingWrites};
