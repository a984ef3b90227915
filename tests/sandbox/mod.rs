//! The control API.

mod accounts;
mod clock;
mod journal;
mod operations;
