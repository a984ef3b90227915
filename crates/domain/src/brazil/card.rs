//! Card numbers, and the brands that their prefixes show.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

use super::check_digits::luhn_sum;
use super::typed;

pub(super) const LENGTHS: RangeInclusive<usize> = 13..=19;

/// A full card number. It cannot be serialized and `Debug` hides it, so it is not stored or logged by accident.
#[derive(Clone, PartialEq, Eq)]
pub struct CardNumber(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("must be a card number of 13 to 19 digits with a valid check digit")]
pub struct InvalidCardNumber;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, EnumString, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Brand {
    Visa,
    Mastercard,
    Amex,
    Elo,
    Hipercard,
    /// Valid all the same: ranges are assigned faster than tables are updated.
    Unknown,
}

impl CardNumber {
    pub fn parse(raw: &str) -> Result<Self, InvalidCardNumber> {
        let digits = typed::compact(raw, &['.']);
        if is_card_number(&digits) { Ok(Self(digits)) } else { Err(InvalidCardNumber) }
    }

    pub fn digits(&self) -> &str {
        &self.0
    }

    pub fn last4(&self) -> &str {
        &self.0[self.0.len() - 4..]
    }

    pub fn brand(&self) -> Brand {
        match self.0.bytes().take(6).fold(0u32, |prefix, byte| prefix * 10 + u32::from(byte - b'0'))
        {
            // Elo comes first, because some of its prefixes lie inside Visa's.
            401178 | 401179 | 431274 | 438935 | 451416 | 457393 | 457631 | 457632 => Brand::Elo,
            504175 | 506699..=506778 | 509000..=509999 | 627780 | 636297 | 636368 => Brand::Elo,
            650031..=650033 | 650035..=650051 | 650405..=650439 | 650485..=650538 => Brand::Elo,
            650541..=650598 | 650700..=650718 | 650720..=650727 | 650901..=650978 => Brand::Elo,
            651652..=651679 | 655000..=655019 | 655021..=655058 => Brand::Elo,
            606282 => Brand::Hipercard,
            400000..=499999 => Brand::Visa,
            510000..=559999 | 222100..=272099 => Brand::Mastercard,
            340000..=349999 | 370000..=379999 => Brand::Amex,
            _ => Brand::Unknown,
        }
    }
}

impl fmt::Debug for CardNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("CardNumber(..)")
    }
}

impl Brand {
    /// Four digits for Amex, three for the other known brands, either for an unknown one.
    pub fn accepts_security_code(self, code: &str) -> bool {
        let lengths = match self {
            Self::Amex => 4..=4,
            Self::Unknown => 3..=4,
            Self::Visa | Self::Mastercard | Self::Elo | Self::Hipercard => 3..=3,
        };
        let code = typed::trim(code);
        typed::is_digits(code) && lengths.contains(&code.len())
    }
}

/// Whether `digits` has a card's length and passes the Luhn check.
pub(super) fn is_card_number(digits: &str) -> bool {
    LENGTHS.contains(&digits.len())
        && typed::is_digits(digits)
        && luhn_sum(digits, [1, 2]).is_multiple_of(10)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_prefix_gives_the_brand() {
        for (raw, brand) in [
            ("4242 4242 4242 4242", Brand::Visa),
            ("4011-7800-0000-0006", Brand::Elo),
            ("5555555555554444", Brand::Mastercard),
            ("2223003122003222", Brand::Mastercard),
            ("3782\u{a0}822463\u{a0}10005", Brand::Amex),
            ("6062828888666688", Brand::Hipercard),
            ("5031433215406351", Brand::Unknown),
        ] {
            assert_eq!(CardNumber::parse(raw).unwrap().brand(), brand, "{raw}");
        }
    }

    #[test]
    fn what_is_not_a_card_number_is_refused() {
        for raw in
            ["", "4242424242424241", "424242424242", "42424242424242424242", "4242*4242*4242*4242"]
        {
            assert_eq!(CardNumber::parse(raw), Err(InvalidCardNumber), "{raw}");
        }
    }

    #[test]
    fn debug_shows_no_digit() {
        let number = CardNumber::parse("5555 5555 5555 4444").unwrap();
        assert_eq!((number.digits(), number.last4()), ("5555555555554444", "4444"));
        assert!(!format!("{number:?}").contains(char::is_numeric));
    }

    #[test]
    fn the_security_code_has_its_brands_length() {
        for (brand, expected) in [
            (Brand::Visa, [true, false, false]),
            (Brand::Amex, [false, true, false]),
            (Brand::Unknown, [true, true, false]),
        ] {
            assert_eq!(
                ["012", "1234", "12a"].map(|code| brand.accepts_security_code(code)),
                expected
            );
        }
    }

    proptest! {
        #![proptest_config(crate::brazil::seeded())]

        #[test]
        fn exactly_one_check_digit_fits(body in "[0-9]{12,18}") {
            let fitting = (0..10).filter(|digit| CardNumber::parse(&format!("{body}{digit}")).is_ok());
            prop_assert_eq!(fitting.count(), 1);
        }
    }
}
