//! The ways in which a payment can go wrong.

use std::fmt;

use serde::Serialize;
use umavez_evidence::FaultKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Scenario {
    Clean,
    RequestLost,
    ResponseLost,
    ResponseTruncated,
    ErrorBefore,
    ErrorAfterCommit,
    RateLimited,
    StoreUnavailable,
    InFlight,
    GatewayCrash,
    Declined,
    Undecided,
    ClientKilled,
    DoubleClick,
    TwoOrders,
}

/// A fault's kind, with its status where the default will not do.
pub(crate) type FaultChoice = (FaultKind, Option<u16>);

impl Scenario {
    pub const ALL: [Self; 15] = [
        Self::Clean,
        Self::RequestLost,
        Self::ResponseLost,
        Self::ResponseTruncated,
        Self::ErrorBefore,
        Self::ErrorAfterCommit,
        Self::RateLimited,
        Self::StoreUnavailable,
        Self::InFlight,
        Self::GatewayCrash,
        Self::Declined,
        Self::Undecided,
        Self::ClientKilled,
        Self::DoubleClick,
        Self::TwoOrders,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Clean => "clean",
            Self::RequestLost => "request_lost",
            Self::ResponseLost => "response_lost",
            Self::ResponseTruncated => "response_truncated",
            Self::ErrorBefore => "error_before",
            Self::ErrorAfterCommit => "error_after_commit",
            Self::RateLimited => "rate_limited",
            Self::StoreUnavailable => "store_unavailable",
            Self::InFlight => "in_flight",
            Self::GatewayCrash => "gateway_crash",
            Self::Declined => "declined",
            Self::Undecided => "undecided",
            Self::ClientKilled => "client_killed",
            Self::DoubleClick => "double_click",
            Self::TwoOrders => "two_orders",
        }
    }

    /// What happens to the client.
    pub fn description(self) -> &'static str {
        match self {
            Self::Clean => "Nothing goes wrong.",
            Self::RequestLost => "The connection breaks before the gateway acts on the request.",
            Self::ResponseLost => "The payment goes through, but its response is lost.",
            Self::ResponseTruncated => {
                "The payment goes through, but only half of its response arrives."
            }
            Self::ErrorBefore => "The gateway answers 503 and does nothing.",
            Self::ErrorAfterCommit => "The payment goes through, but a proxy answers 504.",
            Self::RateLimited => "The gateway answers 429, with Retry-After.",
            Self::StoreUnavailable => "The gateway cannot record the key, and says so.",
            Self::InFlight => {
                "The connection breaks, and the payment is still in flight when the client comes back."
            }
            Self::GatewayCrash => {
                "The gateway dies mid-payment, and the key stays in flight until its lease ends."
            }
            Self::Declined => "The payment is declined, or the payout fails.",
            Self::Undecided => "The network takes a while to decide, and then approves.",
            Self::ClientKilled => {
                "The client is killed once it has paid, and run again with the same UMAVEZ_ORDER_ID."
            }
            Self::DoubleClick => "The client runs twice at once, with the same UMAVEZ_ORDER_ID.",
            Self::TwoOrders => "Two orders differ only in UMAVEZ_ORDER_ID, and both must be paid.",
        }
    }

    pub(crate) fn fault(self) -> Option<FaultChoice> {
        let kind = match self {
            Self::Clean | Self::TwoOrders => return None,
            Self::RateLimited => return Some((FaultKind::Reject, Some(429))),
            Self::RequestLost => FaultKind::DropRequest,
            Self::ResponseLost => FaultKind::DropResponse,
            Self::ResponseTruncated => FaultKind::TruncateResponse,
            Self::ErrorBefore => FaultKind::Reject,
            Self::ErrorAfterCommit => FaultKind::ErrorAfterCommit,
            Self::StoreUnavailable => FaultKind::StoreUnavailable,
            Self::InFlight => FaultKind::DropInFlight,
            Self::GatewayCrash => FaultKind::Crash,
            Self::Declined => FaultKind::Decline,
            Self::Undecided => FaultKind::Undecided,
            Self::ClientKilled => FaultKind::DelayResponse,
            Self::DoubleClick => FaultKind::Hold,
        };
        Some((kind, None))
    }

    /// Why a flow may never meet this scenario's fault.
    pub(crate) fn unreached(self) -> &'static str {
        match self {
            Self::StoreUnavailable => "the request has no key to record",
            Self::Declined | Self::Undecided => "the request asks nothing of the processor",
            _ => "the command did not reach this route",
        }
    }
}

impl fmt::Display for Scenario {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
