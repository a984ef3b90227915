//! What a verdict says.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};
use utoipa::ToSchema;
use uuid::Uuid;

/// Whether this account's client can pay twice.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Verdict {
    pub result: Outcome,
    /// The gravest first.
    pub findings: Vec<Finding>,
    /// What could not be judged, and why.
    pub notes: Vec<String>,
    /// The journal has dropped its oldest requests.
    pub trimmed: bool,
}

/// `fail` with any error; else `inconclusive` when no payment was attempted or an armed fault never fired.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = VerdictResult)]
pub enum Outcome {
    Pass,
    Fail,
    Inconclusive,
}

impl Outcome {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Pass => 0,
            Self::Fail => 1,
            Self::Inconclusive => 2,
        }
    }
}

/// One rule that the client broke, with the requests that show it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    /// What the client did.
    pub explanation: String,
    /// What it should do instead.
    pub advice: String,
    /// The journal entries that show it, in order of arrival.
    pub request_ids: Vec<Uuid>,
}

impl Finding {
    pub fn new(rule: Rule, explanation: String, advice: String, request_ids: Vec<Uuid>) -> Self {
        Self { rule, severity: rule.severity(), explanation, advice, request_ids }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// An error fails the verdict, and a warning does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

/// The rules, the gravest first. Only `umavez check` reports `unknown_field`, `handler_failed` and the rules
/// about what the client believes: `payment_missing`, `fulfilled_twice`, `paid_order_failed` and `order_left_pending`.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    Display,
    EnumString,
    VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = VerdictRule)]
pub enum Rule {
    DuplicatePayment,
    NewKeyAfterUnknownOutcome,
    BodyChangedOnRetry,
    KeyReused,
    ExpiredKeyReused,
    PaymentMissing,
    WrongAmount,
    FulfilledTwice,
    PaidOrderFailed,
    OrderLeftPending,
    HandlerFailed,
    MissingKey,
    RetryAfterIgnored,
    SpentKeyRetried,
    OutcomeNeverLearnt,
    ReferenceReused,
    UnknownField,
}

impl Rule {
    /// A few words for a heading.
    pub fn title(self) -> &'static str {
        match self {
            Self::DuplicatePayment => "Double payment",
            Self::NewKeyAfterUnknownOutcome => "New key after an unknown outcome",
            Self::BodyChangedOnRetry => "Body changed on a retry",
            Self::KeyReused => "One key for different purchases",
            Self::ExpiredKeyReused => "Expired key used again",
            Self::PaymentMissing => "Payment missing",
            Self::WrongAmount => "Wrong amount",
            Self::FulfilledTwice => "Fulfilled twice",
            Self::PaidOrderFailed => "Paid order taken for failed",
            Self::OrderLeftPending => "Order left pending",
            Self::HandlerFailed => "Webhook handler failed",
            Self::ReferenceReused => "One reference with different amounts",
            Self::UnknownField => "Unknown field",
            Self::MissingKey => "Money moved with no key",
            Self::RetryAfterIgnored => "Retry-After ignored",
            Self::SpentKeyRetried => "Spent key retried",
            Self::OutcomeNeverLearnt => "Outcome never learnt",
        }
    }

    pub fn severity(self) -> Severity {
        match self {
            Self::DuplicatePayment
            | Self::NewKeyAfterUnknownOutcome
            | Self::BodyChangedOnRetry
            | Self::KeyReused
            | Self::ExpiredKeyReused
            | Self::PaymentMissing
            | Self::WrongAmount
            | Self::FulfilledTwice
            | Self::PaidOrderFailed
            | Self::OrderLeftPending
            | Self::HandlerFailed => Severity::Error,
            Self::MissingKey
            | Self::RetryAfterIgnored
            | Self::SpentKeyRetried
            | Self::OutcomeNeverLearnt
            | Self::ReferenceReused
            | Self::UnknownField => Severity::Warning,
        }
    }
}
