//! One attempt to collect one amount, with no charge around it.

use crate::Payment;

/// It is paid by a [`CardToken`](crate::CardToken), a Pix or a boleto. After a decline, the
/// merchant makes a new one.
#[derive(Clone, Debug, PartialEq)]
pub struct PaymentIntent {
    pub payment: Payment,
}
