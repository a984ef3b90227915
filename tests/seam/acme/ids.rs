//! Numeric ids that JavaScript can hold. Each is a version 7 UUID whose only bits in use are its
//! time and a counter, so that the number and the UUID can be made from each other.

use std::sync::Mutex;

use uuid::Uuid;

const COUNTER_BITS: u32 = 12;
const VERSION: u64 = 0x7000;
const VARIANT: u64 = 1 << 63;

/// The counter is this process's own, which is enough for tests that run one gateway.
pub fn new() -> Uuid {
    static LAST: Mutex<u64> = Mutex::new(0);
    let mut last = LAST.lock().unwrap();
    *last = (*last + 1).max((chrono::Utc::now().timestamp_millis() as u64) << COUNTER_BITS);
    from_number(*last)
}

pub fn parse(text: &str) -> Option<Uuid> {
    text.parse().ok().filter(|number| *number < 1 << 53).map(from_number)
}

pub fn number(id: Uuid) -> u64 {
    let (high, _) = id.as_u64_pair();
    ((high >> 16) << COUNTER_BITS) | (high % (1 << COUNTER_BITS))
}

fn from_number(number: u64) -> Uuid {
    let (milliseconds, counter) = (number >> COUNTER_BITS, number % (1 << COUNTER_BITS));
    Uuid::from_u64_pair((milliseconds << 16) | VERSION | counter, VARIANT)
}
