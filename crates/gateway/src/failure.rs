//! Every way that a request can fail. Each profile gives a cause its own status and code.

use umavez_domain::{IllegalState, Refusal, WrongKind};
use umavez_postgres::{MAX_PAGE_MIB, StoreError};

use crate::ProcessorError;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Cause {
    Unauthenticated,
    NotFound,
    WrongMethod,
    SlowBody,
    BodyTooLarge,
    WrongContentType,
    Invalid,
    /// A control request that the present state does not allow.
    Conflict,
    KeyRequired,
    KeyInvalid,
    /// The header and the body carry different keys.
    KeysDiffer,
    KeyInFlight,
    KeyMismatch,
    KeySpent,
    ResultLost,
    /// The key's record cannot be read or written.
    KeyStoreUnavailable,
    Declined,
    InsufficientBalance,
    ExceedsCharge,
    InvalidState,
    RefundExceedsPayment,
    RefundWindowClosed,
    SplitExceedsNet,
    ThreeDsSessionUsed,
    ThreeDsSessionMismatch,
    AccountReset,
    RateLimited,
    Unavailable,
    Internal,
}

/// The message is for the integrator. It never repeats a value from the request.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub cause: Cause,
    pub message: String,
    /// The path of the field at fault, where there is one.
    pub field: Option<String>,
    /// What is wrong with that field, where the reader of the body refused it.
    pub flaw: Option<Flaw>,
    /// The profile's own code, where it is finer than the cause's.
    pub code: Option<&'static str>,
    /// The business rule that refused it, where one did.
    pub refusal: Option<Refusal>,
    /// Chosen by a fault, in place of the cause's own.
    pub status: Option<u16>,
    /// The request ran, and its work may have committed.
    pub is_in_doubt: bool,
    pub(crate) store: Option<StoreTrouble>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Missing,
    /// The route has no such field.
    Unknown,
    /// Its value has the wrong type or form, or is out of range.
    Value,
}

/// What the database did, where that decides what may be done next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StoreTrouble {
    /// It gave no answer, so a write may have committed, and another would only wait.
    Unreachable,
    /// A lock or a statement timed out, and nothing committed.
    Busy,
    /// Another holder has taken this request's key over.
    Fenced,
}

impl Cause {
    /// The request was well formed, and the state of things refused it.
    pub fn is_business_rule(self) -> bool {
        matches!(
            self,
            Self::InsufficientBalance
                | Self::ExceedsCharge
                | Self::InvalidState
                | Self::RefundExceedsPayment
                | Self::RefundWindowClosed
                | Self::SplitExceedsNet
                | Self::ThreeDsSessionUsed
                | Self::ThreeDsSessionMismatch
        )
    }

    pub fn because(self, message: impl Into<String>) -> Failure {
        let message = message.into();
        Failure {
            cause: self,
            message,
            field: None,
            flaw: None,
            code: None,
            refusal: None,
            status: None,
            is_in_doubt: false,
            store: None,
        }
    }
}

impl Failure {
    pub fn not_found(what: &str) -> Self {
        Cause::NotFound.because(format!("there is no such {what} in this account"))
    }

    pub fn internal() -> Self {
        Cause::Internal.because("the gateway failed before it recorded anything")
    }

    #[must_use]
    pub fn at(self, field: impl Into<String>) -> Self {
        Self { field: Some(field.into()), ..self }
    }

    #[must_use]
    pub fn with_flaw(self, flaw: Flaw) -> Self {
        Self { flaw: Some(flaw), ..self }
    }

    #[must_use]
    pub fn with_code(self, code: &'static str) -> Self {
        Self { code: Some(code), ..self }
    }

    pub(crate) fn key_store_unavailable() -> Self {
        Cause::KeyStoreUnavailable
            .because("the idempotency key could not be read or recorded; retry with the same key")
    }

    /// A fault closed the connection, so this reaches nobody.
    pub(crate) fn connection_closed() -> Self {
        Cause::Internal.because("the connection was closed")
    }

    pub(crate) fn is_store_unreachable(&self) -> bool {
        self.store == Some(StoreTrouble::Unreachable)
    }

