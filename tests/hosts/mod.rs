//! Reaching a profile as its provider is reached: by host name, on a port of its own, and over TLS.
//!
//! No client here is given a provider's address. The clients that know one are in
//! `tools/contract/sdks/hosts`, and run with no network.

mod exec;
mod routing;
mod tls;
