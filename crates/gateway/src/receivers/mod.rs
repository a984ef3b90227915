//! Calling a webhook's receiver: where it may be, how the call is signed, and why it failed.

pub(crate) mod address;
pub(crate) mod client;
pub(crate) mod diagnosis;
mod signature;

pub use address::{CONTAINER_NAMES_FOR_HOST, check_receiver};
pub(crate) use client::{TIMEOUT, WebhookClient};
pub(crate) use signature::random_secret;
pub use signature::{check_secret, hex_signature, standard_headers};
