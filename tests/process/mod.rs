//! `umavez serve` as a process: what it refuses, what it keeps secret, and what it survives.

mod bounds;
mod changed_key;
mod environment;
mod made_credentials;
mod observability;
mod outages;
mod recovery;
mod safe_defaults;
mod secrecy;
mod start_and_stop;
mod stray_cards;
mod users_database;
