//! One attempt to pay part of a charge.

use uuid::Uuid;

use crate::Payment;

/// A charge may be split between several, and a declined one may be followed by another.
/// [`Charge::admit`](crate::Charge::admit) keeps them from paying more than is owed.
#[derive(Clone, Debug, PartialEq)]
pub struct Transaction {
    pub charge_id: Uuid,
    pub payment: Payment,
}
