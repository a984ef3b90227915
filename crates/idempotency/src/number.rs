//! One spelling for each number, worked out on its text. Nothing is rounded or expanded, so the
//! cost follows the length of the text and `1e999999` is as cheap as `1`.

use serde_json::Number;

/// `0`, or `[-]DIGITSeEXPONENT` with no zero at either end of the digits.
pub(crate) fn canonical(number: &Number) -> String {
    let text = number.to_string();
    let (sign, unsigned) = split_sign(&text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));

    let digits = format!("{whole}{fraction}");
    let digits = digits.trim_start_matches('0');
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return "0".to_owned();
    }
    let shift = (digits.len() - significant.len()) as i128 - fraction.len() as i128;
    format!("{sign}{significant}e{}", add(exponent, shift))
}

/// Adds `shift` to a decimal integer of any length.
fn add(integer: &str, shift: i128) -> String {
    if let Ok(small) = integer.parse::<i64>() {
        return (i128::from(small) + shift).to_string();
    }
    // The integer is further from zero than any text is long, so the shift cannot change its sign.
    let (sign, magnitude) = split_sign(integer);
    let mut carry = if sign.is_empty() { shift } else { -shift };
    let mut digits = format!("0{magnitude}").into_bytes();
    for digit in digits.iter_mut().rev() {
        let sum = i128::from(*digit - b'0') + carry;
        *digit = b'0' + sum.rem_euclid(10) as u8;
        carry = sum.div_euclid(10);
    }
    format!("{sign}{}", String::from_utf8_lossy(&digits).trim_start_matches('0'))
}

fn split_sign(text: &str) -> (&str, &str) {
    match text.strip_prefix('-') {
        Some(rest) => ("-", rest),
        None => ("", text.trim_start_matches('+')),
    }
}
