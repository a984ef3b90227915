//! One attempt to collect one amount, with no charge around it.

use crate::{Kind, Link, Noun, Payment, ResourceState};

/// It is paid by a [`CardToken`](crate::CardToken), a Pix or a boleto. After a decline, the
/// merchant makes a new one.
#[derive(Clone, Debug, PartialEq)]
pub struct PaymentIntent {
    pub payment: Payment,
}

impl Noun for PaymentIntent {
    const KIND: Kind = Kind::PaymentIntent;

    fn state(&self) -> ResourceState<'_> {
        ResourceState::Payment(&self.payment)
    }

    fn links(&self) -> Vec<Link> {
        Vec::new()
    }
}
