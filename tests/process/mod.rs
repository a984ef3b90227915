//! `umavez serve` as a process: what it refuses, what it keeps secret, and what it survives.

mod bounds;
mod observability;
mod outages;
mod safe_defaults;
mod secrecy;
mod start_and_stop;
