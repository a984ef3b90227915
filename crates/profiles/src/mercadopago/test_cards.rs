//! The holder names and card numbers that choose an outcome, and each API's word for a decline.

use umavez_domain::TestOutcome::{
    self, Approve, Challenge, Decline, DeclineAfterChallenge, Undecided,
};
use umavez_domain::brazil::DeclineReason::{
    self, AuthenticationFailed, AuthenticationRequired, ExpiredCard, Generic, InsufficientFunds,
    StolenCard,
};
use umavez_domain::brazil::{Brand, CardNumber};

/// The `status_detail` of one decline.
#[derive(Clone, Copy)]
pub struct Rejection {
    pub in_payments: &'static str,
    pub in_orders: &'static str,
}

/// The holder's first name, the reason, and the words of Payments and of Orders. The first row of
/// each reason also words a decline that no name chose.
const DECLINES: [(&str, DeclineReason, &str, &str); 16] = [
    ("OTHE", Generic, "cc_rejected_other_reason", "rejected_by_issuer"),
    ("CALL", Generic, "cc_rejected_call_for_authorize", "required_call_for_authorize"),
    ("FUND", InsufficientFunds, "cc_rejected_insufficient_amount", "insufficient_amount"),
    ("SECU", Generic, "cc_rejected_bad_filled_security_code", "bad_filled_card_data"),
    ("EXPI", ExpiredCard, "cc_rejected_bad_filled_date", "bad_filled_card_data"),
    ("FORM", Generic, "cc_rejected_bad_filled_other", "bad_filled_card_data"),
    ("CARD", Generic, "cc_rejected_bad_filled_card_number", "bad_filled_card_data"),
    ("INST", Generic, "cc_rejected_invalid_installments", "invalid_installments"),
    ("DUPL", Generic, "cc_rejected_duplicated_payment", "processing_error"),
    ("LOCK", Generic, "cc_rejected_card_disabled", "card_disabled"),
    ("CTNA", Generic, "cc_rejected_card_type_not_allowed", "rejected_by_issuer"),
    ("ATTE", Generic, "cc_rejected_max_attempts", "max_attempts_exceeded"),
    ("BLAC", StolenCard, "cc_rejected_blacklist", "high_risk"),
    ("UNSU", Generic, "cc_rejected_other_reason", "processing_error"),
    ("OTHE-NAUT", AuthenticationFailed, "cc_rejected_3ds_challenge", "3ds_challenge_failed"),
    // No first name is a space. This row words the decline of a challenge that the shop does not allow.
    (" ", AuthenticationRequired, "cc_rejected_3ds_mandatory", "rejected_by_issuer"),
];

/// `None` leaves the outcome to the sandbox's own test numbers.
pub fn outcome(number: &CardNumber, holder: &str) -> Option<TestOutcome> {
    match (number.digits(), first_name(holder)) {
        ("5483928164574623", _) | (_, "APRO-CHOK") => Some(Challenge),
        ("5361956806117557", _) | (_, "OTHE-CHNO") => {
            Some(DeclineAfterChallenge(AuthenticationFailed))
        }
        (_, "APRO-AUTH" | "APRO-ATMT" | "APRO") => Some(Approve),
        (_, "CONT") => Some(Undecided),
        (_, name) => DECLINES.iter().find(|row| row.0 == name).map(|row| Decline(row.1)),
    }
}

/// A fault or an old expiry date may decline a card for another reason than its holder's name.
pub fn rejection(reason: DeclineReason, holder: &str) -> Rejection {
    let mut rows = DECLINES.iter().filter(|row| row.1 == reason);
    let named = rows.clone().find(|row| row.0 == first_name(holder));
    let &(.., in_payments, in_orders) = named.or(rows.next()).unwrap_or(&DECLINES[0]);
    Rejection { in_payments, in_orders }
}

/// The `payment_method_id` of a credit card.
pub fn brand(number: &CardNumber) -> &'static str {
    match number.brand() {
        Brand::Visa => "visa",
        Brand::Amex => "amex",
        Brand::Elo => "elo",
        Brand::Hipercard => "hipercard",
        // The provider's best-known test Mastercard begins with 5031, outside the brand's ranges.
        Brand::Mastercard | Brand::Unknown => "master",
    }
}

fn first_name(holder: &str) -> &str {
    holder.split_whitespace().next().unwrap_or_default()
}
