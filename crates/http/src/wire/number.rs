//! Numbers, read exactly: never through a float, and never rounded.

use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use serde_json::Value;

/// A double needs at most this many significant digits to be told from its neighbours.
const DOUBLE_DIGITS: u32 = 17;

/// `100.0` and `1e2` are the integer 100, as they are in JSON Schema.
pub fn whole_number(json: &Value) -> Option<i64> {
    decimal(json).filter(Decimal::is_integer)?.to_i64()
}

/// An integer in a query string, where every value is text.
pub fn unquoted(json: &Value) -> Value {
    json.as_str().map_or_else(|| json.clone(), |text| text.parse::<i64>().ok().into())
}

/// PHP and C may print the double nearest to 59.90 as 59.899999999999999. That is a spelling of
/// 59.90, because a reader of doubles cannot tell the two apart. A neighbouring double is another
/// number, and is left as it is to be refused.
pub fn two_decimals(json: &Value) -> Option<Decimal> {
    let sent = decimal(json)?.normalize();
    let (nearest, as_double) =
        (sent.round_dp(2), |number: Decimal| number.to_string().parse::<f64>());
    let is_spelling =
        sent.mantissa().abs() < 10_i128.pow(DOUBLE_DIGITS) && as_double(sent) == as_double(nearest);
    Some(if is_spelling { nearest } else { sent })
}

/// Adds the likely cause: quotes, or a miss of `decimals` places by a millionth or less.
pub fn number_refusal(json: &Value, decimals: u32, problem: &str) -> String {
    if json.as_str().is_some_and(|text| Decimal::from_str_exact(text).is_ok()) {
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
