//! The names under which the OpenAPI document lists the enums inside the evidence.

use std::fmt::Display;

use strum::VariantArray;
use umavez_domain::{Kind, Standing};
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

use crate::Decision;

macro_rules! enum_schema {
    ($name:ident, $variants:expr, $description:literal) => {
        pub(crate) struct $name;

        impl ToSchema for $name {}

        impl PartialSchema for $name {
            fn schema() -> RefOr<Schema> {
                one_of_words($variants, $description)
            }
        }
    };
}

enum_schema!(EvidenceDecision, Decision::VARIANTS, "What the gateway did about the request's key.");
enum_schema!(EvidenceKind, &Kind::OPERATIONS, "What an operation is.");
enum_schema!(
    EvidenceStanding,
    Standing::VARIANTS,
    "A status, reduced to what decides whether trying again is safe."
);

fn one_of_words(variants: &[impl Display], description: &str) -> RefOr<Schema> {
    ObjectBuilder::new()
        .schema_type(Type::String)
        .description(Some(description))
        .enum_values(Some(variants.iter().map(ToString::to_string)))
        .into()
}
