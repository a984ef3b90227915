//! The two weighted sums behind the check digits of cards, tax documents and boletos.

/// The Luhn sum of ASCII digits. From the right they take the two `weights` in turn, and each product
/// counts as the sum of its own digits.
pub(super) fn luhn_sum(digits: &str, weights: [u32; 2]) -> u32 {
    let products = products(digits, weights.into_iter().cycle());
    products.map(|product| product / 10 + product % 10).sum()
}

/// The remainder by 11 of a sum whose weights run from 2 to `top_weight` from the right, and then
/// start again. A capital letter is worth its ASCII code minus 48.
pub(super) fn modulo_11(text: &str, top_weight: u32) -> u32 {
    products(text, (2..=top_weight).cycle()).sum::<u32>() % 11
}

fn products(text: &str, weights: impl Iterator<Item = u32>) -> impl Iterator<Item = u32> {
    text.bytes().rev().zip(weights).map(|(byte, weight)| u32::from(byte - b'0') * weight)
}
