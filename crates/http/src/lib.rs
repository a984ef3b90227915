//! The HTTP faces of Umavez. No business rule lives here: a profile is wire types, an error
//! mapping and a key policy for each route.

mod access_log;
mod app;
mod charges;
mod console;
mod directory;
mod errors;
mod host;
mod input;
mod intents;
mod openapi;
mod page;
mod payer;
mod pix;
mod profile;
mod sandbox;
mod server;
mod wire;

pub use app::{document, document_names, profiles, router};
pub use server::serve;
