//! Payments as values and state machines, with no I/O and no clock.

pub mod brazil;
