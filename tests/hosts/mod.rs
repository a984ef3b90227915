//! Reaching a profile as its provider is reached: by host name, on a port of its own, and over TLS.
//!
//! No client here is given a provider's address. Those that are run with no network, in
//! `tools/contract/sdks/hosts`.

mod exec;
mod routing;
mod tls;
