//! The macros that declare a field's type. Each states a limit once, and gives it both to
//! `validator` and to the OpenAPI schema. A value is validated as it is deserialized, so a request
//! type cannot hold one that was not.

use utoipa::openapi::extensions::Extensions;
use utoipa::openapi::{ObjectBuilder, RefOr, Schema};

use crate::input::INLINE;

/// Declares a newtype that is read from JSON by `$parse` and documented as `$schema`.
/// `$parse` fails with the end of a sentence that starts with the field's name.
#[macro_export]
macro_rules! field {
    ($name:ident($inner:ty), $schema:tt, $parse:expr) => {
        pub struct $name(pub $inner);

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let parse: fn(&serde_json::Value) -> Result<$inner, String> = $parse;
                let json = serde::Deserialize::deserialize(deserializer)?;
                parse(&json).map(Self).map_err(serde::de::Error::custom)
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

/// Declares a string of limited length. The braces hold the rest of its schema, and `parse` holds
/// any further rule. That rule is tried first, since it can say more about what is wrong.
#[macro_export]
macro_rules! text_field {
    (
        $name:ident($inner:ty), $(min = $min:expr,)? max = $max:expr, { $($keywords:tt)* }
        $(, parse = $parse:expr)?
    ) => {
        $crate::field!(
            $name($inner),
            { "type": "string", $("minLength": $min,)? "maxLength": $max, $($keywords)* },
            |json| {
                #[derive(validator::Validate)]
                struct Limited<'a> {
                    #[validate(length($(min = $min,)? max = $max))]
                    text: &'a str,
                }
                let refusal = || $crate::wire::text_refusal(json, 0 $(+ $min)?, $max);
                let text = json.as_str().ok_or_else(refusal)?;
                let value = text;
                $(let value = ($parse as fn(&str) -> Result<$inner, String>)(value)?;)?
                validator::Validate::validate(&Limited { text }).map_err(|_| refusal())?;
                Ok(value.into())
            }
        );
    };
}

/// Declares an integer in a range. The braces hold the rest of its schema. `note` ends its refusal,
/// `into` makes another type of it, and `in_query` says that it arrives as text.
#[macro_export]
macro_rules! integer_field {
    (
        $name:ident($inner:ty), min = $min:expr, max = $max:expr, { $($keywords:tt)* }
        $(, note = $note:literal)? $(, into = $into:expr)? $(, in_query = $in_query:literal)?
    ) => {
        $crate::field!(
            $name($inner),
            { "type": "integer", "minimum": $min, "maximum": $max, $($keywords)* },
            |json| {
                const MIN: i64 = $min;
                const MAX: i64 = $max;
                #[derive(validator::Validate)]
                struct Limited {
                    #[validate(range(min = MIN, max = MAX))]
                    number: i64,
                }
                $(let json = &if $in_query { $crate::wire::unquoted(json) } else { json.clone() };)?
                let is_valid = |number: &i64| validator::Validate::validate(&Limited { number: *number }).is_ok();
                let value = $crate::wire::whole_number(json).filter(is_valid);
                $(let value = value.and_then($into);)?
                value.and_then(|value| <$inner>::try_from(value).ok()).ok_or_else(|| {
                    let problem = format!(concat!("must be an integer from {} to {}" $(, $note)?), MIN, MAX);
                    $crate::wire::number_refusal(json, 0, &problem)
                })
            }
        );
    };
}

/// A component that the document replaces with `schema` wherever it is used.
pub fn inline(schema: serde_json::Value) -> RefOr<Schema> {
    ObjectBuilder::new().extensions(Some(Extensions::from_iter([(INLINE, schema)]))).into()
}
