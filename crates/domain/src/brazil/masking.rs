//! Finds card numbers in free text: a known one by exact match, and unknown ones by their form.

use std::borrow::Cow;
use std::ops::Range;

use uuid::Uuid;

use super::card::{LENGTHS, is_card_number};
use super::typed;

/// Replaces each place where `text` spells `digits`, with any spaces or punctuation between them.
/// `stand_in` is given the text that it replaces. The result is `None` if there is no such place.
pub fn replace_number(
    text: &str,
    digits: &str,
    stand_in: impl Fn(&str) -> String,
) -> Option<String> {
    if text.bytes().filter(u8::is_ascii_digit).count() < digits.len() {
        return None;
    }
    // The text's digits, with a mark for each letter, since a letter ends a number.
    let (mut bare, mut offsets) = (String::new(), Vec::new());
    let mut characters = text.char_indices();
    while let Some((offset, character)) = characters.next() {
        if text[offset..].starts_with("%20") {
            characters.nth(1);
        } else if character.is_alphanumeric() {
            bare.push(if character.is_ascii_digit() { character } else { 'x' });
            offsets.push(offset);
        }
    }
    let (mut replaced, mut copied_to) = (String::new(), 0);
    for (first, _) in bare.match_indices(digits) {
        let written = offsets[first]..offsets[first + digits.len() - 1] + 1;
        replaced += &text[copied_to..written.start];
        copied_to = written.end;
        replaced += &stand_in(&text[written]);
    }
    (copied_to > 0).then(|| replaced + &text[copied_to..])
}

/// Replaces with `[card]` each run of 13 to 19 digits that passes the Luhn check.
///
/// One in ten long numbers passes, so this is only for text that cannot be a merchant's own
/// identifier, such as a path that names no route.
pub fn mask_card_numbers(text: &str) -> Cow<'_, str> {
    let (mut masked, mut copied_to) = (String::new(), 0);
    for card in likely_cards(text) {
        // Candidates can overlap, and any of them may be the real card: one mask covers them all.
        if let Some(before) = text.get(copied_to..card.start) {
            masked.push_str(before);
            masked.push_str("[card]");
        }
        copied_to = copied_to.max(card.end);
    }
    if masked.is_empty() { Cow::Borrowed(text) } else { Cow::Owned(masked + &text[copied_to..]) }
}

/// The digits of each number that [`mask_card_numbers`] would mask.
pub fn card_numbers_in(text: &str) -> Vec<String> {
    let digits =
        |card: Range<usize>| text[card].replace("%20", "").matches(char::is_numeric).collect();
    likely_cards(text).into_iter().map(digits).collect()
}

/// Spaces (as a URL spells them too) and hyphens may stand between the digits. A card is found among
/// other numbers, as when its expiry follows it. UUIDs are left alone.
fn likely_cards(text: &str) -> Vec<Range<usize>> {
    if text.bytes().filter(u8::is_ascii_digit).count() < *LENGTHS.start() {
        return Vec::new();
    }
    let groups = digit_groups(text);
    let card_at =
        |first: usize| Some(groups[first].span.start..end_of_card(text, &groups[first..])?);
    (0..groups.len()).filter_map(card_at).collect()
}

/// Digits with nothing between them.
struct Group {
    span: Range<usize>,
    /// Only separators stand between this group and the one before.
    joined: bool,
}

fn digit_groups(text: &str) -> Vec<Group> {
    let mut groups = Vec::new();
    let (mut at, mut joined) = (0, false);
    while let Some(next) = text[at..].chars().next() {
        let rest = &text[at..];
        if let Some(length) = uuid_length(rest) {
            (at, joined) = (at + length, false);
        } else if next.is_ascii_digit() {
            let end = at + rest.bytes().take_while(u8::is_ascii_digit).count();
            groups.push(Group { span: at..end, joined });
            (at, joined) = (end, true);
        } else if rest.starts_with("%20") {
            at += 3;
        } else {
            joined &= next == '+' || typed::is_blank(next) || typed::is_hyphen(next);
            at += next.len_utf8();
        }
    }
    groups
}

/// The length of the UUID that `text` starts with, hyphenated or not.
fn uuid_length(text: &str) -> Option<usize> {
    [36, 32].into_iter().find(|&length| {
        text.split_at_checked(length).is_some_and(|(head, rest)| {
            Uuid::try_parse(head).is_ok() && !rest.starts_with(|c: char| c.is_ascii_hexdigit())
        })
    })
}

/// Where the longest card number that starts at the first group ends.
fn end_of_card(text: &str, groups: &[Group]) -> Option<usize> {
    let mut digits = String::new();
    let mut end = None;
    for group in groups {
        if (!digits.is_empty() && !group.joined) || digits.len() + group.span.len() > *LENGTHS.end()
        {
            break;
        }
        digits.push_str(&text[group.span.clone()]);
        if is_card_number(&digits) {
            end = Some(group.span.end);
        }
    }
    end
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_card_is_masked_however_it_is_written() {
        for (text, expected) in [
            ("/cards/4242424242424242/x", "/cards/[card]/x"),
            ("cartão 4242 4242 4242 4242.", "cartão [card]."),
            ("card378282246310005,5555-5555-5555-4444", "card[card],[card]"),
            ("/a%204242%204242%204242%204242?n=5555+5555+5555+4444", "/a%20[card]?n=[card]"),
            ("4242 4242 4242 4242 2031 123", "[card] 2031 123"),
            (
                "42424242-4242-4242-4242-424242424242/4242424242424242",
                "42424242-4242-4242-4242-424242424242/[card]",
            ),
        ] {
            assert_eq!(mask_card_numbers(text), expected);
        }
    }

    #[test]
    fn a_known_number_is_replaced_however_it_is_spaced_and_no_other_is() {
        let replace = |text| replace_number(text, "5555555555554444", |_| "X".into());
        for (text, expected) in [
            ("5555555555554444", "X"),
            ("tok-5555.5555/5555_4444!", "tok-X!"),
            ("ç 5555\u{a0}5555%205555+4444 e 905555555555554444 1", "ç X e 90X 1"),
        ] {
            assert_eq!(replace(text).as_deref(), Some(expected));
        }
        for text in ["4242424242424242", "55555555x55554444", "pedido-20261231-00003"] {
            assert_eq!(replace(text), None);
        }
    }

    #[test]
    fn other_numbers_are_left_alone() {
        for text in [
            "",
            "4242424242424241",
            "424242424242",
            "42424242424242424242",
            "4242/4242/4242/4242",
            "2027-01-01",
        ] {
            assert!(
                matches!(mask_card_numbers(text), Cow::Borrowed(same) if same == text),
                "{text}"
            );
        }
    }

    proptest! {
        #![proptest_config(crate::brazil::seeded())]

        #[test]
        fn a_uuid_is_never_masked(hex in "[0-9]{32}|[0-9a]{32}") {
            let path = format!("/v1/charges/{}/pay/{hex}", Uuid::try_parse(&hex).unwrap());
            prop_assert_eq!(mask_card_numbers(&path), path.as_str());
        }

        #[test]
        fn no_digit_of_a_card_survives_among_other_numbers(before in "[0-3 çx-]{0,20}", after in "[0-3 çx-]{0,20}") {
            let text = format!("{before} 5555 5555 5555 4444 {after}");
            prop_assert!(!mask_card_numbers(&text).contains(['4', '5']));
        }
    }
}
