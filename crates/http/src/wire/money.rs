//! Amounts and rates.

use umavez_domain::{Amount, Rate, hundredths};

use super::number::{number_refusal, two_decimals};
use super::{field, integer_field};
use crate::input::{ROLE, Role};

integer_field!(
    Centavos(Amount),
    min = 1,
    max = Amount::MAX_CENTS,
    { "format": "int64", "description": "In centavos.", ROLE: Role::Amount },
    note = ", in centavos",
    into = |cents| Amount::from_cents(cents).ok()
);

field!(
    Reais(Amount),
    { "type": "number", "minimum": 0.01, "maximum": 99_999_999.99, "description": "In reais, with at most two decimals. Any other spelling of the same double, such as 59.899999999999999, is accepted too." },
    |json| {
        let amount = two_decimals(json).and_then(|reais| Amount::from_reais(reais).ok());
        amount.ok_or_else(|| number_refusal(json, 2, "must be a number of reais from 0.01 to 99999999.99, with at most two decimals"))
    }
);

field!(
    Percentage(Rate),
    { "type": "number", "minimum": 0.01, "maximum": 100, "description": "With at most two decimals." },
    |json| {
        let rate = two_decimals(json).and_then(hundredths).filter(|bps| *bps > 0).and_then(Rate::from_bps);
        rate.ok_or_else(|| number_refusal(json, 2, "must be a number from 0.01 to 100, with at most two decimals"))
    }
);

#[cfg(test)]
mod tests {
    use super::*;

    fn reais(json: &str) -> Option<i64> {
        serde_json::from_str::<Reais>(json).ok().map(|reais| reais.0.cents())
    }

    #[test]
    fn every_spelling_of_an_amount_is_read_exactly() {
        assert_eq!(["149.9", "149.90", "1.499e2", "14990E-2"].map(reais), [Some(14990); 4]);
        assert_eq!(["8.20", "19.99", "7"].map(reais), [820, 1999, 700].map(Some));
    }

    #[test]
    fn a_double_is_its_amount_in_any_number_of_digits_and_its_neighbours_are_none() {
        for cents in (1..2_000).chain(Amount::MAX_CENTS - 2_000..=Amount::MAX_CENTS) {
            let double: f64 = format!("{cents}e-2").parse().unwrap();
            for digits in [16, 28, 80] {
                assert_eq!(reais(&format!("{double:.digits$e}")), Some(cents));
                assert_eq!(reais(&format!("{:.digits$e}", double.next_up())), None);
                assert_eq!(reais(&format!("{:.digits$e}", double.next_down())), None);
            }
        }
    }

    #[test]
    fn nothing_is_rounded_into_an_amount() {
        let long = "1.0000000000000002220446049250313080847";
        for json in [
            "1.005",
            "\"1.00\"",
            "1e999999",
            "1e-999999",
            "1e99999999999999999999",
            long,
            &format!("{long}e0"),
        ] {
            assert_eq!(reais(json), None, "{json}");
        }
    }
}
