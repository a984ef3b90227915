//! The console's forms that have been submitted. The primary key admits one copy of each.

use chrono::TimeDelta;

use crate::store::with_timeout;
use crate::{Result, Store};

pub enum Submission {
    /// The caller must carry it out, and then call [`Store::end_submission`].
    Ours,
    Running,
    Succeeded,
    Failed(String),
}

impl Store {
    /// Also forgets the submissions that are older than `retention`.
    pub async fn claim_submission(
        &self,
        digest: &[u8],
        retention: TimeDelta,
    ) -> Result<Submission> {
        let query = sqlx::query!(
            r#"WITH forgotten AS (DELETE FROM submissions WHERE created_at < now() - $2::interval),
                    claimed AS (INSERT INTO submissions (digest) VALUES ($1) ON CONFLICT DO NOTHING RETURNING digest)
               SELECT EXISTS (TABLE claimed) AS "is_ours!", has_ended AS "has_ended?", failure
               FROM (SELECT) one_row LEFT JOIN submissions ON digest = $1"#,
            digest,
            retention as _
        );
        let row = with_timeout(query.fetch_one(&self.pool)).await?;
        Ok(match (row.is_ours, row.has_ended) {
            (true, _) => Submission::Ours,
            (_, Some(true)) => row.failure.map_or(Submission::Succeeded, Submission::Failed),
            _ => Submission::Running,
        })
    }

    pub async fn end_submission(&self, digest: &[u8], failure: Option<&str>) -> Result<()> {
        let query = sqlx::query!(
            "UPDATE submissions SET has_ended = true, failure = $2 WHERE digest = $1",
            digest,
            failure
        );
        with_timeout(query.execute(&self.pool)).await.map(drop)
    }
}
