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
        let (code, amex_code, retryable) = match reason {
            // Assumed: a failed challenge is reported with the generic code.
            DeclineReason::Generic | DeclineReason::AuthenticationFailed => ("05", "100", true),
            DeclineReason::InsufficientFunds => ("51", "116", true),
            DeclineReason::StolenCard => ("43", "200", false),
            DeclineReason::ExpiredCard => ("54", "101", false),
        };
        Self { code: if brand == Brand::Amex { amex_code } else { code }, reason, retryable }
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
