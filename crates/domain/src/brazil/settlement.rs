//! What follows from a Pix being settled: its id in the network, and the time left to refund it.

use chrono::{DateTime, Datelike, TimeDelta, Timelike, Utc};
use uuid::Uuid;

/// Stands where the paying institution's ISPB code would.
const PLACEHOLDER_ISPB: &str = "99999999";
const ALPHABET: &[u8; 62] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const REFUND_WINDOW: TimeDelta = TimeDelta::days(90);

/// `E`, the institution, the minute in UTC, and 11 letters or digits: 32 characters.
pub fn end_to_end_id(at: DateTime<Utc>, id: Uuid) -> String {
    // The high half of a version 7 UUID is mostly time. The low half is random, and fits in 11 places.
    let random = u128::from(id.as_u64_pair().1);
    let serial: String = (0..11)
        .rev()
        .map(|place| char::from(ALPHABET[(random / 62u128.pow(place) % 62) as usize]))
        .collect();
    let minute = format!(
        "{:04}{:02}{:02}{:02}{:02}",
        at.year(),
        at.month(),
        at.day(),
        at.hour(),
        at.minute()
    );
    format!("E{PLACEHOLDER_ISPB}{minute}{serial}")
}

/// Whether a Pix can still be refunded: through exactly 90 days after it settled.
pub(crate) fn refund_window_open(settled_at: DateTime<Utc>, now: DateTime<Utc>) -> bool {
    now - settled_at <= REFUND_WINDOW
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_end_to_end_id_holds_the_minute_and_the_low_half_of_the_id() {
        let at = "2027-01-02T03:04:59Z".parse().unwrap();
        assert_eq!(
            end_to_end_id(at, Uuid::from_u64_pair(7, 62 + 61)),
            "E999999992027010203040000000001z"
        );
        assert_eq!(end_to_end_id(at, Uuid::max()), "E99999999202701020304LygHa16AHYF");
    }

    #[test]
    fn the_refund_window_closes_after_exactly_90_days() {
        let settled_at = "2026-10-02T12:00:00Z".parse().unwrap();
        assert!(refund_window_open(settled_at, "2026-12-31T12:00:00Z".parse().unwrap()));
        assert!(!refund_window_open(settled_at, "2026-12-31T12:00:00.000001Z".parse().unwrap()));
    }
}
