//! Money coming in: the use cases that make a payment, and those that move one on.

mod actions;
mod create;
mod deadline;
mod parent;
mod request;
mod transitions;

pub use actions::{CancelPayment, CapturePayment, CollectPayment};
pub use create::{CreatePaymentIntent, CreatePixCharge};
pub(crate) use deadline::EndWait;
pub use request::{CardSource, PaymentRequest};
pub(crate) use request::{PaymentReply, authorizations, authorize_all};
