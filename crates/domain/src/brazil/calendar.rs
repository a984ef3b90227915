//! Days as Brazilian banks count them.

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveTime, Utc, Weekday};

/// São Paulo has had no summer time since 2019.
const SAO_PAULO: FixedOffset = FixedOffset::west_opt(3 * 3600).unwrap();

/// The national holidays, as month and day.
const FIXED_HOLIDAYS: [(u32, u32); 9] =
    [(1, 1), (4, 21), (5, 1), (9, 7), (10, 12), (11, 2), (11, 15), (11, 20), (12, 25)];
/// Carnival's Monday and Tuesday, Good Friday and Corpus Christi, in days from Easter.
const MOVABLE_HOLIDAYS: [i64; 4] = [-48, -47, -2, 60];

pub fn sao_paulo_time(at: DateTime<Utc>) -> DateTime<FixedOffset> {
    at.with_timezone(&SAO_PAULO)
}

pub fn sao_paulo_date(at: DateTime<Utc>) -> NaiveDate {
    sao_paulo_time(at).date_naive()
}

/// The midnight in São Paulo that ends this day or, if banks are closed on it, the next business day.
pub(super) fn end_of_business_day(date: NaiveDate) -> DateTime<Utc> {
    let mut days = date.iter_days().skip_while(|day| !is_business_day(*day));
    let day_after = days.nth(1).unwrap_or(date);
    (day_after.and_time(NaiveTime::MIN) - SAO_PAULO).and_utc()
}

fn is_business_day(date: NaiveDate) -> bool {
    let easter = computus::gregorian(date.year()).ok();
    let easter = easter.and_then(|day| NaiveDate::from_ymd_opt(day.year, day.month, day.day));
    !matches!(date.weekday(), Weekday::Sat | Weekday::Sun)
        && !FIXED_HOLIDAYS.contains(&(date.month(), date.day()))
        && easter.is_none_or(|easter| !MOVABLE_HOLIDAYS.contains(&(date - easter).num_days()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_day_turns_at_three_utc() {
        for (at, date) in
            [("2027-01-01T02:59:59Z", "2026-12-31"), ("2027-01-01T03:00:00Z", "2027-01-01")]
        {
            assert_eq!(sao_paulo_date(at.parse().unwrap()).to_string(), date);
        }
    }

    #[test]
    fn a_day_on_which_banks_are_closed_ends_with_the_next_business_day() {
        for (date, ends, why) in [
            ("2027-01-05", "2027-01-06", "a Tuesday"),
            ("2027-01-08", "2027-01-09", "a Friday"),
            ("2027-01-09", "2027-01-12", "a Saturday"),
            ("2027-01-01", "2027-01-05", "New Year, before a weekend"),
            ("2027-02-06", "2027-02-11", "the Saturday of Carnival"),
            ("2027-03-26", "2027-03-30", "Good Friday"),
            ("2027-05-27", "2027-05-29", "Corpus Christi"),
            ("2028-11-20", "2028-11-22", "Black Awareness Day"),
        ] {
            let expected: DateTime<Utc> = format!("{ends}T03:00:00Z").parse().unwrap();
            assert_eq!(end_of_business_day(date.parse().unwrap()), expected, "{why}");
        }
    }
}
