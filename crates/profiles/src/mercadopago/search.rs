//! What the searches of payments and of orders have in common: dates, offsets and totals.

use chrono::{DateTime, Months, TimeDelta, Utc};
use serde::Deserialize;
use umavez_domain::Resource;
use umavez_gateway::{Failure, Filter, Paging};
use umavez_http::context::RequestContext;
use umavez_http::wire::{integer_field, text_field};
use utoipa::ToSchema;

pub const DEFAULT_LIMIT: u16 = 30;

integer_field!(Offset(u32), min = 0, max = 10_000, { "default": 0 }, in_query = true);

text_field!(
    SearchDate(Moment),
    max = 40,
    { "pattern": r"^(NOW(-[0-9]{1,3}(MINUTE|HOUR|DAY|WEEK|MONTH)S?)?|[0-9]{4}-.+)$", "examples": ["2030-05-30T23:59:59.000-03:00", "NOW-30DAYS"] },
    parse = |text| {
        Moment::parse(text).ok_or_else(|| "must be a date and time with its offset, NOW, or such as NOW-30DAYS".into())
    }
);

#[derive(Clone, Copy)]
pub enum Moment {
    At(DateTime<Utc>),
    Ago(TimeDelta),
    MonthsAgo(u32),
}

/// Oldest first, or newest first.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Asc,
    Desc,
}

pub struct Found {
    pub items: Vec<Resource>,
    pub total: i64,
}

impl Moment {
    fn parse(text: &str) -> Option<Self> {
        if text == "NOW" {
            return Some(Self::Ago(TimeDelta::zero()));
        }
        let Some(ago) = text.strip_prefix("NOW-") else {
            // An offset's plus sign that was not escaped arrives as a space.
            let at = DateTime::parse_from_rfc3339(text)
                .or_else(|_| DateTime::parse_from_rfc3339(&text.replace(' ', "+")));
            return Some(Self::At(at.ok()?.into()));
        };
        let (count, unit) = ago.split_at(ago.find(|letter: char| !letter.is_ascii_digit())?);
        let count = count.parse::<u32>().ok().filter(|count| *count < 1000)?;
        Some(match unit.strip_suffix('S').unwrap_or(unit) {
            "MINUTE" => Self::Ago(TimeDelta::minutes(count.into())),
            "HOUR" => Self::Ago(TimeDelta::hours(count.into())),
            "DAY" => Self::Ago(TimeDelta::days(count.into())),
            "WEEK" => Self::Ago(TimeDelta::weeks(count.into())),
            "MONTH" => Self::MonthsAgo(count),
            _ => return None,
        })
    }

    fn at(self, now: DateTime<Utc>) -> DateTime<Utc> {
        match self {
            Self::At(at) => at,
            Self::Ago(span) => now - span,
            Self::MonthsAgo(count) => now - Months::new(count),
        }
    }
}

/// Both dates are inclusive, to the millisecond that answers show.
pub async fn find(
    context: &mut RequestContext,
    filter: Filter<'_>,
    [begin, end]: [Option<&SearchDate>; 2],
    limit: u16,
) -> Result<Found, Failure> {
    let now = context.active.now();
    let filter = Filter {
        created_from: begin.map(|date| date.0.at(now)),
        created_until: end.map(|date| date.0.at(now) + TimeDelta::milliseconds(1)),
        ..filter
    };
    context.active.expand(super::with_refunds());
    let items = context.active.list(&filter, Paging { cursor: None, limit }).await?.items;
    Ok(Found { items, total: context.active.count(&filter).await? })
}
