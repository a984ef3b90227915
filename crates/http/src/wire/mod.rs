//! The fields that the APIs share. Each is declared once, with its rule and its schema side by
//! side, so that the OpenAPI documents cannot drift from what is accepted.

mod money;
mod party;
mod payment;
mod qr;
mod text;

pub use money::{Centavos, Percentage, Reais, integer, query_integer};
pub use party::{Customer, CustomerInput};
pub use payment::{
    Card, CardBrand, CardNumber, Decline, ExpiryMonth, ExpiryYear, Installments, SecurityCode,
    card, installments,
};
pub use qr::qr_png_base64;
pub use text::{
    Description, ErrorCode, Id, Metadata, Name, PixKeyText, Reference, ReturnUrl, Text, WebhookUrl,
    text,
};
use utoipa::openapi::extensions::Extensions;
use utoipa::openapi::{ObjectBuilder, RefOr, Schema};

pub use crate::field;
use crate::input::INLINE;

/// Declares a newtype that is read from JSON by `$parse` and documented as `$schema`.
/// `$parse` fails with the end of a sentence that starts with the field's name.
#[macro_export]
macro_rules! field {
    ($(#[$meta:meta])* $name:ident($inner:ty), $schema:tt, $parse:expr) => {
        $(#[$meta])*
        pub struct $name(pub $inner);

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_newtype_struct("", $crate::wire::Parser::<$inner>($parse)).map(Self)
            }
        }

        impl utoipa::ToSchema for $name {}

        impl utoipa::PartialSchema for $name {
            fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
                $crate::wire::inline(serde_json::json!($schema))
            }
        }
    };
}

/// A component that the document replaces with `schema` wherever it is used.
pub fn inline(schema: serde_json::Value) -> RefOr<Schema> {
    ObjectBuilder::new().extensions(Some(Extensions::from_iter([(INLINE, schema)]))).into()
}

pub struct Parser<T>(pub fn(&serde_json::Value) -> Result<T, String>);

impl<'de, T> serde::de::Visitor<'de> for Parser<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_newtype_struct<D: serde::Deserializer<'de>>(
        self,
        deserializer: D,
    ) -> Result<T, D::Error> {
        self.0(&serde::Deserialize::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
