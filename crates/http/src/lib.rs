//! The HTTP side of Umavez. It knows no provider and holds no business rule.
//!
//! A provider's API is declared with the types in [`profile`], and its handlers are given a
//! [`context`]. Each folder depends only on those above it in this list:
//!
//! | Folder | Holds |
//! | --- | --- |
//! | [`input`] | From bytes to typed requests, and what may be kept of them |
//! | [`wire`] | The field types that the APIs share |
//! | [`context`] | What a profile's handler works with, and how a body becomes a request to run |
//! | [`profile`] | The seam: how a profile declares its routes, credentials, keys and ids |
//! | `openapi` | The documents, worked out from those declarations |
//! | `pipeline` | One request's path to the gateway and back |
//! | [`sandbox`] | The control API |

mod access_log;
mod app;
pub mod context;
mod docs;
pub mod errors;
mod host;
pub mod input;
mod openapi;
mod pipeline;
pub mod profile;
pub mod sandbox;
mod server;
pub mod wire;

pub use access_log::LogEntry;
pub use app::{document, document_names, router};
pub use host::Hosts;
pub use server::{Listener, serve};
