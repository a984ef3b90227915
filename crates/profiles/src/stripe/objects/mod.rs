//! Stripe's objects. Each has every field that Stripe's has, since users' code reads any of them.

mod balance;
mod charge;
mod customer;
mod fields;
mod payment_error;
mod payment_intent;
mod payment_method;
mod refund;

pub use balance::{Balance, BalanceTransaction};
pub use charge::Charge;
pub use customer::{Customer, DeletedCustomer};
pub use payment_error::PaymentError;
pub use payment_intent::{IntentStatus, PaymentIntent, allows_type, failed_attempt};
pub use payment_method::PaymentMethod;
pub use refund::Refund;
use serde::Serialize;
use umavez_domain::Resource;
use umavez_gateway::View;
use utoipa::ToSchema;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Object {
    PaymentIntent(Box<PaymentIntent>),
    Charge(Box<Charge>),
    Refund(Box<Refund>),
    Customer(Box<Customer>),
    DeletedCustomer(DeletedCustomer),
    PaymentMethod(Box<PaymentMethod>),
}

impl Object {
    pub fn of(resource: &Resource, view: View<'_>) -> Option<Self> {
        Some(match resource {
            Resource::PlannedCharge(intent) => {
                Self::PaymentIntent(PaymentIntent::of(intent, view).into())
            }
            Resource::Transaction(attempt) => Self::Charge(Charge::of(attempt, view).into()),
            Resource::Refund(refund) => Self::Refund(Refund::of(refund).into()),
            Resource::Customer(customer) if customer.is_deleted() => {
                Self::DeletedCustomer(DeletedCustomer::of(customer))
            }
            Resource::Customer(customer) => Self::Customer(Customer::of(customer).into()),
            Resource::PaymentMethod(method) => {
                Self::PaymentMethod(PaymentMethod::of(method).into())
            }
            _ => return None,
        })
    }
}

/// A page of a list, newest first.
#[derive(Serialize, ToSchema)]
pub struct List<T> {
    object: &'static str,
    data: Vec<T>,
    has_more: bool,
    url: String,
}

impl<T> List<T> {
    pub fn new(data: Vec<T>, has_more: bool, url: String) -> Self {
        Self { object: "list", data, has_more, url }
    }
}
