//! What a user declares about their orders, and about how grave each rule is to them.

use std::fmt;
use std::str::FromStr;

use strum::{Display, EnumString, VariantNames};

use crate::{Finding, Kind, Role, Rule, Severity};

#[derive(Clone, Debug, Default)]
pub struct Criteria {
    /// The operations that each order makes. A kind that is not listed is not limited.
    pub expected: Vec<Expectation>,
    pub deny: Vec<Denial>,
    pub allow: Vec<Rule>,
}

impl Criteria {
    /// Gives each finding the severity that was asked for, and puts the errors first.
    pub fn grade(&self, findings: &mut [Finding]) {
        for finding in &mut *findings {
            if self.deny.contains(&Denial::Rule(finding.rule)) {
                finding.severity = Severity::Error;
            } else if self.allow.contains(&finding.rule) {
                finding.severity = Severity::Warning;
            } else if self.deny.contains(&Denial::Warnings) {
                finding.severity = Severity::Error;
            }
        }
        findings.sort_by_key(|finding| (!finding.is_error(), finding.rule));
    }
}

/// Which way an operation moves money.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Movement {
    Payment,
    Refund,
    Payout,
}

impl Movement {
    pub fn of(kind: Kind) -> Self {
        match kind.role() {
            Some(Role::Refund) => Self::Refund,
            Some(Role::Payout) => Self::Payout,
            Some(Role::Holder | Role::Attempt | Role::Payment) => Self::Payment,
            None => unreachable!("a {} is no operation, so no evidence holds one", kind.noun()),
        }
    }
}

/// One operation that an order must make, written as `payment=5990`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expectation {
    pub movement: Movement,
    pub amount_cents: i64,
}

impl FromStr for Expectation {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed = text.split_once('=').and_then(|(movement, cents)| {
            let amount_cents = cents.trim().parse().ok().filter(|cents| *cents > 0)?;
            Some(Self { movement: movement.trim().parse().ok()?, amount_cents })
        });
        parsed.ok_or("must be payment, refund or payout with whole centavos, such as payment=5990")
    }
}

impl fmt::Display for Expectation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}={}", self.movement, self.amount_cents)
    }
}

/// The amounts that are expected of one movement.
pub fn amounts_of(expected: &[Expectation], movement: Movement) -> Vec<i64> {
    expected.iter().filter(|each| each.movement == movement).map(|each| each.amount_cents).collect()
}

/// Whether each amount can be paired with an allowed one of its own.
pub fn fit(amounts: impl IntoIterator<Item = i64>, allowed: &[i64]) -> bool {
    let mut left = allowed.to_vec();
    amounts.into_iter().all(|amount| {
        left.iter().position(|each| *each == amount).map(|found| left.swap_remove(found)).is_some()
    })
}

/// What `--deny` makes an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Denial {
    Warnings,
    Rule(Rule),
}

impl FromStr for Denial {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim() {
            "warnings" => Ok(Self::Warnings),
            name => Rule::named(name).map(Self::Rule).map_err(|choices| choices + ", or warnings"),
        }
    }
}

impl fmt::Display for Denial {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Warnings => formatter.write_str("warnings"),
            Self::Rule(rule) => rule.fmt(formatter),
        }
    }
}

impl Rule {
    /// The error lists the choices.
    pub fn named(name: &str) -> Result<Self, String> {
        name.trim().parse().map_err(|_| format!("must be one of {}", Self::VARIANTS.join(", ")))
    }
}
