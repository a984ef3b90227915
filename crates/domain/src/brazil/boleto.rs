//! A boleto's barcode is bank (3 digits), currency, check digit, due factor (4), centavos (10) and a
//! free field (25). The line that people type holds the same digits in another order, with three more checks.

use chrono::{DateTime, NaiveDate, Utc};

use super::check_digits::{luhn_sum, modulo_11};
use super::{calendar, typed};

/// No bank has this code, so the boleto cannot be paid with real money.
const PLACEHOLDER_BANK: &str = "999";
const CURRENCY_REAL: char = '9';
const MAX_AMOUNT_CENTS: i64 = 9_999_999_999;
const FACTOR_EPOCH: NaiveDate = NaiveDate::from_ymd_opt(1997, 10, 7).unwrap();

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Boleto {
    /// The "linha digitável": 47 digits.
    pub line: String,
    /// 44 digits.
    pub barcode: String,
    pub due_date: NaiveDate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidBoleto {
    #[error("must be a boleto line of 47 digits or a barcode of 44")]
    Malformed,
    #[error("must be a boleto line or barcode with valid check digits")]
    CheckDigit,
}

impl Boleto {
    /// The last 25 digits of `serial` tell this boleto from others of the same amount and date.
    ///
    /// # Panics
    /// If the amount is not 0.01 to 99,999,999.99 reais.
    pub(crate) fn issue(amount_cents: i64, due_date: NaiveDate, serial: u128) -> Self {
        assert!((1..=MAX_AMOUNT_CENTS).contains(&amount_cents), "the amount does not fit a boleto");
        let head = format!("{PLACEHOLDER_BANK}{CURRENCY_REAL}");
        let tail =
            format!("{}{amount_cents:010}{:025}", due_factor(due_date), serial % 10u128.pow(25));
        let barcode = format!("{head}{}{tail}", general_digit(&head, &tail));
        Self { line: line_of(&barcode), barcode, due_date }
    }

    /// Reads a typed line or a scanned barcode, and gives the 47-digit line.
    ///
    /// The check digits miss some edits, so compare the result with a stored line before trusting its amount.
    pub fn parse_line(raw: &str) -> Result<String, InvalidBoleto> {
        let digits = typed::compact(raw, &['.']);
        if !typed::is_digits(&digits) {
            return Err(InvalidBoleto::Malformed);
        }
        let barcode = match digits.len() {
            44 => digits.clone(),
            47 => [0..4, 32..47, 4..9, 10..20, 21..31].map(|part| &digits[part]).concat(),
            _ => return Err(InvalidBoleto::Malformed),
        };
        let line = line_of(&barcode);
        let general_holds = barcode[4..].starts_with(general_digit(&barcode[..4], &barcode[5..]));
        if general_holds && (digits == barcode || digits == line) {
            Ok(line)
        } else {
            Err(InvalidBoleto::CheckDigit)
        }
    }

    /// It can be paid to the end of its due date in São Paulo, or of the next business day.
    pub fn expires_at(&self) -> DateTime<Utc> {
        calendar::end_of_business_day(self.due_date)
    }

    /// The line as it is printed: `00190.50095 40144.816069 06809.350314 3 37370000000100`.
    pub fn formatted_line(&self) -> String {
        let mut printed = String::new();
        for (at, digit) in self.line.chars().enumerate() {
            match at {
                5 | 15 | 26 => printed.push('.'),
                10 | 21 | 32 | 33 => printed.push(' '),
                _ => {}
            }
            printed.push(digit);
        }
        printed
    }
}

/// Runs from 1000 to 9999 and starts again, as it did on 2025-02-22.
fn due_factor(due_date: NaiveDate) -> i64 {
    ((due_date - FACTOR_EPOCH).num_days() - 1000).rem_euclid(9000) + 1000
}

fn line_of(barcode: &str) -> String {
    let first = format!("{}{}", &barcode[..4], &barcode[19..24]);
    let fields = [first.as_str(), &barcode[24..34], &barcode[34..]]
        .map(|field| format!("{field}{}", field_digit(field)));
    fields.concat() + &barcode[4..19]
}

fn field_digit(field: &str) -> u32 {
    (10 - luhn_sum(field, [2, 1]) % 10) % 10
}

/// It covers the digits before and after its own place.
fn general_digit(head: &str, tail: &str) -> char {
    char::from_digit(11 - modulo_11(&[head, tail].concat(), 9), 10).unwrap_or('1')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_banks_worked_example_reads_as_line_or_barcode() {
        let printed = "00190.50095 40144.816069 06809.350314 3 37370000000100";
        let barcode = "00193373700000001000500940144816060680935031";
        let line = Boleto::parse_line(printed).unwrap();
        assert_eq!(line, printed.replace(['.', ' '], ""));
        assert_eq!(Boleto::parse_line(barcode).unwrap(), line);
        assert_eq!(Boleto::parse_line(&line[1..]), Err(InvalidBoleto::Malformed));
        assert_eq!(
            Boleto::parse_line(&printed.replace("0100", "0101")),
            Err(InvalidBoleto::CheckDigit)
        );
        assert_eq!(
            Boleto { line, barcode: barcode.into(), due_date: FACTOR_EPOCH }.formatted_line(),
            printed
        );
    }

    #[test]
    fn the_due_factor_starts_again_after_9999() {
        for (date, factor) in
            [("2000-07-03", 1000), ("2025-02-21", 9999), ("2025-02-22", 1000), ("2049-10-14", 1000)]
        {
            assert_eq!(due_factor(date.parse().unwrap()), factor, "{date}");
        }
    }

    proptest! {
        #![proptest_config(crate::brazil::seeded())]

        #[test]
        fn an_issued_boleto_reads_back_and_a_slip_in_a_checked_field_does_not(
            cents in 1..=MAX_AMOUNT_CENTS, days in 0..200_000u64, serial in any::<u128>(), at in 0..33usize, slip in 1..10u8,
        ) {
            let boleto = Boleto::issue(cents, FACTOR_EPOCH + chrono::Days::new(days), serial);
            prop_assert_eq!(boleto.line[37..].parse(), Ok(cents));
            prop_assert_eq!(&Boleto::parse_line(&boleto.formatted_line()).unwrap(), &boleto.line);
            prop_assert_eq!(&Boleto::parse_line(&boleto.barcode).unwrap(), &boleto.line);

            let mut line = boleto.line.into_bytes();
            line[at] = b'0' + (line[at] - b'0' + slip) % 10;
            prop_assert_eq!(Boleto::parse_line(str::from_utf8(&line).unwrap()), Err(InvalidBoleto::CheckDigit));
        }
    }
}
