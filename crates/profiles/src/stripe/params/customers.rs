//! The form that makes or changes a customer.

use serde::Deserialize;
use umavez_domain::Kind;
use umavez_gateway::{Command, CustomerChange, DefaultMethod, Flaw, SaveCustomer};
use umavez_http::input::invalid;
use utoipa::ToSchema;
use uuid::Uuid;

use super::fields::{Address, Change, Clearable, Email, Line, Metadata, Shipping, choice};
use super::{Parsed, Vault};
use crate::stripe::expand::Shape;

choice!(TaxExempt, ["exempt", "none", "reverse", ""]);

/// A new customer, or changes to one.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CustomerParams {
    #[schema(value_type = Option<Address>)]
    address: Option<Clearable<Address>>,
    business_name: Option<Line>,
    description: Option<Line>,
    email: Option<Email>,
    expand: Option<Vec<String>>,
    individual_name: Option<Line>,
    invoice_prefix: Option<Line>,
    invoice_settings: Option<InvoiceSettings>,
    metadata: Option<Metadata>,
    name: Option<Line>,
    /// A method to attach. Only a new customer takes it.
    payment_method: Option<Line>,
    phone: Option<Line>,
    preferred_locales: Option<Vec<Line>>,
    #[schema(value_type = Option<Shipping>)]
    shipping: Option<Clearable<Shipping>>,
    tax_exempt: Option<TaxExempt>,
}

/// The customer's usual method, which must be attached to them.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct InvoiceSettings {
    default_payment_method: Option<Line>,
}

impl CustomerParams {
    pub fn command(self, id: Option<Uuid>, vault: &Vault) -> Parsed {
        if id.is_some() && self.payment_method.is_some() {
            return Err(
                invalid("payment_method", "is only for a new customer").with_flaw(Flaw::Unknown)
            );
        }
        let attached = self.payment_method.and_then(Line::filled);
        let default_method =
            match self.invoice_settings.and_then(|each| each.default_payment_method) {
                None => DefaultMethod::Keep,
                Some(default) if Some(&default.0) == attached.as_ref() => DefaultMethod::Attached,
                Some(default) => {
                    let id = default
                        .id(Kind::PaymentMethod, "invoice_settings.default_payment_method")?;
                    id.map_or(DefaultMethod::Clear, DefaultMethod::Stored)
                }
            };
        let mut merchant = Change::of(self.metadata);
        merchant.0.description = self.description.map(Line::filled);
        merchant.set("address", self.address);
        merchant.set("business_name", self.business_name);
        merchant.set("individual_name", self.individual_name);
        merchant.set("invoice_prefix", self.invoice_prefix);
        merchant.set("name", self.name);
        merchant.set("phone", self.phone);
        merchant.set("preferred_locales", self.preferred_locales);
        merchant.set("shipping", self.shipping);
        merchant.set("tax_exempt", self.tax_exempt);
        let change = CustomerChange {
            merchant: merchant.0,
            email: self.email.map(|email| Line::from(email).filled()),
            attach: attached.map(|id| vault.named(&id, Some("payment_method"))).transpose()?,
            default_method,
        };
        Ok(Command::from(SaveCustomer { id, change })
            .expanding(Shape::Customer.check(self.expand)?))
    }
}
