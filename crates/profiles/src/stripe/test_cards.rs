//! Stripe's test cards, which `test_cards.txt` lists.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use umavez_domain::TestOutcome;
use umavez_domain::brazil::DeclineReason;

#[derive(Clone, Copy)]
pub struct TestCard {
    pub number: &'static str,
    pub country: &'static str,
    pub funding: &'static str,
    pub behaviour: Behaviour,
    names: &'static str,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Behaviour {
    #[default]
    Pays,
    Declines(DeclineReason),
    /// It can be attached to a customer, and is then declined.
    Attaches(DeclineReason),
    Challenges,
    ChallengesOnSession,
    /// It is declined after its challenge.
    ChallengesAnd(DeclineReason),
    ElevatedRisk,
    CvcFails,
    PostalCodeFails,
    Line1Fails,
    AddressFails,
    AddressUnavailable,
    /// What it does at Stripe is not implemented.
    Refused,
}

static CARDS: LazyLock<Vec<TestCard>> = LazyLock::new(|| {
    let lines = include_str!("test_cards.txt").lines();
    let rows = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    rows.map(|row| TestCard::read(row).expect("a well-formed test card")).collect()
});

impl TestCard {
    /// `name` is what follows `pm_card_` or `tok_`.
    pub fn named(name: &str) -> Option<Self> {
        CARDS
            .iter()
            .find(|card| card.names.split(' ').any(|each| each == name && !name.is_empty()))
            .copied()
    }

    pub fn numbered(digits: &str) -> Option<Self> {
        CARDS.iter().find(|card| card.number == digits).copied()
    }

    fn read(mut row: &'static str) -> Option<Self> {
        let [number, country, funding, behaviour] = [(); 4].map(|()| {
            let (column, rest) = row.split_once(' ').unwrap_or((row, ""));
            row = rest.trim_start();
            column
        });
        let behaviour = match behaviour.split_once(':') {
            Some((name, reason)) => serde_json::json!({ name: reason }),
            None => behaviour.into(),
        };
        let behaviour = Behaviour::deserialize(behaviour).ok()?;
        Some(Self { number, country, funding, behaviour, names: row })
    }
}

impl Behaviour {
    pub fn outcome(self) -> TestOutcome {
        match self {
            Self::Declines(reason) => TestOutcome::Decline(reason),
            Self::Attaches(reason) => TestOutcome::DeclineWhenCharged(reason),
            Self::Challenges => TestOutcome::Challenge,
            Self::ChallengesOnSession => TestOutcome::ChallengeIfAllowed,
            Self::ChallengesAnd(reason) => TestOutcome::DeclineAfterChallenge(reason),
            _ => TestOutcome::Approve,
        }
    }
}

/// Stripe's name for the brand. It knows others than the core, which follows Brazil's.
pub fn brand(digits: &str) -> &'static str {
    match digits[..3].parse().unwrap_or(0) {
        400..=499 => "visa",
        222..=272 | 510..=559 => "mastercard",
        340..=349 | 370..=379 => "amex",
        601 | 644..=659 => "discover",
        300..=305 | 360..=369 | 380..=399 => "diners",
        352..=358 => "jcb",
        620..=629 => "unionpay",
        _ => "unknown",
    }
}

#[cfg(test)]
mod tests {
    use umavez_domain::brazil::CardNumber;

    use super::*;

    #[test]
    fn every_card_has_a_valid_number_and_names_of_its_own() {
        for card in CARDS.iter() {
            assert!(CardNumber::parse(card.number).is_ok(), "{}", card.number);
            assert_ne!(brand(card.number), "unknown", "{}", card.number);
            assert_eq!(TestCard::numbered(card.number).unwrap().names, card.names);
            for name in card.names.split_whitespace() {
                assert_eq!(TestCard::named(name).unwrap().number, card.number);
            }
        }
    }
}
