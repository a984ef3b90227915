//! Money ends where it should, once, through races and failures.

mod boletos;
mod br_codes;
mod final_statuses;
mod lost_commits;
mod processor;
mod recorder;
