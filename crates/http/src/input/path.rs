//! Where a value is in a body. It is spelt only when it must be shown, which for most is never.

use umavez_domain::brazil::mask_card_numbers;

#[derive(Clone, Copy)]
pub(super) enum Path<'a> {
    Body,
    Field(&'a Path<'a>, &'a str),
    Item(&'a Path<'a>, usize),
}

impl Path<'_> {
    /// As in `payments[0].card`. The body itself is the empty text.
    pub fn spelt(self) -> String {
        match self {
            Self::Body => String::new(),
            Self::Field(parent, name) => field_path(&parent.spelt(), name),
            Self::Item(parent, index) => format!("{}[{index}]", parent.spelt()),
        }
    }
}

/// Paths are shown and journalled, so a name is cut short and cleared of card numbers and NULs.
pub fn field_path(parent: &str, name: &str) -> String {
    let name: String =
        mask_card_numbers(name).chars().filter(|letter| *letter != '\0').take(64).collect();
    if parent.is_empty() { name } else { format!("{parent}.{name}") }
}
