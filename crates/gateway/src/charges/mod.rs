//! Charges, whose transactions all change under the charge's lock.

mod confirmation;
mod planned;
mod with_payments;

pub use planned::{ChangeCharge, ChargeAction, ChargeChange, MerchantCheck, PlanCharge};
pub use with_payments::{CancelCharge, CreateCharge, PayCharge};
