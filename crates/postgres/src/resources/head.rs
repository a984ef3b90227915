//! The columns that the table of every operation starts with.

/// Declares a row type: the columns of a [`Head`](umavez_domain::Head), and then its own.
///
/// A row is written as JSON, which PostgreSQL matches to the table by column name. It is read with
/// `query_as!`, so the build fails if a field and its column disagree.
macro_rules! operation_row {
    ($name:ident { $($(#[$attribute:meta])* $column:ident: $type:ty,)* }) => {
        #[derive(Debug, Default, serde::Serialize, serde::Deserialize)]
        pub(crate) struct $name {
            pub id: uuid::Uuid,
            pub account_id: uuid::Uuid,
            pub profile: String,
            pub request_id: uuid::Uuid,
            pub created_at: chrono::DateTime<chrono::Utc>,
            pub reference: Option<String>,
            pub description: Option<String>,
            pub customer_name: Option<String>,
            pub customer_document: Option<String>,
            pub customer_email: Option<String>,
            pub webhook_url: Option<String>,
            pub metadata: Option<serde_json::Value>,
            $($(#[$attribute])* pub $column: $type,)*
        }

        impl $name {
            fn with_head(account_id: uuid::Uuid, head: &umavez_domain::Head) -> Self {
                let (order, customer) = (&head.order, head.order.customer.as_ref());
                Self {
                    id: head.id,
                    account_id,
                    profile: head.profile.clone(),
                    request_id: head.request_id,
                    created_at: head.created_at,
                    reference: order.reference.clone(),
                    description: order.description.clone(),
                    customer_name: customer.map(|customer| customer.name.clone()),
                    customer_document: customer.map(|customer| customer.document.as_str().into()),
                    customer_email: customer.and_then(|customer| customer.email.clone()),
                    webhook_url: order.webhook_url.clone(),
                    metadata: order.metadata.clone().map(serde_json::Value::Object),
                    ..Self::default()
                }
            }

            fn take_head(&mut self) -> umavez_domain::Head {
                let customer = self.customer_name.take().zip(self.customer_document.take());
                let order = umavez_domain::Order {
                    reference: self.reference.take(),
                    description: self.description.take(),
                    customer: customer.map(|(name, document)| umavez_domain::Customer {
                        name,
                        document: umavez_domain::brazil::Document::from_stored(document),
                        email: self.customer_email.take(),
                    }),
                    webhook_url: self.webhook_url.take(),
                    metadata: match self.metadata.take() {
                        Some(serde_json::Value::Object(fields)) => Some(fields),
                        _ => None,
                    },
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

pub(super) use operation_row;
