//! Cards: the secret that passes through, and what is kept of it.

use chrono::{DateTime, Datelike, Utc};

use crate::brazil::{Brand, CardNumber, DeclineReason, sao_paulo_date};

/// A card on its way to the processor. It can be neither serialized nor printed, so it cannot
/// reach the database or a log.
#[derive(Clone)]
pub struct Card {
    pub number: CardNumber,
    pub security_code: String,
    pub expiry: Expiry,
    /// Set by a profile whose provider has test cards of its own, in place of the simulator's.
    pub test_outcome: Option<TestOutcome>,
}

/// What the simulated issuer does with a card.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestOutcome {
    Approve,
    Decline(DeclineReason),
    /// It passes the check that a card gets when it is saved.
    DeclineWhenCharged(DeclineReason),
    Challenge,
    /// It is approved without one when the payer is not there.
    ChallengeIfAllowed,
    DeclineAfterChallenge(DeclineReason),
    /// It has no answer for a while, and then approves.
    Undecided,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Expiry {
    pub year: i32,
    pub month: u32,
}

impl Expiry {
    /// Takes the year as cards print it, with two digits, or in full.
    pub fn new(month: u32, year: i32) -> Self {
        Self { year: if year < 100 { 2000 + year } else { year }, month }
    }

    /// A card is good through the last day of its month.
    pub fn has_passed(self, now: DateTime<Utc>) -> bool {
        let today = sao_paulo_date(now);
        self < Self { year: today.year(), month: today.month() }
    }
}

/// A card that the processor keeps for us.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VaultedCard {
    pub processor_reference: String,
    pub brand: Brand,
    pub last4: String,
    pub expiry: Expiry,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_is_good_until_its_month_ends_in_sao_paulo() {
        let expiry = Expiry::new(12, 30);
        assert!(!expiry.has_passed("2031-01-01T02:59:59Z".parse().unwrap()));
        assert!(expiry.has_passed("2031-01-01T03:00:00Z".parse().unwrap()));
    }
}
