//! What `umavez contract` cannot test of the `stripe` profile: webhooks, the payer's pages and races.
//! `tools/contract/sdks/stripe` has the same routes as Stripe's own SDKs call them.

mod cards;
mod events;
mod intents;
mod limits;
mod pages;
mod races;
mod refunds;
mod support;
mod takeovers;
mod waiting;

use support::*;

use crate::harness::*;
