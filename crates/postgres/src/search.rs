//! Finding operations and requests by what a person types or picks in the console.

use std::ops::RangeInclusive;

use uuid::Uuid;

use crate::journal::NAME_CHARACTERS;
use crate::store::with_timeout;
use crate::{MAX_RELATED_ROWS, Page, Paging, Result, Store};

pub struct ReferenceMatch {
    pub id: Uuid,
    pub profile: String,
    pub reference: String,
}

impl Store {
    /// For each name, the newest operations with that reference, and those whose reference is the
    /// closest to it of all that go on from it.
    pub async fn by_reference(
        &self,
        account_id: Uuid,
        names: &[String],
    ) -> Result<Vec<ReferenceMatch>> {
        let query = sqlx::query_as!(
            ReferenceMatch,
            r#"SELECT id AS "id!", profile AS "profile!", reference AS "reference!" FROM unnest($2::text[]) wanted,
                   LATERAL ((SELECT id, profile, reference FROM operations
                             WHERE account_id = $1 AND reference = wanted ORDER BY id DESC LIMIT $4)
                            UNION ALL
                            (SELECT id, profile, reference FROM operations
                             WHERE account_id = $1 AND reference > wanted AND reference < wanted || $3
                             ORDER BY reference, id LIMIT $4)) found"#,
            account_id,
            names,
            char::MAX.to_string(),
            i64::from(MAX_RELATED_ROWS)
        );
        with_timeout(query.fetch_all(&mut *self.begin_report().await?)).await
    }

    /// The ids of the operations whose reference, or else whose description, starts with `prefix`,
    /// and of the requests for such an order that may have made nothing. It reads an index entry for
    /// each match.
    pub async fn by_prefix(
        &self,
        account_id: Uuid,
        prefix: &str,
        paging: Paging,
    ) -> Result<Page<Uuid>> {
        // A transaction or a refund only repeats the reference of what it belongs to.
        let query = sqlx::query_scalar!(
            r#"SELECT id AS "id!" FROM operations
               WHERE account_id = $1 AND reference >= $2 AND reference < $3 AND id < $4
                 AND kind NOT IN ('transaction', 'refund')
               UNION ALL
               SELECT id FROM described_operations
               WHERE account_id = $1 AND name >= left($2, $6) AND name < left($2, $6) || right($3, 1) AND id < $4
               UNION ALL
               SELECT id FROM journal WHERE account_id = $1 AND NOT is_read AND name >= $2 AND name < $3 AND id < $4
               ORDER BY 1 DESC LIMIT $5"#,
            account_id,
            prefix,
            format!("{prefix}{}", char::MAX),
            paging.before(),
            paging.rows(),
            i32::from(NAME_CHARACTERS)
        );
        let ids = with_timeout(query.fetch_all(&mut *self.begin_report().await?)).await?;
        Ok(paging.cut(ids, |id| *id))
    }

    /// The event whose body has this number as its id.
    pub async fn event_by_number(&self, account_id: Uuid, number: &str) -> Result<Option<Uuid>> {
        let query = sqlx::query_scalar!(
            "SELECT id FROM events WHERE account_id = $1 AND number_of(body) = $2",
            account_id,
            number
        );
        with_timeout(query.fetch_optional(&mut *self.begin_report().await?)).await
    }

    /// The operations whose id lies in `range` and ends in `ending`.
    pub async fn by_id_range(
        &self,
        account_id: Uuid,
        range: RangeInclusive<Uuid>,
        ending: &str,
    ) -> Result<Vec<Uuid>> {
        let query = sqlx::query_scalar!(
            r#"WITH found AS MATERIALIZED (SELECT id, account_id FROM operations WHERE id BETWEEN $2 AND $3)
               SELECT id AS "id!" FROM found WHERE account_id = $1 AND right(id::text, length($4)) = $4
               ORDER BY id DESC LIMIT $5"#,
            account_id,
            range.start(),
            range.end(),
            ending,
            i64::from(MAX_RELATED_ROWS)
        );
        with_timeout(query.fetch_all(&mut *self.begin_report().await?)).await
    }
}
