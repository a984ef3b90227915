//! Ids for providers that show them as numbers.
//!
//! Each is a version 7 UUID made of only a time and a counter, so the number and the UUID can be
//! made from each other, and it sorts by time among all other ids. The number is below 2^53, which
//! JavaScript can hold. It is as long as a card number, so its last bit keeps it from being a valid
//! one: a card that is sent in place of an id can then be told from it, and is not stored.

use chrono::{DateTime, Utc};
use uuid::Uuid;

use crate::brazil::CardNumber;

/// The start of 2026, which keeps the numbers in range until 2095.
const EPOCH_MILLISECONDS: u64 = 1_767_225_600_000;
const COUNTER_BITS: u32 = 12;
const COUNTER_MASK: u64 = (1 << COUNTER_BITS) - 1;
const NUMBER_LIMIT: u64 = 1 << 53;
const VERSION: u64 = 0x7000;
const VARIANT: u64 = 1 << 63;

/// Ids differ as long as fewer than 2,048 values of one counter are drawn in a millisecond.
pub fn new(at: DateTime<Utc>, counter: u64) -> Uuid {
    let milliseconds = at.timestamp_millis().cast_unsigned().saturating_sub(EPOCH_MILLISECONDS);
    let even = milliseconds << COUNTER_BITS | counter << 1 & COUNTER_MASK;
    from_number(even + u64::from(is_card(even)))
}

pub fn parse(text: &str) -> Option<Uuid> {
    text.parse().ok().filter(|number| *number < NUMBER_LIMIT && !is_card(*number)).map(from_number)
}

/// It means nothing for an id that was not made here.
pub fn number(id: Uuid) -> u64 {
    id.as_u64_pair().1 % NUMBER_LIMIT
}

/// Whether the id was made here.
pub fn is_numeric(id: Uuid) -> bool {
    from_number(number(id)) == id
}

fn is_card(number: u64) -> bool {
    CardNumber::parse(&number.to_string()).is_ok()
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
        assert!(is_numeric(id) && !is_numeric(Uuid::from_u128(id.as_u128() ^ 1)));
        assert!(id < new(at, 4098));
        assert_eq!(["9007199254740992", "-1", "1x", ""].map(parse), [None; 4]);
    }

    #[test]
    fn no_id_is_a_card_number_and_no_card_number_is_an_id() {
        let at = "2027-01-04T12:00:00Z".parse().unwrap();
        let ids = Vec::from_iter((0..2048).map(|counter| new(at, counter)));
        assert!(ids.is_sorted_by(|earlier, later| earlier < later));
        assert!(ids.iter().all(|id| parse(&number(*id).to_string()) == Some(*id)));
        assert_eq!(parse("375365153556885"), None);
    }
}
