//! Correct clients against gateways that keep failing.
