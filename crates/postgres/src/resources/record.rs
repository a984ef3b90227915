//! A row that arrives as one value, in PostgreSQL's binary form.
//!
//! sqlx's `PgRecordDecoder` looks up and compares the type of every column, even a null one, which
//! would be a third of the gateway's time on a list.

use postgres_types::{FromSql, Type};

use super::Decoded;

/// The columns that have not been read.
pub(super) struct Record<'a>(&'a [u8]);

impl<'a> Record<'a> {
    pub fn new(bytes: &'a [u8]) -> Decoded<Self> {
        let mut record = Self(bytes);
        let _column_count = record.number()?;
        Ok(record)
    }

    /// A column is its type, its length and its bytes. A negative length is a null.
    pub fn take<T: FromSql<'a>>(&mut self) -> Decoded<T> {
        let (oid, length) = (self.number()?.cast_unsigned(), self.number()?);
        let Ok(length) = usize::try_from(length) else { return T::from_sql_null(&Type::UNKNOWN) };
        let sent_as = Type::from_oid(oid).filter(T::accepts).ok_or("a column has another type")?;
        T::from_sql(&sent_as, self.bytes(length)?)
    }

    fn number(&mut self) -> Decoded<i32> {
        Ok(i32::from_be_bytes(self.bytes(size_of::<i32>())?.try_into()?))
    }

    fn bytes(&mut self, count: usize) -> Decoded<&'a [u8]> {
        Ok(self.0.split_off(..count).ok_or("a record is cut short")?)
    }
}
