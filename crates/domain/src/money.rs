//! Amounts and fee rates, in whole centavos.

use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use serde::{Deserialize, Serialize};

/// What one operation may move: 0.01 to 99,999,999.99 reais.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Amount(i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("must be from 0.01 to 99999999.99 reais, in whole centavos")]
pub struct InvalidAmount;

impl Amount {
    pub const MAX_CENTS: i64 = 9_999_999_999;

    pub fn from_cents(cents: i64) -> Result<Self, InvalidAmount> {
        (1..=Self::MAX_CENTS).contains(&cents).then_some(Self(cents)).ok_or(InvalidAmount)
    }

    /// Refuses a fraction of a centavo instead of rounding it.
    pub fn from_reais(reais: Decimal) -> Result<Self, InvalidAmount> {
        Self::from_cents(hundredths(reais).ok_or(InvalidAmount)?)
    }

    pub fn cents(self) -> i64 {
        self.0
    }
}

/// `value` times 100, when that is a whole number.
pub fn hundredths(value: Decimal) -> Option<i64> {
    let value = value.normalize();
    (value.scale() <= 2).then(|| value.checked_mul(Decimal::ONE_HUNDRED)?.to_i64())?
}

/// Centavos as reais, always with two decimals.
pub fn reais(cents: i64) -> Decimal {
    Decimal::new(cents, 2)
}

/// A share of an amount, in basis points: 100 is 1%.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rate(u16);

impl Rate {
    pub const WHOLE_BPS: i64 = 10_000;
    pub const DEFAULT_FEE: Self = Self(100);

    pub fn from_bps(bps: i64) -> Option<Self> {
        u16::try_from(bps).ok().filter(|_| bps <= Self::WHOLE_BPS).map(Self)
    }

    pub fn bps(self) -> i64 {
        self.0.into()
    }

    /// Rounded half up.
    pub fn of(self, amount: Amount) -> i64 {
        (amount.cents() * self.bps() + Self::WHOLE_BPS / 2) / Self::WHOLE_BPS
    }
}

/// An amount with its fee: `gross_cents` leaves the sender and `net_cents` reaches the receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Price {
    pub amount: Amount,
    pub fee_cents: i64,
    /// The sender pays the fee on top, so the receiver gets the whole `amount`.
    pub cover_fee: bool,
}

impl Price {
    pub fn new(amount: Amount, rate: Rate, cover_fee: bool) -> Self {
        Self { amount, fee_cents: rate.of(amount), cover_fee }
    }

    pub fn free(amount: Amount) -> Self {
        Self { amount, fee_cents: 0, cover_fee: false }
    }

    pub fn gross_cents(self) -> i64 {
        self.amount.cents() + if self.cover_fee { self.fee_cents } else { 0 }
    }

    pub fn net_cents(self) -> i64 {
        self.gross_cents() - self.fee_cents
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cents(reais: &str) -> Option<i64> {
        Amount::from_reais(reais.parse().unwrap()).ok().map(Amount::cents)
    }

    #[test]
    fn reais_become_exact_centavos_or_are_refused() {
        assert_eq!(
            ["8.20", "19.99", "149.900", "99999999.99"].map(cents),
            [820, 1999, 14990, Amount::MAX_CENTS].map(Some)
        );
        assert_eq!(
            ["1.005", "0", "-1", "100000000", "79228162514264337593543950335"].map(cents),
            [None; 5]
        );
    }

    #[test]
    fn a_fee_rounds_half_up() {
        let fee = |cents| Rate::DEFAULT_FEE.of(Amount::from_cents(cents).unwrap());
        assert_eq!([49, 50, 149, 150, 14990].map(fee), [0, 1, 1, 2, 150]);
    }

    #[test]
    fn a_covered_fee_goes_on_top_and_any_other_comes_out() {
        let price =
            |cover| Price::new(Amount::from_cents(10_000).unwrap(), Rate::DEFAULT_FEE, cover);
        assert_eq!((price(true).gross_cents(), price(true).net_cents()), (10_100, 10_000));
        assert_eq!((price(false).gross_cents(), price(false).net_cents()), (10_000, 9_900));
    }
}
