//! The control API shows the core's own enums, which know nothing of OpenAPI.

use serde::Serialize;
use serde_json::Value;
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};

/// Wraps an enum of the core, or the listed part of one, so that it can be read and documented.
macro_rules! mirror {
    ($(#[doc = $doc:literal])* $name:ident($inner:ty): $($variant:ident),* $(,)?) => {
        #[derive(Clone, Copy, serde::Serialize)]
        #[serde(transparent)]
        pub struct $name(pub $inner);

        impl $name {
            pub const ALL: &[$inner] = &[$(<$inner>::$variant),*];
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let json = serde::Deserialize::deserialize(deserializer)?;
                $crate::sandbox::mirror::pick(Self::ALL, &json).map(Self).map_err(serde::de::Error::custom)
            }
        }

        impl utoipa::ToSchema for $name {}

        impl utoipa::PartialSchema for $name {
            fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
                $crate::sandbox::mirror::schema(Self::ALL, &[$($doc),*])
            }
        }
    };
}

pub(super) use mirror;

pub fn word(variant: &impl Serialize) -> String {
    serde_json::to_value(variant)
        .ok()
        .as_ref()
        .and_then(Value::as_str)
        .expect("a unit variant")
        .into()
}

pub fn pick<T: Serialize + Copy>(variants: &[T], json: &Value) -> Result<T, String> {
    let found = variants.iter().find(|variant| *json == word(variant)).copied();
    found.ok_or_else(|| {
        format!("must be one of {}", Vec::from_iter(variants.iter().map(word)).join(", "))
    })
}

pub fn schema(variants: &[impl Serialize], doc_lines: &[&str]) -> RefOr<Schema> {
    let description = Vec::from_iter(doc_lines.iter().map(|line| line.trim())).join("\n");
    ObjectBuilder::new()
        .schema_type(Type::String)
        .description(Some(description).filter(|text| !text.is_empty()))
        .enum_values(Some(variants.iter().map(word)))
        .into()
}
