//! The contract: every rule in the docs has a test here whose name starts with its id.
//!
//! These tests use HTTP alone, so they also run against any gateway that is already up, named by
//! `UMAVEZ_CONTRACT_URL` and `UMAVEZ_CONTRACT_ADMIN_TOKEN`. Where a rule is about a dead process or
//! database, a fault stands in for it here, and `outages` does the real thing.

mod all_input;
mod all_keys;
mod all_limits;
mod all_spellings;
mod charges;
mod intents;
mod pix;
mod upgrade;
