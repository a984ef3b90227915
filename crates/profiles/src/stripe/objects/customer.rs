//! A customer.

use serde::Serialize;
use serde_json::json;
use umavez_domain::Kind;
use utoipa::ToSchema;

use super::fields::{Link, Metadata, Null, Part, Text, detail};
use crate::stripe::ids;
use crate::stripe::params::{Address, Shipping};

/// Someone whose payment methods are kept.
#[derive(Default, Serialize, ToSchema)]
pub struct Customer {
    id: String,
    object: &'static str,
    address: Part,
    balance: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    business_name: Option<String>,
    created: i64,
    currency: Null,
    customer_account: Null,
    default_source: Null,
    delinquent: bool,
    description: Text,
    discount: Null,
    email: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    individual_name: Option<String>,
    invoice_prefix: String,
    /// It holds the `default_payment_method`.
    invoice_settings: Part,
    livemode: bool,
    metadata: Metadata,
    name: Text,
    next_invoice_sequence: i64,
    phone: Text,
    preferred_locales: Vec<String>,
    shipping: Part,
    tax_exempt: String,
    test_clock: Null,
}

/// All that is shown of a customer that was deleted.
#[derive(Serialize, ToSchema)]
pub struct DeletedCustomer {
    id: String,
    object: &'static str,
    deleted: bool,
}

impl Customer {
    pub fn of(customer: &umavez_domain::Customer) -> Self {
        let (meta, merchant) = (&customer.meta, &customer.meta.merchant);
        Self {
            id: ids::spell(Kind::Customer, meta.id),
            object: "customer",
            address: Part::of(detail::<Address>(merchant, "address")),
            business_name: detail(merchant, "business_name"),
            created: meta.created_at.timestamp(),
            description: Text(merchant.description.clone()),
            email: Text(customer.email.clone()),
            individual_name: detail(merchant, "individual_name"),
            invoice_prefix: detail(merchant, "invoice_prefix")
                .unwrap_or_else(|| format!("{:08X}", meta.id.as_u128() as u32)),
            invoice_settings: Part(json!({
                "custom_fields": null,
                "default_payment_method": Link::to(Kind::PaymentMethod, customer.default_method_id()),
                "footer": null,
                "rendering_options": null,
            })),
            metadata: Metadata::of(merchant),
            name: Text(detail(merchant, "name")),
            next_invoice_sequence: 1,
            phone: Text(detail(merchant, "phone")),
            preferred_locales: detail(merchant, "preferred_locales").unwrap_or_default(),
            shipping: Part::of(detail::<Shipping>(merchant, "shipping")),
            tax_exempt: detail(merchant, "tax_exempt").unwrap_or("none".into()),
            ..Self::default()
        }
    }
}

impl DeletedCustomer {
    pub fn of(customer: &umavez_domain::Customer) -> Self {
        Self { id: ids::spell(Kind::Customer, customer.meta.id), object: "customer", deleted: true }
    }
}
