//! Payments as values and state machines. Nothing here does I/O or reads a clock: time and ids
//! are arguments.
//!
//! The `Serialize` forms of [`Resource`] and its parts are the storage format.

pub mod brazil;
mod card;
mod charge;
mod ledger;
mod money;
mod payout;
mod refusal;
mod resource;
mod split;
mod transaction;

pub use card::{Card, CardToken, Expiry, ThreeDsSession, VaultedCard};
pub use charge::Charge;
pub use ledger::{Entry, LedgerAccount, Posting};
pub use money::{Amount, InvalidAmount, Price, Rate, hundredths, reais};
pub use payout::{Destination, Outlook, Payout};
pub use refusal::Refusal;
pub use resource::{Customer, Head, Kind, Order, Resource, Standing, Status, WrongKind};
pub use split::{Portion, Share, SplitRule};
pub use transaction::{Method, Step, Terms, Transaction};

/// How long the network takes over an undecided operation before it succeeds.
const UNDECIDED_FOR: chrono::TimeDelta = chrono::TimeDelta::minutes(5);
