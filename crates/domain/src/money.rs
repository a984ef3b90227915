//! Amounts, currencies and fee rates. Money is always a whole number of cents.

use std::fmt;
use std::str::FromStr;

use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use serde::{Deserialize, Serialize};

use crate::Refusal;

/// The ISO 4217 code of a currency that has two decimals.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Currency([u8; 3]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("must be a currency code of three letters")]
pub struct InvalidCurrency;

impl Currency {
    pub const BRL: Self = Self(*b"BRL");

    /// In capitals.
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).expect("a code is made of ASCII letters")
    }
}

impl FromStr for Currency {
    type Err = InvalidCurrency;

    fn from_str(code: &str) -> Result<Self, InvalidCurrency> {
        let letters = <[u8; 3]>::try_from(code.as_bytes()).ok();
        let letters = letters.filter(|letters| letters.iter().all(u8::is_ascii_alphabetic));
        Ok(Self(letters.ok_or(InvalidCurrency)?.map(|letter| letter.to_ascii_uppercase())))
    }
}

impl TryFrom<String> for Currency {
    type Error = InvalidCurrency;

    fn try_from(code: String) -> Result<Self, InvalidCurrency> {
        code.parse()
    }
}

impl From<Currency> for String {
    fn from(currency: Currency) -> Self {
        currency.as_str().into()
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

impl fmt::Debug for Currency {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

/// From nothing, as in a free trial, to 99,999,999.99 of a currency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Amount {
    cents: i64,
    currency: Currency,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("must be from 0.01 to 99999999.99 reais, in whole centavos")]
pub struct InvalidAmount;

impl Amount {
    pub const MAX_CENTS: i64 = 9_999_999_999;

    pub fn new(cents: i64, currency: Currency) -> Result<Self, InvalidAmount> {
        let fits = (0..=Self::MAX_CENTS).contains(&cents);
        fits.then_some(Self { cents, currency }).ok_or(InvalidAmount)
    }

    /// An amount that a payment or a payout can move, which is never zero.
    pub fn positive(cents: i64, currency: Currency) -> Result<Self, InvalidAmount> {
        if cents == 0 { Err(InvalidAmount) } else { Self::new(cents, currency) }
    }

    /// A positive amount in centavos of a real.
    pub fn from_cents(cents: i64) -> Result<Self, InvalidAmount> {
        Self::positive(cents, Currency::BRL)
    }

    /// Refuses a fraction of a centavo instead of rounding it.
    pub fn from_reais(reais: Decimal) -> Result<Self, InvalidAmount> {
        Self::from_cents(hundredths(reais).ok_or(InvalidAmount)?)
    }

    pub fn cents(self) -> i64 {
        self.cents
    }

    pub fn currency(self) -> Currency {
        self.currency
    }

    pub fn at_least(self, least_cents: i64) -> Result<Self, Refusal> {
        (self.cents() >= least_cents).then_some(self).ok_or(Refusal::AmountTooSmall { least_cents })
    }

    /// Pix and boletos move only reais.
    pub(crate) fn in_reais(self) -> Result<Self, Refusal> {
        let expected = Currency::BRL;
        (self.currency == expected).then_some(self).ok_or(Refusal::WrongCurrency { expected })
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
