//! Ids for providers that show them as numbers.
//!
//! Each is a version 7 UUID made of only a time and a counter, so the number and the UUID can be
//! made from each other, and it sorts by time among all other ids. The number is below 2^53, which
//! JavaScript can hold.

use chrono::{DateTime, Utc};
use uuid::Uuid;

/// The start of 2026, which keeps the numbers in range until 2095.
const EPOCH_MILLISECONDS: u64 = 1_767_225_600_000;
const COUNTER_BITS: u32 = 12;
const COUNTER_MASK: u64 = (1 << COUNTER_BITS) - 1;
const NUMBER_LIMIT: u64 = 1 << 53;
const VERSION: u64 = 0x7000;
const VARIANT: u64 = 1 << 63;

/// Ids differ as long as fewer than 4,096 values of one counter are drawn in a millisecond.
pub fn new(at: DateTime<Utc>, counter: u64) -> Uuid {
    let milliseconds = at.timestamp_millis().cast_unsigned().saturating_sub(EPOCH_MILLISECONDS);
    from_number(milliseconds << COUNTER_BITS | counter & COUNTER_MASK)
}

pub fn parse(text: &str) -> Option<Uuid> {
    text.parse().ok().filter(|number| *number < NUMBER_LIMIT).map(from_number)
}

/// It means nothing for an id that was not made here.
pub fn number(id: Uuid) -> u64 {
    id.as_u64_pair().1 % NUMBER_LIMIT
}

/// The low half repeats the number, since Pix and boleto codes take their serial from there.
fn from_number(number: u64) -> Uuid {
    let milliseconds = EPOCH_MILLISECONDS + (number >> COUNTER_BITS);
    Uuid::from_u64_pair(milliseconds << 16 | VERSION | number & COUNTER_MASK, VARIANT | number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_names_its_id_which_keeps_its_time() {
        let at: DateTime<Utc> = "2027-01-04T12:00:00Z".parse().unwrap();
        let id = new(at, 4097);
        assert_eq!(parse(&number(id).to_string()), Some(id));
        assert_eq!(id.get_timestamp().unwrap().to_unix().0, at.timestamp().cast_unsigned());
        assert!(id < new(at, 4098));
        assert_eq!(["9007199254740992", "-1", "1x", ""].map(parse), [None; 4]);
    }
}
