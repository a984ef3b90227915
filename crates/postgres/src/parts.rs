//! Statements that open only the tables that they need.
//!
//! Opening a table costs PostgreSQL more than reading or writing a row of it. So a statement that
//! serves many cases is checked whole by the build, and run as a narrower variant.

use sqlx::postgres::PgArguments;
use sqlx::{Execute, Postgres};
use umavez_domain::Kind;

const MARKER: &str = "-- when ";
/// The name of a part that is never left out.
const ALWAYS: &str = "always";

/// Each part's name and text. In a statement's file, a part starts with a line `-- when NAME`.
pub(crate) struct Parts(Vec<(&'static str, &'static str)>);

impl Parts {
    pub fn of(whole: &'static str) -> Self {
        let mut parts = whole.split(MARKER);
        let start = parts.next().map(|text| (ALWAYS, text));
        Self(start.into_iter().chain(parts.filter_map(|part| part.split_once('\n'))).collect())
    }

    pub fn keeping(&self, is_needed: impl Fn(&str) -> bool) -> String {
        let kept = self.0.iter().filter(|(name, _)| *name == ALWAYS || is_needed(name));
        Vec::from_iter(kept.map(|(_, text)| *text)).concat()
    }
}

/// Writes the kinds in place of their parameter, so that the planner drops the tables of the others.
pub(crate) fn for_kinds(statement: &str, parameter: &str, kinds: &[Kind]) -> String {
    let present = Kind::OPERATIONS.into_iter().filter(|kind| kinds.contains(kind));
    let names = Vec::from_iter(present.map(Kind::as_str)).join(",");
    statement.replace(parameter, &format!("'{{{names}}}'::text[]"))
}

/// The arguments of a statement that the build has checked, to run a variant of it with.
pub(crate) fn arguments<'q>(mut checked: impl Execute<'q, Postgres>) -> sqlx::Result<PgArguments> {
    Ok(checked.take_arguments().map_err(sqlx::Error::Encode)?.unwrap_or_default())
}
