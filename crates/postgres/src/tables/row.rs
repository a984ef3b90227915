//! What the rows of resources share: their first columns, and how they become resources and back.

use futures_util::{Stream, TryStreamExt};
use serde_json::Value;
use sqlx::error::BoxDynError;
use umavez_domain::{Fields, Resource, WrongKind};
use uuid::Uuid;

use super::{Budget, Owned};
use crate::json::AsJson;

/// A row whose columns make no resource is an error, never a guess.
pub(super) type Decoded<T> = Result<T, BoxDynError>;

/// A row's fields meet its table's columns by name. It is read with `query_as!`, which fails the
/// build if a field and its column disagree, and it is written as JSON.
pub(super) trait Row: Sized {
    fn new(account_id: Uuid, resource: &Resource) -> Result<Self, WrongKind>;

    fn account_id(&self) -> Uuid;

    fn into_resource(self) -> Decoded<Resource>;
}

/// The rows of these resources, as the argument of `json_populate_recordset`.
pub(super) fn encode<R: Row>(resources: &[(Uuid, &Resource)]) -> sqlx::Result<AsJson<Vec<R>>> {
    let rows = resources.iter().map(|(account_id, resource)| R::new(*account_id, resource));
    rows.collect::<Result<_, _>>().map(AsJson).map_err(|wrong| sqlx::Error::Encode(wrong.into()))
}

pub(super) fn decode(row: impl Row) -> sqlx::Result<Owned> {
    let account_id = row.account_id();
    Ok(Owned { account_id, resource: row.into_resource().map_err(sqlx::Error::Decode)? })
}

/// Decodes rows as they arrive, for as long as the budget has room.
pub(super) async fn decode_all(
    mut rows: impl Stream<Item = sqlx::Result<impl Row>> + Unpin,
    budget: &mut Budget,
) -> sqlx::Result<Vec<Owned>> {
    let mut found = Vec::new();
    while !budget.is_exceeded()
        && let Some(row) = rows.try_next().await?
    {
        let owned = decode(row)?;
        budget.spend(&owned.resource);
        found.push(owned);
    }
    Ok(found)
}

/// For a column that the rest of its row says cannot be null.
pub(super) fn required<T>(value: Option<T>, column: &str) -> Decoded<T> {
    value.ok_or_else(|| format!("{column} does not fit the rest of its row").into())
}

/// Declares a row that has the columns of a [`ResourceMeta`](umavez_domain::ResourceMeta), and then its own.
macro_rules! resource_row {
    ($name:ident {
        required { $($required:ident: $required_type:ty,)* }
        nullable { $($nullable:ident: $nullable_type:ty,)* }
    }) => {
        #[derive(Debug, Default, serde::Serialize, serde::Deserialize)]
        pub(super) struct $name {
            id: uuid::Uuid,
            account_id: uuid::Uuid,
            profile: String,
            request_id: uuid::Uuid,
            created_at: chrono::DateTime<chrono::Utc>,
            description: Option<String>,
            metadata: Option<serde_json::Value>,
            details: Option<serde_json::Value>,
            $($required: $required_type,)*
            $(#[serde(skip_serializing_if = "Option::is_none")] $nullable: Option<$nullable_type>,)*
        }

        impl $name {
            fn with_meta(account_id: uuid::Uuid, meta: &umavez_domain::ResourceMeta) -> Self {
                Self {
                    id: meta.id,
                    account_id,
                    profile: meta.profile.clone(),
                    request_id: meta.request_id,
                    created_at: meta.created_at,
                    description: meta.merchant.description.clone(),
                    metadata: meta.merchant.metadata.clone().map(serde_json::Value::Object),
                    details: super::row::json_unless_empty(&meta.merchant.details),
                    ..Self::default()
                }
            }

            fn take_meta(&mut self) -> umavez_domain::ResourceMeta {
                let merchant = umavez_domain::MerchantFields {
                    description: self.description.take(),
                    metadata: super::row::fields(self.metadata.take()),
                    details: super::row::fields(self.details.take()).unwrap_or_default(),
                    ..umavez_domain::MerchantFields::default()
                };
                umavez_domain::ResourceMeta {
                    id: self.id,
                    profile: std::mem::take(&mut self.profile),
                    request_id: self.request_id,
                    merchant,
                    created_at: self.created_at,
                }
            }
        }
    };
}

/// Declares the row of an operation, which also has the rest of the [`MerchantFields`](umavez_domain::MerchantFields).
macro_rules! operation_row {
    ($name:ident {
        required { $($required:tt)* }
        nullable { $($nullable:tt)* }
    }) => {
        super::row::resource_row! {
            $name {
                required { $($required)* }
                nullable {
                    reference: String,
                    customer_name: String,
                    customer_document: String,
                    customer_email: String,
                    customer_id: uuid::Uuid,
                    webhook_url: String,
                    $($nullable)*
                }
            }
        }

        impl $name {
            fn with_whole_meta(account_id: uuid::Uuid, meta: &umavez_domain::ResourceMeta) -> Self {
                let (merchant, customer) = (&meta.merchant, meta.merchant.customer.as_ref());
                Self {
                    reference: merchant.reference.clone(),
                    customer_name: customer.map(|customer| customer.name.clone()),
                    customer_document: customer.map(|customer| customer.document.as_str().into()),
                    customer_email: customer.and_then(|customer| customer.email.clone()),
                    customer_id: merchant.customer_id,
                    webhook_url: merchant.webhook_url.clone(),
                    ..Self::with_meta(account_id, meta)
                }
            }

            fn take_whole_meta(&mut self) -> umavez_domain::ResourceMeta {
                let mut meta = self.take_meta();
                let customer = self.customer_name.take().zip(self.customer_document.take());
                meta.merchant.customer = customer.map(|(name, document)| umavez_domain::Buyer {
                    name,
                    document: umavez_domain::brazil::Document::from_stored(document),
                    email: self.customer_email.take(),
                });
                meta.merchant.reference = self.reference.take();
                meta.merchant.customer_id = self.customer_id;
                meta.merchant.webhook_url = self.webhook_url.take();
                meta
            }
        }
    };
}

pub(super) use {operation_row, resource_row};

pub(super) fn json_unless_empty(fields: &Fields) -> Option<Value> {
    (!fields.is_empty()).then(|| Value::Object(fields.clone()))
}

pub(super) fn fields(column: Option<Value>) -> Option<Fields> {
    match column {
        Some(Value::Object(fields)) => Some(fields),
        _ => None,
    }
}
