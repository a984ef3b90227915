//! Webhooks, as a merchant's endpoint meets them.

mod delivery;
mod events;
mod signatures;
