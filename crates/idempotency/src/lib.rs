#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod decision;
mod fingerprint;
mod key;
mod number;
mod policy;

pub use decision::{Decision, Record, State, decide};
pub use fingerprint::{Fingerprint, differences};
pub use key::{InvalidKey, Key, KeyFormat};
pub use policy::{Abandoned, OnFailure, Policy, Replay, Scope};
