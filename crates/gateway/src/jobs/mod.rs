//! Background work. Every gateway runs a worker and a sweeper.

mod scheduler;
mod sweeper;
mod tasks;
mod worker;

pub(crate) use sweeper::sweep;
pub(crate) use worker::work;
