//! How much some digits look like a card that a buyer could hold.
//!
//! One long number in ten has a card's check digit. Far fewer also have the prefix and length that an
//! issuer uses, and are grouped as people write a card. No timestamp or CNPJ has.

/// `groups` holds the lengths of the runs in which `digits` was written.
pub(super) fn is_plausible(digits: &str, groups: &[usize]) -> bool {
    let [others @ .., last] = groups else { return false };
    let is_even = || others.iter().all(|length| *length == groups[0]) && *last <= groups[0];
    is_issued(digits, groups) && (is_even() || is_printed(groups))
}

/// Whether these are the groups that a card has on its face.
pub(super) fn is_printed(groups: &[usize]) -> bool {
    matches!(groups, [4, 4, 4, 3 | 4] | [4, 4, 4, 4, 3] | [4, 6, 4 | 5])
}

fn is_issued(digits: &str, groups: &[usize]) -> bool {
    let prefix = || digits[..4].parse::<u16>().unwrap_or_default();
    match digits.len() {
        // A Diners card is as long as a CNPJ, so only its grouping tells them apart.
        14 => matches!(prefix(), 3000..=3059 | 3600..=3699 | 3800..=3999) && is_printed(groups),
        15 => matches!(prefix(), 3400..=3499 | 3700..=3799),
        16 => matches!(prefix(), 2221..=2720 | 3000..=6999),
        19 => matches!(prefix(), 3841 | 4000..=6999),
        _ => false,
    }
}
