//! A request for money that can be paid only by Pix.

use crate::{IllegalState, Kind, Link, Method, Noun, Payment, ResourceState};

/// The payer may be asked to cover its fee, and its net amount may be split among other Pix keys.
#[derive(Clone, Debug, PartialEq)]
pub struct PixCharge {
    pub(crate) payment: Payment,
}

impl PixCharge {
    pub fn new(payment: Payment) -> Result<Self, IllegalState> {
        if payment.method() == Method::Pix {
            Ok(Self { payment })
        } else {
            Err(IllegalState("a Pix charge is paid by Pix"))
        }
    }

    pub fn payment(&self) -> &Payment {
        &self.payment
    }
}

impl Noun for PixCharge {
    const KIND: Kind = Kind::PixCharge;

    fn state(&self) -> ResourceState<'_> {
        ResourceState::Payment(&self.payment)
    }

    fn links(&self) -> Vec<Link> {
        Vec::new()
    }
}
