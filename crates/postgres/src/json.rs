//! Sending a value as `json`.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::postgres::types::Oid;
use sqlx::postgres::{PgArgumentBuffer, PgHasArrayType, PgTypeInfo, PgValueRef};
use sqlx::types::Json;
use sqlx::{Decode, Encode, Postgres, Type};

const JSON: Oid = Oid(114);
const JSON_ARRAY: Oid = Oid(199);

/// sqlx's own `Json` travels as `jsonb`, which reorders fields. Snapshots and webhook bodies must
/// come back byte for byte.
#[derive(Debug)]
pub(crate) struct AsJson<T>(pub T);

impl<T> Type<Postgres> for AsJson<T> {
    fn type_info() -> PgTypeInfo {
        PgTypeInfo::with_oid(JSON)
    }
}

impl<T> PgHasArrayType for AsJson<T> {
    fn array_type_info() -> PgTypeInfo {
        PgTypeInfo::with_oid(JSON_ARRAY)
    }
}

impl<T: Serialize> Encode<'_, Postgres> for AsJson<T> {
    fn encode_by_ref(&self, buffer: &mut PgArgumentBuffer) -> Result<IsNull, BoxDynError> {
        serde_json::to_writer(&mut **buffer, &self.0)?;
        Ok(IsNull::No)
    }
}

impl<T: DeserializeOwned + 'static> Decode<'_, Postgres> for AsJson<T> {
    fn decode(value: PgValueRef<'_>) -> Result<Self, BoxDynError> {
        <Json<T> as Decode<Postgres>>::decode(value).map(|json| Self(json.0))
    }
}
