//! How the core's ids are spelt: payments and their refunds as numbers, card tokens in hex, and all
//! that belongs to an order as a prefix and a ULID.

use umavez_domain::numeric_id;
use uuid::Uuid;

pub const ORDER: &str = "ORD";
/// An order's one payment needs an id before it is attempted, so it has the order's own ULID.
pub const ORDER_PAYMENT: &str = "PAY";
pub const ORDER_REFUND: &str = "REF";

/// The id of the seller, and of its application. Every account has the same.
pub const COLLECTOR: u64 = 1_000_000_001;

const CROCKFORD: &str = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const ULID_DIGITS: usize = 26;

pub fn parse(text: &str) -> Option<Uuid> {
    let prefixed = [ORDER, ORDER_REFUND].into_iter().find_map(|prefix| parse_ulid(prefix, text));
    prefixed.or_else(|| parse_token(text)).or_else(|| numeric_id::parse(text))
}

pub fn token(id: Uuid) -> String {
    id.simple().to_string()
}

pub fn parse_token(text: &str) -> Option<Uuid> {
    text.parse().ok().filter(|id| token(*id) == text)
}

/// A ULID is 128 bits in base 32, and begins with its time as a version 7 UUID does.
pub fn ulid(prefix: &str, id: Uuid) -> String {
    let digit = |place: usize| CROCKFORD.as_bytes()[(id.as_u128() >> (5 * place)) as usize % 32];
    prefix.chars().chain((0..ULID_DIGITS).rev().map(digit).map(char::from)).collect()
}

pub fn parse_ulid(prefix: &str, text: &str) -> Option<Uuid> {
    let digits = text.strip_prefix(prefix).filter(|digits| digits.len() == ULID_DIGITS)?;
    let add = |sum: u128, digit: char| Some(sum.checked_mul(32)? + CROCKFORD.find(digit)? as u128);
    digits.chars().try_fold(0, add).map(Uuid::from_u128)
}

/// A number for something that the provider numbers and we do not, such as a notification.
pub fn digits(id: Uuid, count: u32) -> u64 {
    let (high, low) = id.as_u64_pair();
    (high ^ low) % 10_u64.pow(count)
}

/// The network's own reference for a payment.
pub fn reference(id: Uuid) -> String {
    format!("{:010}", digits(id, 10))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ulid_reads_back_and_one_that_overflows_is_no_id() {
        let id = Uuid::from_u128(u128::MAX);
        assert_eq!(ulid(ORDER, id), "ORD7ZZZZZZZZZZZZZZZZZZZZZZZZZ");
        assert_eq!(parse(&ulid(ORDER, id)), Some(id));
        assert_eq!(parse("ORD80000000000000000000000000"), None);
        assert_eq!(parse(&ulid(ORDER_PAYMENT, id)), None);
    }
}
