use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Document, typed};

const MAX_LENGTH: usize = 77;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PixKeyType {
    Cpf,
    Cnpj,
    Email,
    Phone,
    /// A random key: a UUID.
    Evp,
}

/// The address of a Pix recipient, spelt as the Banco Central's directory spells it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PixKey {
    kind: PixKeyType,
    value: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("must be {}", expected_form(*.stated))]
pub struct InvalidPixKey {
    stated: Option<PixKeyType>,
}

fn expected_form(stated: Option<PixKeyType>) -> &'static str {
    match stated {
        Some(PixKeyType::Cpf) => "a CPF with valid check digits",
        Some(PixKeyType::Cnpj) => "a CNPJ with valid check digits",
        Some(PixKeyType::Email) => "an e-mail address of at most 77 ASCII characters",
        Some(PixKeyType::Phone) => "a phone number with its area code, such as +5511912345678",
        Some(PixKeyType::Evp) => "a random key (a UUID)",
        None => {
            "a Pix key: a CPF or CNPJ with valid check digits, an e-mail address, a phone number that starts with +55, or a UUID"
        }
    }
}

impl PixKey {
    /// With no `kind`, eleven bare digits are a CPF and a phone number needs its `+`.
    pub fn parse(raw: &str, kind: Option<PixKeyType>) -> Result<Self, InvalidPixKey> {
        let text = typed::trim(raw);
        let read = |kind| {
            let value = match kind {
                PixKeyType::Cpf => document(text, true),
                PixKeyType::Cnpj => document(text, false),
                PixKeyType::Email => email(text),
                PixKeyType::Phone => phone(text),
                PixKeyType::Evp => Uuid::try_parse(text).ok().map(|uuid| uuid.to_string()),
            };
            Some(Self { kind, value: value? })
        };
        kind.or_else(|| infer(text)).and_then(read).ok_or(InvalidPixKey { stated: kind })
    }

    /// A key in its canonical form always shows its type.
    pub fn from_stored(value: String) -> Self {
        Self { kind: infer(&value).unwrap_or(PixKeyType::Evp), value }
    }

    pub fn as_str(&self) -> &str {
        &self.value
    }

    pub fn kind(&self) -> PixKeyType {
        self.kind
    }
}

fn infer(text: &str) -> Option<PixKeyType> {
    if text.contains('@') {
        return Some(PixKeyType::Email);
    }
    if text.trim_start_matches('(').starts_with('+') {
        return Some(PixKeyType::Phone);
    }
    // One mobile number in a hundred is also a valid CPF. Written as `11 91234-5678` it is surely
    // not meant as one, and the money would go to a stranger.
    let ends_like_a_phone =
        text.chars().rev().nth(4).is_some_and(|c| typed::is_hyphen(c) || typed::is_blank(c));
    match typed::compact(text, &['.', '/']).len() {
        11 if ends_like_a_phone => None,
        11 => Some(PixKeyType::Cpf),
        14 => Some(PixKeyType::Cnpj),
        _ => Some(PixKeyType::Evp),
    }
}

fn document(text: &str, cpf: bool) -> Option<String> {
    Document::parse(text)
        .ok()
        .filter(|document| document.is_cpf() == cpf)
        .map(|document| document.as_str().to_owned())
}

fn email(text: &str) -> Option<String> {
    let (mailbox, host) = text.split_once('@')?;
    let made_of = |part: &str, punctuation: &str| {
        !part.is_empty()
            && part.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
    };
    let is_label =
        |label: &str| made_of(label, "-") && label.len() <= 63 && label.trim_matches('-') == label;
    let valid = text.len() <= MAX_LENGTH
        && made_of(mailbox, ".!#$%&'*+/=?^_`{|}~-")
        && host.split('.').all(is_label);
    valid.then(|| text.to_ascii_lowercase())
}

/// E.164. A number with no `+` is Brazilian, with or without the 55 or the 0 dialled before an area code.
fn phone(text: &str) -> Option<String> {
    let text = typed::compact(text, &['(', ')', '.']);
    let national = match text.strip_prefix('+') {
        Some(foreign) if !foreign.starts_with("55") => {
            let valid = typed::is_digits(foreign)
                && !foreign.starts_with('0')
                && (2..=15).contains(&foreign.len());
            return valid.then_some(text);
        }
        Some(brazilian) => &brazilian[2..],
        // 55 is also an area code, so only the length tells that it is the country's.
        None => text.strip_prefix("55").filter(|rest| rest.len() >= 10).unwrap_or(&text),
    };
    let national = national.strip_prefix('0').unwrap_or(national);
    let valid = typed::is_digits(national)
        && !national.starts_with('0')
        && matches!(national.len(), 10 | 11);
    valid.then(|| format!("+55{national}"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::PixKeyType::*;
    use super::*;

    #[test]
    fn a_typed_key_is_normalised_with_or_without_its_type() {
        for (raw, kind, expected) in [
            ("123.456.789-09", Cpf, "12345678909"),
            ("12.abc.345/01de-35", Cnpj, "12ABC34501DE35"),
            (" Pix@BCB.gov.br\u{a0}", Email, "pix@bcb.gov.br"),
            ("+tag@example.com", Email, "+tag@example.com"),
            ("+55 (11) 91234-5678", Phone, "+5511912345678"),
            ("\u{202a}+55\u{a0}11\u{a0}91234\u{2011}5678\u{202c}", Phone, "+5511912345678"),
            ("123E4567-E12B-12D1-A456-426655440000", Evp, "123e4567-e12b-12d1-a456-426655440000"),
        ] {
            for stated in [None, Some(kind)] {
                let key = PixKey::parse(raw, stated).unwrap();
                assert_eq!((key.kind(), key.as_str()), (kind, expected));
            }
        }
    }

    #[test]
    fn a_national_phone_number_needs_its_type_stated() {
        for (raw, expected) in [
            ("(11) 91234-5678", "+5511912345678"),
            ("011 91234 5678", "+5511912345678"),
            ("5511912345678", "+5511912345678"),
            ("(55) 91234-5678", "+5555912345678"),
            // These digits are also a valid CPF.
            ("19 11911-9100", "+5519119119100"),
        ] {
            assert_eq!(PixKey::parse(raw, Some(Phone)).unwrap().as_str(), expected);
            assert!(PixKey::parse(raw, None).is_err(), "{raw}");
        }
    }

    #[test]
    fn a_key_that_is_not_of_its_type_is_refused() {
        let long = format!("{}@example.com", "a".repeat(66));
        for (raw, kind) in [
            ("12345678901", Cpf),
            ("12345678000195", Cpf),
            ("12345678909", Cnpj),
            ("joão@example.com", Email),
            ("a@example..com", Email),
            ("a@-example.com", Email),
            (&long, Email),
            ("91234-5678", Phone),
            ("+55119123456789", Phone),
            ("123e4567", Evp),
        ] {
            assert!(PixKey::parse(raw, Some(kind)).is_err(), "{raw}");
        }
    }

    proptest! {
        #![proptest_config(crate::brazil::seeded())]

        #[test]
        fn a_canonical_key_reads_back_without_its_type(raw in "\\+?[0-9 ()-]{9,18}|[a-zA-Z.]{1,9}@[a-zA-Z.-]{1,9}|\\PC{0,20}") {
            for stated in [None, Some(Phone), Some(Email)] {
                if let Ok(key) = PixKey::parse(&raw, stated) {
                    prop_assert_eq!(PixKey::parse(key.as_str(), None), Ok(key));
                }
            }
        }
    }
}
