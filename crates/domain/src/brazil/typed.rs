//! Text as people type and paste it.

/// Drops outer blanks.
pub(super) fn trim(raw: &str) -> &str {
    raw.trim_matches(is_blank)
}

/// Drops every blank and hyphen, and the given punctuation. Anything else stays, to be refused.
pub(super) fn compact(raw: &str, punctuation: &[char]) -> String {
    raw.chars().filter(|c| !is_blank(*c) && !is_hyphen(*c) && !punctuation.contains(c)).collect()
}

/// Spaces of any kind, and the invisible marks that come along with text copied from a page or a contact.
pub(super) fn is_blank(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// The hyphen, and the dashes that editors and phones put in its place.
pub(super) fn is_hyphen(c: char) -> bool {
    matches!(c, '-' | '\u{2010}'..='\u{2015}' | '\u{2212}')
}

/// Whether `text` is one or more ASCII digits.
pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
