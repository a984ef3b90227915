//! The business rules that can turn down a well-formed request.

use crate::Currency;
use crate::brazil::DeclineReason;

/// Each profile maps these to its own codes. The message is for the integrator.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("the balance has {available_cents} centavos available, and this needs {needed_cents}")]
    InsufficientBalance { available_cents: i64, needed_cents: i64 },
    #[error(
        "the payments exceed the {open_cents} centavos of this charge that are neither paid nor awaited"
    )]
    ExceedsCharge { open_cents: i64 },
    #[error("the charge is canceled")]
    ChargeCanceled,
    #[error("the charge is refunded, and takes no more payments")]
    ChargeRefunded,
    #[error("a charge holds at most {most} transactions")]
    TooManyTransactions { most: usize },
    #[error("a charge cannot be canceled while it holds paid money or an undecided card")]
    ChargeHoldsMoney,
    #[error("the charge is paid or is being paid, so its amount and method are fixed")]
    ChargeConfirmed,
    #[error("another request changed the charge while this one was confirming it")]
    ChargeChanged,
    #[error("the charge has no payment method to pay with")]
    NoPaymentMethod,
    #[error("the amount must be from 1 to {} cents", crate::Amount::MAX_CENTS)]
    AmountOutOfRange,
    #[error("the amount must be at least {least_cents} cents")]
    AmountTooSmall { least_cents: i64 },
    #[error("metadata holds at most {} keys", crate::MerchantFields::MAX_METADATA_KEYS)]
    TooMuchMetadata,
    #[error("the payment method was used or detached, and cannot be used again")]
    MethodSpent,
    #[error("the payment method has expired")]
    MethodExpired,
    #[error("the payment method belongs to another customer")]
    MethodOfAnotherCustomer,
    #[error("the payment method is not attached to the customer")]
    MethodNotAttached,
    #[error("the charge does not take this kind of payment method")]
    MethodNotAllowed,
    #[error("with the limits that the charge already has, no kind of payment method is left")]
    NoMethodAllowed,
    #[error("only a card can be authorized now and captured later")]
    OnlyCardsAreHeld,
    #[error("the issuer declined the card")]
    CardDeclined(DeclineReason),
    #[error("only an authorized card can be captured")]
    NotCapturable,
    #[error("at most the {authorized_cents} cents that were authorized can be captured")]
    CaptureExceedsAuthorization { authorized_cents: i64 },
    #[error("only an authorized card, or a pending Pix or boleto, can be paid")]
    NotPayable,
    #[error("the operation has ended")]
    Ended,
    #[error("the payout is being sent, so only the bank's answer can end it")]
    BeingSent,
    #[error(
        "this BR Code cannot be paid: it was paid or canceled, has expired, or was never issued"
    )]
    CodeNotPayable,
    #[error("the amount must be in {expected}")]
    WrongCurrency { expected: Currency },
    #[error("only a paid payment can be refunded")]
    NotRefundable,
    #[error("the refund exceeds the payment: {refundable_cents} centavos are left to refund")]
    RefundExceedsPayment { refundable_cents: i64 },
    #[error("a Pix can be refunded for 90 days after it was paid")]
    RefundWindowClosed,
    #[error("split gives away more than the net amount of {net_cents} centavos")]
    SplitExceedsNet { net_cents: i64 },
    #[error("this 3DS session was used; open a new one for each attempt")]
    ThreeDsSessionUsed,
    #[error("this 3DS session was opened for another card token or amount")]
    ThreeDsSessionMismatch,
}
