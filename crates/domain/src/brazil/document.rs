use serde::{Deserialize, Serialize};

use super::check_digits::modulo_11;
use super::typed;

/// A person's CPF (11 digits) or a company's CNPJ (14 characters), in capitals with no punctuation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Document(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("must be a CPF or CNPJ with valid check digits")]
pub struct InvalidDocument;

impl Document {
    pub fn from_stored(text: String) -> Self {
        Self(text)
    }

    pub fn parse(raw: &str) -> Result<Self, InvalidDocument> {
        // Letters are kept, because a CNPJ issued since July 2026 may have them.
        let text = typed::compact(raw, &['.', '/']).to_ascii_uppercase();
        let bytes = text.as_bytes();
        let top_weight = match bytes.len() {
            11 if typed::is_digits(&text) => 11,
            14 if bytes.iter().all(u8::is_ascii_alphanumeric) => 9,
            _ => return Err(InvalidDocument),
        };
        let checks = (bytes.len() - 2..bytes.len())
            .all(|at| bytes[at] == check_digit(&text[..at], top_weight));
        // 111.111.111-11 and its like pass the arithmetic, but are never issued.
        let repeated = bytes.iter().all(|byte| *byte == bytes[0]);
        if checks && !repeated { Ok(Self(text)) } else { Err(InvalidDocument) }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(super) fn is_cpf(&self) -> bool {
        self.0.len() == 11
    }
}

/// The ASCII digit that must follow `body`.
fn check_digit(body: &str, top_weight: u32) -> u8 {
    match modulo_11(body, top_weight) as u8 {
        0 | 1 => b'0',
        remainder => b'0' + 11 - remainder,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn punctuation_case_and_blanks_make_no_difference() {
        for (raw, expected) in [
            ("280.012.389-38", "28001238938"),
            ("\u{a0}123 456 789\u{2013}09\r\n", "12345678909"),
            ("12.345.678/0001-95", "12345678000195"),
            ("12.abc.345/01de-35", "12ABC34501DE35"),
        ] {
            assert_eq!(Document::parse(raw).unwrap().as_str(), expected);
        }
    }

    #[test]
    fn what_was_never_issued_is_refused() {
        for raw in [
            "",
            "12345678919",
            "111.111.111-11",
            "00000000000000",
            "cpf 12345678909",
            "12ÁBC34501DE35",
        ] {
            assert_eq!(Document::parse(raw), Err(InvalidDocument), "{raw}");
        }
    }

    proptest! {
        #![proptest_config(crate::brazil::seeded())]

        #[test]
        fn exactly_one_pair_of_check_digits_fits(body in "12[0-9]{7}|12[0-9A-Z]{10}") {
            let fitting = (0..100).filter(|pair| Document::parse(&format!("{body}{pair:02}")).is_ok());
            prop_assert_eq!(fitting.count(), 1);
        }
    }
}
