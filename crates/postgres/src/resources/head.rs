//! What the row types of resources share: their first columns, and how they travel.

use serde_json::Value;
use umavez_domain::Fields;

/// Declares the row type of a table: the columns of a [`Head`](umavez_domain::Head), and then its own.
///
/// Its fields always meet the table's columns by name. A row is written as JSON, and read with
/// `query_as!`, which fails the build if a field and its column disagree. Where one statement
/// returns the rows of several tables, each comes as a record.
macro_rules! resource_row {
    ($name:ident in $table:literal {
        required { $($required:ident: $required_type:ty,)* }
        nullable { $($nullable:ident: $nullable_type:ty,)* }
    }) => {
        super::head::row! {
            $name in $table {
                required {
                    id: uuid::Uuid,
                    account_id: uuid::Uuid,
                    profile: String,
                    request_id: uuid::Uuid,
                    created_at: chrono::DateTime<chrono::Utc>,
                    $($required: $required_type,)*
                }
                nullable {
                    description: String,
                    metadata: serde_json::Value,
                    details: serde_json::Value,
                    $($nullable: $nullable_type,)*
                }
            }
        }

        impl $name {
            fn with_head(account_id: uuid::Uuid, head: &umavez_domain::Head) -> Self {
                Self {
                    id: head.id,
                    account_id,
                    profile: head.profile.clone(),
                    request_id: head.request_id,
                    created_at: head.created_at,
                    description: head.order.description.clone(),
                    metadata: head.order.metadata.clone().map(serde_json::Value::Object),
                    details: super::head::json_unless_empty(&head.order.details),
                    ..Self::default()
                }
            }

            fn take_head(&mut self) -> umavez_domain::Head {
                let order = umavez_domain::Order {
                    description: self.description.take(),
                    metadata: super::head::fields(self.metadata.take()),
                    details: super::head::fields(self.details.take()).unwrap_or_default(),
                    ..umavez_domain::Order::default()
                };
                umavez_domain::Head {
                    id: self.id,
                    profile: std::mem::take(&mut self.profile),
                    request_id: self.request_id,
                    order,
                    created_at: self.created_at,
                }
            }
        }
    };
}

/// The same for an operation, whose head also has the rest of its [`Order`](umavez_domain::Order).
macro_rules! operation_row {
    ($name:ident in $table:literal {
        required { $($required:tt)* }
        nullable { $($nullable:tt)* }
    }) => {
        super::head::resource_row! {
            $name in $table {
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
            fn with_whole_head(account_id: uuid::Uuid, head: &umavez_domain::Head) -> Self {
                let (order, customer) = (&head.order, head.order.customer.as_ref());
                Self {
                    reference: order.reference.clone(),
                    customer_name: customer.map(|customer| customer.name.clone()),
                    customer_document: customer.map(|customer| customer.document.as_str().into()),
                    customer_email: customer.and_then(|customer| customer.email.clone()),
                    customer_id: order.customer_id,
                    webhook_url: order.webhook_url.clone(),
                    ..Self::with_head(account_id, head)
                }
            }

            fn take_whole_head(&mut self) -> umavez_domain::Head {
                let mut head = self.take_head();
                let customer = self.customer_name.take().zip(self.customer_document.take());
                head.order.customer = customer.map(|(name, document)| umavez_domain::Buyer {
                    name,
                    document: umavez_domain::brazil::Document::from_stored(document),
                    email: self.customer_email.take(),
                });
                head.order.reference = self.reference.take();
                head.order.customer_id = self.customer_id;
                head.order.webhook_url = self.webhook_url.take();
                head
            }
        }
    };
}

macro_rules! row {
    ($name:ident in $table:literal {
        required { $($required:ident: $required_type:ty,)* }
        nullable { $($nullable:ident: $nullable_type:ty,)* }
    }) => {
        #[derive(Debug, Default, serde::Serialize)]
        pub(crate) struct $name {
            $(pub $required: $required_type,)*
            $(#[serde(skip_serializing_if = "Option::is_none")] pub $nullable: Option<$nullable_type>,)*
        }

        impl sqlx::Type<sqlx::Postgres> for $name {
            fn type_info() -> sqlx::postgres::PgTypeInfo {
                sqlx::postgres::PgTypeInfo::with_name($table)
            }
        }

        impl sqlx::postgres::PgHasArrayType for $name {
            fn array_type_info() -> sqlx::postgres::PgTypeInfo {
                sqlx::postgres::PgTypeInfo::array_of($table)
            }
        }

        impl sqlx::Decode<'_, sqlx::Postgres> for $name {
            fn decode(record: sqlx::postgres::PgValueRef<'_>) -> super::Decoded<Self> {
                let table = sqlx::ValueRef::type_info(&record).into_owned();
                let sqlx::postgres::PgTypeKind::Composite(columns) = table.kind() else {
                    return Err(concat!("expected a row of ", $table).into());
                };
                let mut values = super::record::Record::new(record.as_bytes()?)?;
                let mut row = Self::default();
                for (column, _) in columns.iter() {
                    match column.as_str() {
                        $(stringify!($required) => row.$required = values.take()?,)*
                        $(stringify!($nullable) => row.$nullable = values.take()?,)*
                        other => return Err(format!("{}.{other} has no field", $table).into()),
                    }
                }
                Ok(row)
            }
        }
    };
}

pub(super) use {operation_row, resource_row, row};

pub(super) fn json_unless_empty(fields: &Fields) -> Option<Value> {
    (!fields.is_empty()).then(|| Value::Object(fields.clone()))
}

pub(super) fn fields(column: Option<Value>) -> Option<Fields> {
    match column {
        Some(Value::Object(fields)) => Some(fields),
        _ => None,
    }
}
