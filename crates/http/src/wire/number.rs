//! Numbers, read exactly: none is computed with as a float, and none is rounded.

use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use serde_json::Value;

/// `100.0` and `1e2` are the integer 100, as they are in JSON Schema.
pub fn whole_number(json: &Value) -> Option<i64> {
    decimal(json).filter(Decimal::is_integer)?.to_i64()
}

/// An integer in a query string, where every value is text.
pub fn unquoted(json: &Value) -> Value {
    json.as_str().map_or_else(|| json.clone(), |text| text.parse::<i64>().ok().into())
}

/// PHP may print the double nearest to 59.90 as 59.899999999999999, and Java's `BigDecimal` prints all
/// 48 of its decimals. Each is a spelling of 59.90, because a reader of doubles cannot tell them
/// apart. A neighbouring double is another number, and gives `None`.
///
/// The float only picks the decimal that was meant. That decimal is exact, and is what is kept.
pub fn two_decimals(json: &Value) -> Option<Decimal> {
    let sent: f64 = json.as_number()?.as_str().parse().ok()?;
    let meant = format!("{sent:.2}");
    Decimal::from_str_exact(&meant).ok().filter(|_| meant.parse() == Ok(sent))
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
