//! Money ends where it should, once, through races and failures.
