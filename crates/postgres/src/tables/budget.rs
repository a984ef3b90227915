//! A bound on the memory that one page takes.
//!
//! Counting rows is not enough. Each may hold a hundred kilobytes of metadata, and a charge brings
//! up to a hundred transactions with it, and a payment as many refunds.

use serde_json::Value;
use umavez_domain::{Fields, MerchantFields, Resource};

pub const MAX_PAGE_MIB: usize = 8;

/// About what a JSON value takes besides its text.
const VALUE_BYTES: usize = 32;

/// The bytes that a read may still take, or `None` once it has taken too many. A read then stops
/// early, so its result counts only if the budget is not exceeded.
pub(crate) struct Budget(Option<usize>);

impl Budget {
    pub fn unlimited() -> Self {
        Self(Some(usize::MAX))
    }

    /// One item can always be read. The limits on its fields and its children bound its size.
    pub fn for_page(items: usize) -> Self {
        if items > 1 { Self(Some(MAX_PAGE_MIB << 20)) } else { Self::unlimited() }
    }

    pub fn spend(&mut self, resource: &Resource) {
        let attempts = resource.transactions().iter().map(|each| &each.payment.meta);
        let bytes = attempts.chain([resource.meta()]).map(|meta| merchant_bytes(&meta.merchant));
        self.0 = self.0.and_then(|left| left.checked_sub(bytes.sum()));
    }

    pub fn is_exceeded(&self) -> bool {
        self.0.is_none()
    }
}

/// The size of the merchant's free-form fields. The rest of a resource is small.
fn merchant_bytes(merchant: &MerchantFields) -> usize {
    let fields: usize = merchant.metadata.iter().chain([&merchant.details]).map(fields_bytes).sum();
    size_of::<MerchantFields>() + merchant.description.as_ref().map_or(0, String::len) + fields
}

fn fields_bytes(fields: &Fields) -> usize {
    fields.iter().map(|(name, value)| name.len() + value_bytes(value)).sum()
}

fn value_bytes(value: &Value) -> usize {
    let inside = match value {
        Value::Null | Value::Bool(_) | Value::Number(_) => 0,
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(value_bytes).sum(),
        Value::Object(fields) => fields_bytes(fields),
    };
    VALUE_BYTES + inside
}
