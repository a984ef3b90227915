//! The `stripe` profile. A test whose name begins with a rule's id holds that rule of `docs/stripe.md`.
//! `tools/contract/sdks/stripe` has the same routes as Stripe's own SDKs call them.

mod cards;
mod customers;
mod events;
mod intents;
mod keys;
mod races;
mod refunds;
mod requests;
mod support;

use support::*;

use crate::harness::*;
