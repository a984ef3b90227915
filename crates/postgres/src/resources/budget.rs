//! A bound on the memory that one page takes.
//!
//! Counting rows is not enough. Each may hold a hundred kilobytes of metadata, and a charge brings
//! up to a hundred transactions with it, and a payment as many refunds.

use futures_util::{Stream, TryStreamExt};
use serde_json::Value;
use umavez_domain::{Fields, Order, Resource};
use uuid::Uuid;

use super::{Decoded, Owned};
use crate::{Result, StoreError};

pub const MAX_PAGE_MIB: usize = 8;

/// About what a JSON value takes besides its text.
const VALUE_BYTES: usize = 32;

/// The bytes that a read may still take, or `None` once it has taken too many. A read then stops
/// early, so its result counts only after [`Budget::check`].
pub(super) struct Budget(Option<usize>);

impl Budget {
    pub fn unlimited() -> Self {
        Self(Some(usize::MAX))
    }

    /// One item can always be read. The limits on its fields and its children bound its size.
    pub fn for_page(items: usize) -> Self {
        if items > 1 { Self(Some(MAX_PAGE_MIB << 20)) } else { Self::unlimited() }
    }

    /// Returns whether there was room.
    pub fn spend_bytes(&mut self, bytes: usize) -> bool {
        self.0 = self.0.and_then(|left| left.checked_sub(bytes));
        !self.is_exceeded()
    }

    /// Returns whether there was room.
    pub fn spend(&mut self, resource: &Resource) -> bool {
        let attempts = match resource {
            Resource::Charge(charge) => {
                charge.payments().map(|each| order_bytes(&each.head.order)).sum()
            }
            _ => 0,
        };
        self.spend_bytes(order_bytes(&resource.head().order) + attempts)
    }

    pub fn is_exceeded(&self) -> bool {
        self.0.is_none()
    }

    pub fn check<T>(&self, read: T) -> Result<T> {
        self.0.map(|_| read).ok_or(StoreError::PageTooLarge)
    }

    /// Decodes rows as they arrive, for as long as there is room.
    pub async fn decode<Row>(
        &mut self,
        mut rows: impl Stream<Item = sqlx::Result<Row>> + Unpin,
        decode: impl Fn(Row) -> (Uuid, Decoded<Resource>),
    ) -> sqlx::Result<Vec<Owned>> {
        let mut found = Vec::new();
        while !self.is_exceeded()
            && let Some(row) = rows.try_next().await?
        {
            let (account_id, resource) = decode(row);
            let resource = resource.map_err(sqlx::Error::Decode)?;
            self.spend(&resource);
            found.push(Owned { account_id, resource });
        }
        Ok(found)
    }
}

/// Its free-form fields. The rest of a resource is small.
fn order_bytes(order: &Order) -> usize {
    let fields: usize = order.metadata.iter().chain([&order.details]).map(fields_bytes).sum();
    size_of::<Order>() + order.description.as_ref().map_or(0, String::len) + fields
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
