//! Reaching a profile as its provider is reached: by host name, on a port of its own, and over TLS.

mod routing;
