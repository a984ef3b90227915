//! Rules that judge whether a client can pay twice.
