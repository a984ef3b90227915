//! Puts a payment client through every failure and reports on it.
