//! The text behind a Pix QR code: EMV fields, each a two-digit id, a two-digit length and a value.

use crc::{CRC_16_IBM_3740, Crc};
use serde::{Deserialize, Serialize};

use super::typed;

const CRC: Crc<u16> = Crc::<u16>::new(&CRC_16_IBM_3740);
const PIX_SCHEME: &str = "br.gov.bcb.pix";
const MAX_LENGTH: usize = 512;
const MAX_ADDRESS: usize = 77;
const MAX_AMOUNT_CENTS: i64 = 999_999_999_999;
const MAX_NAME: usize = 25;
const MAX_CITY: usize = 15;

/// A Pix "copia e cola" code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct BrCode(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidBrCode {
    #[error(
        "must be a whole Pix BR Code, of at most 512 characters, that starts with 000201 and ends with its CRC"
    )]
    Malformed,
    #[error("must be a Pix BR Code whose CRC matches its content")]
    Checksum,
    #[error("must be a Pix BR Code with {0}")]
    Field(&'static str),
}

impl BrCode {
    pub fn parse(raw: &str) -> Result<Self, InvalidBrCode> {
        let text = typed::trim(raw);
        if text.chars().nth(MAX_LENGTH).is_some() || text.contains(char::is_control) {
            return Err(InvalidBrCode::Malformed);
        }
        let fields = Fields::read(text).ok_or(InvalidBrCode::Malformed)?;
        let [("00", "01"), .., ("63", crc)] = fields.0[..] else {
            return Err(InvalidBrCode::Malformed);
        };
        let code = Self::seal(&text[..text.len() - crc.len()]);
        if !code.0.eq_ignore_ascii_case(text) {
            return Err(InvalidBrCode::Checksum);
        }
        fields.check()?;
        Ok(code)
    }

    pub fn from_stored(text: String) -> Self {
        Self(text)
    }

    /// A code that can be paid once, for the charge described at `location`, a URL without its scheme.
    ///
    /// # Panics
    /// If the location is over 77 characters, or the amount is not 0.01 to 9,999,999,999.99 reais.
    pub(crate) fn dynamic(
        location: &str,
        merchant_name: &str,
        city: &str,
        amount_cents: i64,
    ) -> Self {
        assert!(
            fits(location, MAX_ADDRESS),
            "a BR Code's location has 1 to {MAX_ADDRESS} characters"
        );
        assert!(
            (1..=MAX_AMOUNT_CENTS).contains(&amount_cents),
            "the amount does not fit a BR Code"
        );
        let fields = [
            field("00", "01"),
            field("01", "12"),
            field("26", &(field("00", PIX_SCHEME) + &field("25", location))),
            field("52", "0000"),
            field("53", "986"),
            field("54", &format!("{}.{:02}", amount_cents / 100, amount_cents % 100)),
            field("58", "BR"),
            field("59", &fold(merchant_name, MAX_NAME, "RECEBEDOR")),
            field("60", &fold(city, MAX_CITY, "BRASIL")),
            field("62", &field("05", "***")),
        ];
        Self::seal(&(fields.concat() + "6304"))
    }

    /// Appends the CRC, which covers its own id and length too.
    fn seal(content: &str) -> Self {
        Self(format!("{content}{:04X}", CRC.checksum(content.as_bytes())))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// `None` when the payer chooses the amount, or it is found at the location. Some banks write
    /// that as `0.00`.
    pub fn amount_cents(&self) -> Option<i64> {
        cents(Fields::read(&self.0)?.get("54")?).filter(|cents| *cents > 0)
    }

    /// Where a dynamic code's charge is described.
    pub fn location(&self) -> Option<&str> {
        Fields::read(&self.0)?.pix()?.get("25")
    }

    /// The Pix key that a static code pays. A code that only sets up a recurrence has neither key nor location.
    pub fn key(&self) -> Option<&str> {
        Fields::read(&self.0)?.pix()?.get("01")
    }
}

/// One level of fields, as ids and values.
struct Fields<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Fields<'a> {
    fn read(mut text: &'a str) -> Option<Self> {
        let mut fields = Self(Vec::new());
        while !text.is_empty() {
            let (header, rest) =
                text.split_at_checked(4).filter(|(header, _)| typed::is_digits(header))?;
            let (id, length) = header.split_at(2);
            // Lengths count characters, not bytes.
            let end = rest
                .char_indices()
                .map(|(at, _)| at)
                .chain([rest.len()])
                .nth(length.parse().ok()?)?;
            if fields.get(id).is_some() {
                return None;
            }
            fields.0.push((id, &rest[..end]));
            text = &rest[end..];
        }
        Some(fields)
    }

