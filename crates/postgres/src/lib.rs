//! Every SQL statement of Umavez, and its private PostgreSQL server.

pub mod private;
