use std::fmt;

use uuid::Uuid;

/// What an operation accepts as a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyFormat {
    /// A UUID, trimmed. Capitals, missing hyphens, braces and `urn:uuid:` all spell the same key.
    Uuid,
    /// Any text, trimmed. Case matters.
    Text {
        /// The fewest characters (not bytes).
        min: usize,
        /// The most characters.
        max: usize,
    },
    /// ASCII letters, digits and some punctuation, exactly as sent. Case matters.
    Token {
        /// The most characters; the fewest is one.
        max: usize,
        /// The characters allowed besides letters and digits.
        punctuation: &'static str,
    },
}

impl KeyFormat {
    /// Reads a key as a caller sent it.
    pub fn parse(self, raw: &str) -> Result<Key, InvalidKey> {
        let canonical = match self {
            Self::Uuid => canonical_uuid(raw.trim()),
            Self::Text { min, max } => {
                let text = raw.trim();
                (min..=max).contains(&text.chars().count()).then(|| text.to_owned())
            }
            Self::Token { max, punctuation } => {
                let allowed =
                    raw.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c));
                (allowed && (1..=max).contains(&raw.chars().count())).then(|| raw.to_owned())
            }
        };
        canonical.map(Key).ok_or(InvalidKey { expected: self })
    }
}

fn canonical_uuid(text: &str) -> Option<String> {
    let text = text.to_ascii_lowercase();
    // The uuid crate takes these wrappers only around the hyphenated form.
    let bare = text
        .strip_prefix("urn:uuid:")
        .or_else(|| text.strip_prefix('{')?.strip_suffix('}'))
        .unwrap_or(&text);
    if !bare.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-') {
        return None;
    }
    Uuid::try_parse(bare).ok().map(|uuid| uuid.to_string())
}

/// The expected form, such as "a UUID" or "1 to 200 characters".
impl fmt::Display for KeyFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Uuid => f.write_str("a UUID"),
            Self::Text { min, max } => write!(f, "{min} to {max} characters"),
            Self::Token { max, punctuation: "" } => {
                write!(f, "1 to {max} ASCII letters and digits")
            }
            Self::Token { max, punctuation } => {
                write!(f, "1 to {max} characters from ASCII letters, digits and")?;
                punctuation.chars().try_for_each(|c| write!(f, " {c}"))
            }
        }
    }
}

/// A valid key in its canonical spelling: two requests share a key exactly when these are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key(String);

impl Key {
    /// The canonical spelling, to store and look up.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The key with its text rewritten, as when a secret inside it must not be stored. The result
    /// need not fit the format. Keys that `rewrite` makes equal become one key.
    #[must_use]
    pub fn rewritten(&self, rewrite: impl FnOnce(&str) -> String) -> Self {
        Self(rewrite(&self.0))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A key of the wrong form. It does not hold the value, so it is safe to log and to return.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("must be {expected}")]
pub struct InvalidKey {
    /// The form that the key should have had.
    pub expected: KeyFormat,
}