    fn get(&self, id: &str) -> Option<&'a str> {
        self.0.iter().find(|field| field.0 == id).map(|field| field.1)
    }

    /// A code may offer several payment schemes, in fields 26 to 51.
    fn pix(&self) -> Option<Self> {
        let schemes = self.0.iter().filter(|(id, _)| ("26"..="51").contains(id));
        schemes.filter_map(|(_, value)| Self::read(value)).find(|scheme| {
            scheme.get("00").is_some_and(|name| name.eq_ignore_ascii_case(PIX_SCHEME))
        })
    }

    /// Banks issue codes with no txid, with any text as one, and with names over the manual's limit.
    /// None of those decides who is paid or how much, so none is refused.
    fn check(&self) -> Result<(), InvalidBrCode> {
        let require =
            |holds: bool, what| if holds { Ok(()) } else { Err(InvalidBrCode::Field(what)) };
        let present = |id| self.get(id).is_some_and(|value| !value.is_empty());

        let pix = self.pix().ok_or(InvalidBrCode::Field("br.gov.bcb.pix in field 26"))?;
        let addressed = match (pix.get("01"), pix.get("25")) {
            (Some(key), None) => fits(key, MAX_ADDRESS),
            (None, Some(location)) => fits(location, MAX_ADDRESS) && !location.contains("://"),
            (None, None) => self.get("80").is_some(),
            (Some(_), Some(_)) => false,
        };
        require(addressed, "either a key or a URL without its scheme in field 26")?;
        require(matches!(self.get("01"), None | Some("11" | "12")), "11 or 12 in field 01")?;
        require(
            self.get("52").is_some_and(|code| code.len() == 4 && typed::is_digits(code)),
            "four digits in field 52",
        )?;
        require(self.get("53") == Some("986"), "the currency 986 in field 53")?;
        require(
            self.get("54").is_none_or(|amount| cents(amount).is_some()),
            "an amount such as 10.50 in field 54",
        )?;
        require(self.get("58") == Some("BR"), "the country BR in field 58")?;
        require(present("59"), "a name in field 59")?;
        require(present("60"), "a city in field 60")
    }
}

fn field(id: &str, value: &str) -> String {
    format!("{id}{:02}{value}", value.chars().count())
}

fn fits(value: &str, max: usize) -> bool {
    (1..=max).contains(&value.chars().count())
}

fn cents(amount: &str) -> Option<i64> {
    let (reais, fraction) = amount.split_once('.').unwrap_or((amount, ""));
    let digits = format!("{reais}{fraction:0<2}");
    if fraction.len() > 2 || !typed::is_digits(&digits) {
        return None;
    }
    digits.parse().ok().filter(|cents| *cents <= MAX_AMOUNT_CENTS)
}

