//! Money going out. A use case holds the funds under the balance's lock, and a job sends them later.

pub(crate) mod own_codes;
mod refund;
mod sending;
mod transfers;

pub use refund::RefundPayment;
pub use transfers::{TransferPix, Withdraw};
