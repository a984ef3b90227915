//! The rules. Each profile has a folder, whose `mod.rs` lists its rules and their checks.
//!
//! A check is a function that sends requests and makes claims about the answers. `?` ends it at the
//! first claim that fails. Its name is what a report calls it.

pub mod all;
mod charges;
mod intents;
mod mercadopago;
mod pix;
mod shared;
mod stripe;

use crate::Profile;

pub static PROFILES: [&Profile; 5] =
    [&charges::PROFILE, &intents::PROFILE, &pix::PROFILE, &stripe::PROFILE, &mercadopago::PROFILE];

/// What every file of checks uses.
mod prelude {
    pub use reqwest::Method;
    pub use serde_json::{Value, json};

    pub use crate::call::{Call, all_at_once};
    pub use crate::control::{DAY, HOUR, LEASE, MINUTE, OPENING_BALANCE};
    pub use crate::data::*;
    pub use crate::json::{Json, number, reais, set};
    pub use crate::outcome::{Outcome, SetUp, Stop, ensure, same};
    pub use crate::profile::{Listing, Money, Prepared, Profile, Route};
    pub use crate::reply::Reply;
    pub use crate::rule::Mark::{Assumed, Documented, Recorded};
    pub use crate::rule::Rule;
    pub(crate) use crate::rule::check;
    pub use crate::session::Session;
}