    pub(crate) fn is_fenced(&self) -> bool {
        self.store == Some(StoreTrouble::Fenced)
    }

    /// To a request with a key, a database that is gone or busy is an unavailable key store.
    #[must_use]
    pub fn for_keyed_request(self) -> Self {
        match self.store {
            Some(_) => Self { store: self.store, ..Self::key_store_unavailable() },
            None => self,
        }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        let cause = match refusal {
            Refusal::InsufficientBalance { .. } => Cause::InsufficientBalance,
            Refusal::ExceedsCharge { .. } => Cause::ExceedsCharge,
            Refusal::ChargeCanceled
            | Refusal::ChargeRefunded
            | Refusal::BeingSent
            | Refusal::CodeNotPayable
            | Refusal::WrongCurrency { .. }
            | Refusal::TooManyTransactions { .. }
            | Refusal::ChargeHoldsMoney
            | Refusal::ChargeConfirmed
            | Refusal::ChargeChanged
            | Refusal::NoPaymentMethod
            | Refusal::AmountOutOfRange
            | Refusal::AmountTooSmall { .. }
            | Refusal::TooMuchMetadata
            | Refusal::MethodSpent
            | Refusal::MethodExpired
            | Refusal::MethodOfAnotherCustomer
            | Refusal::MethodNotAttached
            | Refusal::MethodNotAllowed
            | Refusal::NoMethodAllowed
            | Refusal::OnlyCardsAreHeld
            | Refusal::NotCapturable
            | Refusal::CaptureExceedsAuthorization { .. }
            | Refusal::NotPayable
            | Refusal::Ended
            | Refusal::NotRefundable => Cause::InvalidState,
            Refusal::RefundExceedsPayment { .. } => Cause::RefundExceedsPayment,
            Refusal::CardDeclined(_) => Cause::Declined,
            Refusal::RefundWindowClosed => Cause::RefundWindowClosed,
            Refusal::SplitExceedsNet { .. } => Cause::SplitExceedsNet,
            Refusal::ThreeDsSessionUsed => Cause::ThreeDsSessionUsed,
            Refusal::ThreeDsSessionMismatch => Cause::ThreeDsSessionMismatch,
        };
        let failure = cause.because(refusal.to_string());
        Self { refusal: Some(refusal), ..failure }
    }
}

impl From<WrongKind> for Failure {
    fn from(wrong: WrongKind) -> Self {
        Cause::NotFound.because(wrong.to_string())
    }
}

impl From<IllegalState> for Failure {
    fn from(illegal: IllegalState) -> Self {
        StoreError::Failed(illegal.to_string()).into()
    }
}

/// Only calls that move no money, and jobs that will be retried, fail this way.
impl From<ProcessorError> for Failure {
    fn from(error: ProcessorError) -> Self {
        tracing::warn!(%error);
        Cause::Unavailable.because("the card network or the bank did not answer")
    }
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Unreachable(_) => {
                tracing::warn!(%error);
                Self {
                    store: Some(StoreTrouble::Unreachable),
                    ..Cause::Unavailable.because("the gateway got no answer from its database")
                }
            }
            StoreError::Busy(_) => {
                tracing::warn!(%error);
                Self {
                    store: Some(StoreTrouble::Busy),
                    ..Cause::Unavailable.because("the gateway was too busy, and recorded nothing")
                }
            }
            StoreError::Failed(_) => {
                tracing::error!(%error);
                Self::internal()
            }
            StoreError::AccountGone => Cause::AccountReset
                .because("the account was reset or deleted while this request ran"),
            StoreError::PageTooLarge => {
                let message = format!(
                    "this page holds more than {MAX_PAGE_MIB} MiB, so ask for a smaller limit"
                );
                Cause::Invalid.because(message).at("limit")
            }
            StoreError::Fenced => {
                Self { store: Some(StoreTrouble::Fenced), ..Self::key_store_unavailable() }
            }
        }
    }
}

/// Only stored JSON is read here, so this is our fault and not the caller's.
impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        StoreError::Failed(error.to_string()).into()
    }
}
