//! Customers, and the payment methods that are stored for them or on their own.

mod customer;
mod method;
mod method_source;

pub use customer::{CustomerChange, DefaultMethod, DeleteCustomer, SaveCustomer};
pub use method::{Attachment, SavePaymentMethod};
pub(crate) use method_source::GivenMethod;
pub use method_source::{MethodSource, NewMethodDetails, NewPaymentMethod};
