//! Finds card numbers in free text: a known one by exact match, and unknown ones by their form.

use std::borrow::Cow;
use std::ops::Range;

use uuid::Uuid;

use super::card::{LENGTHS, is_card_number};
use super::{card_likeness, typed};

/// An NF-e's access key is printed in fours too, but has eleven of them.
const MAX_GROUPS_AROUND_A_CARD: usize = 8;

/// A number in a text that passes the Luhn check.
pub struct WrittenCard {
    pub span: Range<usize>,
    /// It is written as a card prints it, with spaces.
    pub is_spaced: bool,
}

impl WrittenCard {
    /// `text` is the one in which it was found.
    pub fn digits(&self, text: &str) -> String {
        let written = &text[self.span.clone()];
        digit_groups(written).into_iter().map(|group| &written[group.span]).collect()
    }
}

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

/// Replaces with `[card]` each run of 13 to 19 digits that passes the Luhn check, and then blanks
/// whatever could be its security code.
///
/// One in ten long numbers passes, so this is only for text that cannot be a merchant's own
/// identifier, such as a path that names no route.
pub fn mask_card_numbers(text: &str) -> Cow<'_, str> {
    replace_cards(text, likely_cards(text, false), |_| "[card]".into())
        .map_or(text.into(), Cow::Owned)
}

/// Puts a mark in the place of each of `cards`, which were found in `text`, and blanks whatever else
/// could be a security code. `None` means that there is no card.
pub fn replace_cards(
    text: &str,
    cards: impl IntoIterator<Item = WrittenCard>,
    mark: impl Fn(&WrittenCard) -> String,
) -> Option<String> {
    let (mut replaced, mut copied_to) = (String::new(), 0);
    for card in cards {
        // Candidates can overlap, and any of them may be the real card: one mark covers them all.
        if let Some(before) = text.get(copied_to..card.span.start) {
            replaced += &blank_security_codes(before);
            replaced += &mark(&card);
        }
        copied_to = copied_to.max(card.span.end);
    }
    (copied_to > 0).then(|| replaced + &blank_security_codes(&text[copied_to..]))
}

/// Writes `x` for each digit in a run of three or more. A URL keeps its host and port.
pub fn blank_security_codes(text: &str) -> String {
    let after_scheme = ["http://", "https://"].iter().find_map(|scheme| text.strip_prefix(scheme));
    let path = after_scheme.map_or(text, |rest| &rest[rest.find(['/', '?']).unwrap_or(0)..]);
    let mut blanked = text.to_owned();
    for Group { span, .. } in digit_groups(text) {
        if span.len() >= 3 && span.start >= text.len() - path.len() {
            blanked.replace_range(span.clone(), &"x".repeat(span.len()));
        }
    }
    blanked
}

/// The digits of each number that [`mask_card_numbers`] would mask.
pub fn card_numbers_in(text: &str) -> Vec<String> {
    likely_cards(text, false).iter().map(|card| card.digits(text)).collect()
}

/// The numbers that also have an issuer's prefix and length, and a card's grouping.
pub fn plausible_cards(text: &str) -> Vec<WrittenCard> {
    likely_cards(text, true)
}

/// Spaces and hyphens may stand between any number's digits, and any punctuation between those of a
/// plausible card. A card is found among other numbers, as when its expiry follows it. UUIDs are left alone.
fn likely_cards(text: &str, only_plausible: bool) -> Vec<WrittenCard> {
    if text.bytes().filter(u8::is_ascii_digit).count() < *LENGTHS.start() {
        return Vec::new();
    }
    let (groups, mut cards) = (digit_groups(text), Vec::new());
    let are_alike = |one: &Group, next: &Group| {
        next.gap == Gap::Spaces && one.span.len() == 4 && next.span.len() == 4
    };
    let mut first = 0;
    for run in groups.chunk_by(are_alike) {
        let is_apart = run.len() <= MAX_GROUPS_AROUND_A_CARD;
        for start in first..first + run.len() {
            let card = longest_card(text, &groups[start..], only_plausible);
            cards.extend(
                card.map(|card| WrittenCard { is_spaced: card.is_spaced && is_apart, ..card }),
            );
        }
        first += run.len();
    }
    cards
}

/// What stands between two groups of digits. A gap is named for the last of these that it holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    Spaces,
    Hyphens,
    Punctuation,
    Letters,
}

/// Digits with nothing between them.
struct Group {
    span: Range<usize>,
    /// What stands between this group and the one before.
    gap: Gap,
}

fn digit_groups(text: &str) -> Vec<Group> {
    let mut groups = Vec::new();
    let (mut at, mut gap) = (0, Gap::Letters);
    while let Some(next) = text[at..].chars().next() {
        let rest = &text[at..];
        if let Some(length) = uuid_length(rest) {
            (at, gap) = (at + length, Gap::Letters);
        } else if next.is_ascii_digit() {
            let end = at + rest.bytes().take_while(u8::is_ascii_digit).count();
            groups.push(Group { span: at..end, gap });
            (at, gap) = (end, Gap::Spaces);
        } else {
            let (next, length) =
                escaped_mark(rest).map_or((next, next.len_utf8()), |mark| (mark, 3));
            gap = gap.max(match next {
                _ if next == '+' || typed::is_blank(next) => Gap::Spaces,
                _ if typed::is_hyphen(next) => Gap::Hyphens,
                _ if next.is_alphanumeric() => Gap::Letters,
                _ => Gap::Punctuation,
            });
            at += length;
        }
    }
    groups
}

/// The space or punctuation that `text` starts with, if that is escaped as in a URL.
fn escaped_mark(text: &str) -> Option<char> {
    let byte = u8::from_str_radix(text.strip_prefix('%')?.get(..2)?, 16).ok()?;
    (byte == b' ' || byte.is_ascii_punctuation()).then_some(byte.into())
}

/// The length of the UUID that `text` starts with, hyphenated or not.
fn uuid_length(text: &str) -> Option<usize> {
    [36, 32].into_iter().find(|&length| {
        text.split_at_checked(length).is_some_and(|(head, rest)| {
            Uuid::try_parse(head).is_ok() && !rest.starts_with(|c: char| c.is_ascii_hexdigit())
        })
    })
}

/// The longest card number that starts at the first group.
fn longest_card(text: &str, groups: &[Group], only_plausible: bool) -> Option<WrittenCard> {
    let (mut digits, mut lengths, mut widest) = (String::new(), Vec::new(), Gap::Spaces);
    let mut card = None;
    for group in groups {
        if !digits.is_empty() {
            widest = widest.max(group.gap);
        }
        if widest == Gap::Letters || digits.len() + group.span.len() > *LENGTHS.end() {
            break;
        }
        digits.push_str(&text[group.span.clone()]);
        lengths.push(group.span.len());
        let is_enough = !only_plausible && widest < Gap::Punctuation;
        if (is_enough || card_likeness::is_plausible(&digits, &lengths)) && is_card_number(&digits)
        {
            card = Some(WrittenCard {
                span: groups[0].span.start..group.span.end,
                is_spaced: widest == Gap::Spaces && card_likeness::is_printed(&lengths),
            });
        }
    }
    card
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
            ("4242 4242 4242 4242 2031 123", "[card] xxxx xxx"),
            ("4716.5316.9357.6325", "[card]"),
            ("%22cvc%22:739,%224716_5316_9357_6325%22", "%22cvc%22:xxx,%22[card]%22"),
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
            "1.798.760.303.006",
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
