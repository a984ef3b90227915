//! Numbers, read exactly: never through a float, and never rounded.

use std::ops::RangeInclusive;

use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use serde_json::Value;
use umavez_domain::{Amount, Rate, hundredths};

use super::field;
use crate::input::{ROLE, Role};

/// A double needs at most this many significant digits to be told from its neighbours.
const DOUBLE_DIGITS: u32 = 17;

field!(
    Centavos(Amount),
    { "type": "integer", "format": "int64", "minimum": 1, "maximum": Amount::MAX_CENTS, "description": "In centavos.", ROLE: Role::Amount },
    |json| {
        let cents = integer(json, 1..=Amount::MAX_CENTS).map_err(|problem| refusal(json, 0, &format!("{problem}, in centavos")))?;
        Amount::from_cents(cents).map_err(|error| error.to_string())
    }
);

field!(
    Reais(Amount),
    { "type": "number", "minimum": 0.01, "maximum": 99_999_999.99, "description": "In reais, with at most two decimals. The same double written with 17 digits, such as 59.899999999999999, is accepted too." },
    |json| {
        let amount = two_decimals(json).and_then(|reais| Amount::from_reais(reais).ok());
        amount.ok_or_else(|| refusal(json, 2, "must be a number of reais from 0.01 to 99999999.99, with at most two decimals"))
    }
);

field!(
    Percentage(Rate),
    { "type": "number", "minimum": 0.01, "maximum": 100, "description": "With at most two decimals." },
    |json| {
        let rate = two_decimals(json).and_then(hundredths).filter(|bps| *bps > 0).and_then(Rate::from_bps);
        rate.ok_or_else(|| refusal(json, 2, "must be a number from 0.01 to 100, with at most two decimals"))
    }
);

/// `100.0` and `1e2` are the integer 100, as they are in JSON Schema.
pub fn integer<T: TryFrom<i64>>(json: &Value, range: RangeInclusive<i64>) -> Result<T, String> {
    let whole = decimal(json).filter(Decimal::is_integer).and_then(|number| number.to_i64());
    let fitting =
        whole.filter(|number| range.contains(number)).and_then(|number| number.try_into().ok());
    fitting.ok_or_else(|| format!("must be an integer from {} to {}", range.start(), range.end()))
}

/// In a query string, where every value is text.
pub fn query_integer<T: TryFrom<i64>>(
    json: &Value,
    range: RangeInclusive<i64>,
) -> Result<T, String> {
    integer(&json.as_str().and_then(|text| text.parse::<i64>().ok()).into(), range)
}

/// PHP and C may print the double nearest to 59.90 as 59.899999999999999. That is a spelling of
/// 59.90, because a reader of doubles cannot tell the two apart. A neighbouring double is another
/// number, and is left as it is to be refused.
fn two_decimals(json: &Value) -> Option<Decimal> {
    let sent = decimal(json)?.normalize();
    let (nearest, as_double) =
        (sent.round_dp(2), |number: Decimal| number.to_string().parse::<f64>());
    let is_spelling =
        sent.mantissa().abs() < 10_i128.pow(DOUBLE_DIGITS) && as_double(sent) == as_double(nearest);
    Some(if is_spelling { nearest } else { sent })
}

/// Adds the likely cause: quotes, or a miss of `decimals` places by a millionth or less.
fn refusal(json: &Value, decimals: u32, problem: &str) -> String {
    if json.is_string() {
        return format!("{problem}; send it as a number, with no quotes");
    }
    let error = decimal(json).map(|sent| (sent - sent.round_dp(decimals)).abs());
    if error.is_some_and(|error| !error.is_zero() && error <= Decimal::new(1, 6)) {
        return format!(
            "{problem}; this one looks like the result of float arithmetic, so round it before sending"
        );
    }
    problem.into()
}

/// `Decimal`'s own parser for exponents rounds a long mantissa, so that part is checked first.
fn decimal(json: &Value) -> Option<Decimal> {
    let text = json.as_number()?.as_str();
    match text.split_once(['e', 'E']) {
        Some((mantissa, _)) => {
            Decimal::from_str_exact(mantissa).and_then(|_| Decimal::from_scientific(text)).ok()
        }
        None => Decimal::from_str_exact(text).ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reais(json: &str) -> Option<i64> {
        crate::input::read::<Reais>(&serde_json::from_str(json).unwrap())
            .ok()
            .map(|read| read.value.0.cents())
    }

    #[test]
    fn every_spelling_of_an_amount_is_read_exactly() {
        assert_eq!(["149.9", "149.90", "1.499e2", "14990E-2"].map(reais), [Some(14990); 4]);
        assert_eq!(["8.20", "19.99", "7"].map(reais), [820, 1999, 700].map(Some));
    }

    #[test]
    fn nothing_is_rounded_into_an_amount() {
        let long = "1.0000000000000000000000000000000000001";
        for json in [
            "1.005",
            "\"1.00\"",
            "1e999999",
            "1e-999999",
            "1e99999999999999999999",
            long,
            &format!("{long}e0"),
        ] {
            assert_eq!(reais(json), None, "{json}");
        }
    }
}
