//! Webhooks, as a merchant's endpoint meets them.

mod addressing;
mod delivery;
mod events;
mod replies;
mod signatures;
