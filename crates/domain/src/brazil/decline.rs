use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

use super::Brand;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, EnumString, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DeclineReason {
    Generic,
    InsufficientFunds,
    StolenCard,
    ExpiredCard,
    /// The buyer failed the 3DS challenge.
    AuthenticationFailed,
    /// The issuer wants a 3DS challenge, and the buyer is not there to take it.
    AuthenticationRequired,
    LostCard,
    SuspectedFraud,
    AmountLimit,
    WrongSecurityCode,
    SystemFailure,
}

impl DeclineReason {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// An issuer's refusal, as standardised by ABECS, the Brazilian card industry's association.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decline {
    pub code: &'static str,
    pub reason: DeclineReason,
    /// Whether the same card may be tried again, as a new payment.
    pub retryable: bool,
}

impl Decline {
    pub fn new(reason: DeclineReason, brand: Brand) -> Self {
        use Brand::{Amex, Elo, Mastercard};
        use DeclineReason::*;

        let (code, retryable) = match (reason, brand) {
            // Assumed: a challenge, and a limit at Amex, are reported with the generic code.
            (Generic | AuthenticationFailed | AuthenticationRequired, Amex) => ("100", true),
            (SuspectedFraud | AmountLimit, Amex) => ("100", true),
            (Generic | AuthenticationFailed | AuthenticationRequired, _) => ("05", true),
            (InsufficientFunds, Amex) => ("116", true),
            (InsufficientFunds, _) => ("51", true),
            (StolenCard | LostCard, Amex) => ("200", false),
            (StolenCard, _) => ("43", false),
            (LostCard, _) => ("41", false),
            (ExpiredCard, Amex) => ("101", false),
            (ExpiredCard, _) => ("54", false),
            (SuspectedFraud | WrongSecurityCode, Mastercard) => ("63", true),
            (SuspectedFraud, _) => ("59", true),
            (AmountLimit, _) => ("61", true),
            (WrongSecurityCode, Amex) => ("122", false),
            (WrongSecurityCode, Elo) => ("63", false),
            (WrongSecurityCode, _) => ("N7", false),
            (SystemFailure, Amex) => ("911", true),
            (SystemFailure, _) => ("96", true),
        };
        Self { code, reason, retryable }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reason_has_its_abecs_code_and_one_name() {
        for (reason, visa, amex, retryable) in [
            (DeclineReason::Generic, "05", "100", true),
            (DeclineReason::InsufficientFunds, "51", "116", true),
            (DeclineReason::StolenCard, "43", "200", false),
            (DeclineReason::ExpiredCard, "54", "101", false),
            (DeclineReason::AuthenticationFailed, "05", "100", true),
            (DeclineReason::LostCard, "41", "200", false),
            (DeclineReason::SuspectedFraud, "59", "100", true),
            (DeclineReason::WrongSecurityCode, "N7", "122", false),
            (DeclineReason::SystemFailure, "96", "911", true),
        ] {
            assert_eq!(
                Decline::new(reason, Brand::Visa),
                Decline { code: visa, reason, retryable }
            );
            assert_eq!(
                Decline::new(reason, Brand::Amex),
                Decline { code: amex, reason, retryable }
            );
            assert_eq!(serde_json::to_value(reason).unwrap(), reason.as_str());
        }
    }
}
