//! Where a value is in a body. It is spelt only when it must be shown, which for most is never.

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

/// Paths are shown and journalled, so a name is cut short and cleared of card data and NULs.
pub fn field_path(parent: &str, name: &str) -> String {
    let name: String = kept_name(name).chars().filter(|letter| *letter != '\0').take(64).collect();
    if parent.is_empty() { name } else { format!("{parent}.{name}") }
}

/// What may be kept of a name that no route declares. It may be anything, such as a whole JSON body
/// that was read as a form, so it is kept only if it has too few digits for a security code.
pub fn kept_name(name: &str) -> &str {
    name.matches(char::is_numeric).nth(2).map_or(name, |_| "NAME_NOT_KEPT")
}