/// Banks disagree on whether a length counts bytes or characters; in ASCII both are right.
fn fold(text: &str, max: usize, placeholder: &str) -> String {
    let ascii = deunicode::deunicode_with_tofu(text, "");
    let words: Vec<&str> =
        ascii.split(|c: char| !c.is_ascii_graphic()).filter(|word| !word.is_empty()).collect();
    let cut: String = words.join(" ").chars().take(max).collect();
    if cut.is_empty() { placeholder } else { cut.trim_end() }.to_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    // The static and dynamic examples of the Banco Central's Pix initiation manual.
    const STATIC: &str = "00020126580014br.gov.bcb.pix0136123e4567-e12b-12d1-a456-4266554400005204000053039865802BR5913Fulano de Tal6008BRASILIA62070503***63041D3D";
    const DYNAMIC: &str = "00020101021226700014br.gov.bcb.pix2548pix.example.com/8b3da2f39a4140d1a91abd93113bd4415204000053039865802BR5913Fulano de Tal6008BRASILIA62070503***630464E4";

    fn edited(code: &str, from: &str, to: &str) -> Result<BrCode, InvalidBrCode> {
        BrCode::parse(BrCode::seal(&code[..code.len() - 4].replace(from, to)).as_str())
    }

    #[test]
    fn the_official_examples_are_read() {
        let code = BrCode::parse(&format!(" {}\r\n", STATIC.replace("1D3D", "1d3d"))).unwrap();
        assert_eq!(code.as_str(), STATIC);
        assert_eq!(
            (code.key(), code.location(), code.amount_cents()),
            (Some("123e4567-e12b-12d1-a456-426655440000"), None, None)
        );
        let code = BrCode::parse(DYNAMIC).unwrap();
        assert_eq!(
            (code.key(), code.location()),
            (None, Some("pix.example.com/8b3da2f39a4140d1a91abd93113bd441"))
        );
    }

    #[test]
    fn amounts_are_exact_or_refused() {
        for (amount, expected) in [
            ("98", Some(Some(9800))),
            ("8.2", Some(Some(820))),
            ("6304.00", Some(Some(630_400))),
            ("0.00", Some(None)),
            ("1.005", None),
            ("10,50", None),
            ("+1", None),
        ] {
            let code = edited(STATIC, "5802BR", &(field("54", amount) + "5802BR"));
            assert_eq!(code.ok().map(|code| code.amount_cents()), expected, "{amount}");
        }
    }

    #[test]
    fn a_refusal_names_the_field_at_fault() {
        for (from, to, named) in [
            ("010212", "010213", "field 01"),
            ("bcb.pix", "bcb.xyz", "field 26"),
            ("pix.example", "https://pix", "field 26"),
            ("52040000", "", "field 52"),
            ("5303986", "5303840", "field 53"),
            ("5802BR", "5802US", "field 58"),
            ("5913Fulano de Tal", "5900", "field 59"),
            ("6008BRASILIA", "", "field 60"),
            ("5802BR", "5802BR5802BR", "whole"),
        ] {
            let message = edited(DYNAMIC, from, to).unwrap_err().to_string();
            assert!(message.contains(named), "{to}: {message}");
        }
        assert_eq!(
            BrCode::parse(&STATIC.replace("Fulano", "Fulana")),
            Err(InvalidBrCode::Checksum)
        );
    }

    #[test]
    fn a_crc_below_0x1000_keeps_four_digits() {
        let mut codes =
            (1..5000).map(|cents| BrCode::dynamic("pix.invalid/1", "Loja", "Recife", cents));
        let code = codes
            .find(|code| {
                CRC.checksum(
                    code.0
                        .rsplit_once("***")
                        .map(|(head, _)| format!("{head}***6304"))
                        .unwrap()
                        .as_bytes(),
                ) < 0x100
            })
            .unwrap();
        assert_eq!(&code.0[code.0.len() - 8..][..6], "630400");
        assert_eq!(BrCode::parse(code.as_str()), Ok(code));
    }

    #[test]
    fn names_are_folded_to_ascii_then_cut() {
        let code =
            BrCode::dynamic("pix.invalid/1", " Padaria\tSão João", "São José dos Campos", 14990);
        assert!(
            code.0.contains("5406149.905802BR5916Padaria Sao Joao6015Sao Jose dos Ca62"),
            "{code:?}"
        );
        assert!(
            BrCode::dynamic("pix.invalid/1", " \u{200b}", "", 1)
                .0
                .contains("5909RECEBEDOR6006BRASIL")
        );
    }

    proptest! {
        #![proptest_config(crate::brazil::seeded())]

        #[test]
        fn an_issued_code_reads_back_and_no_part_of_it_does(
            location in "[a-z0-9./]{1,77}", name in ".{0,40}", city in ".{0,20}", cents in 1..=MAX_AMOUNT_CENTS, cut in any::<prop::sample::Index>(),
        ) {
            let code = BrCode::parse(BrCode::dynamic(&location, &name, &city, cents).as_str()).unwrap();
            prop_assert!(code.0.is_ascii());
            prop_assert_eq!((code.location(), code.amount_cents()), (Some(location.as_str()), Some(cents)));
            prop_assert!(BrCode::parse(&code.0[..cut.index(code.0.len())]).is_err());
        }

        #[test]
        fn noise_is_refused(text in "000201([0-9]{2}0[0-4]\\PC{0,4}){0,6}") {
            prop_assert!(BrCode::parse(&text).is_err());
        }
    }
}
