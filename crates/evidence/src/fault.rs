//! The faults that an account can arm.

use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};
use utoipa::ToSchema;

/// | Kind | What the client meets | Money moves |
/// | --- | --- | --- |
/// | `reject` | `status`, before the key is claimed | no |
/// | `drop_request` | no response | no |
/// | `stall_request` | a wait, and then no response | no |
/// | `proxy_reject` | `status`, with a proxy's page | no |
/// | `store_unavailable` | the profile's answer for a key that cannot be recorded | no |
/// | `hold` | a wait, with the key in flight | afterwards |
/// | `drop_in_flight` | no response, with the key in flight | afterwards |
/// | `fail` | 500, after the key is claimed | no |
/// | `crash` | no response, with the key in flight until its lease ends | in `pix`, then |
/// | `decline` | a declined payment or a failed payout | no |
/// | `undecided` | an operation that waits to be settled | later |
/// | `drop_response` | no response | yes |
/// | `truncate_response` | half a body | yes |
/// | `error_after_commit` | `status`, with a proxy's page | yes |
/// | `delay_response` | a late response | yes |
/// | `lose_result` | a replay in `charges` that cannot find its resource | earlier |
/// | `webhook_duplicate` | an event sent twice | |
/// | `webhook_drop` | an event never sent | |
/// | `webhook_hold` | an event held until released | |
/// | `webhook_early` | an event that beats the response | |
/// | `webhook_repeat` | an event sent again after it was acknowledged | |
/// | `forge_event` | forged events that say that an open operation is paid | no |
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
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FaultKind {
    Reject,
    DropRequest,
    StoreUnavailable,
    Hold,
    DropInFlight,
    Fail,
    Crash,
    Decline,
    Undecided,
    DropResponse,
    TruncateResponse,
    ErrorAfterCommit,
    DelayResponse,
    LoseResult,
    WebhookDuplicate,
    WebhookDrop,
    WebhookHold,
    WebhookEarly,
    StallRequest,
    ProxyReject,
    WebhookRepeat,
    ForgeEvent,
}

impl FaultKind {
    /// Whether the gateway never has an answer for a request that it hits.
    pub fn cuts_off(self) -> bool {
        matches!(self, Self::DropRequest | Self::StallRequest | Self::Crash)
    }

    /// Whether it makes a request wait until it is released, or for the fault's `ms`.
    pub fn waits(self) -> bool {
        matches!(self, Self::StallRequest | Self::Hold | Self::DropInFlight | Self::DelayResponse)
    }
}

/// What a fault does, and to which requests or events.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FaultPlan {
    pub kind: FaultKind,
    pub method: String,
    pub path: Option<String>,
    pub event: Option<String>,
    pub status: Option<u16>,
    pub wait_ms: Option<u32>,
}

/// A place where faults strike, in the order in which a request passes them.
/// Those of one point exclude each other; those of different points
/// can all hit one request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Point {
    Arrival,
    Claim,
    Replay,
    Hold,
    Abort,
    Processor,
    Delay,
    Response,
    /// After an answer that leaves a new operation open.
    Forgery,
    EventTiming,
    EventCopies,
}

impl Point {
    pub fn of(kind: FaultKind) -> Self {
        use FaultKind::*;
        match kind {
            Reject | ProxyReject | DropRequest | StallRequest => Self::Arrival,
            StoreUnavailable => Self::Claim,
            LoseResult => Self::Replay,
            Hold | DropInFlight => Self::Hold,
            Fail | Crash => Self::Abort,
            Decline | Undecided => Self::Processor,
            DelayResponse => Self::Delay,
            DropResponse | TruncateResponse | ErrorAfterCommit => Self::Response,
            ForgeEvent => Self::Forgery,
            WebhookDrop | WebhookHold | WebhookEarly | WebhookRepeat => Self::EventTiming,
            WebhookDuplicate => Self::EventCopies,
        }
    }

    pub fn is_on_events(self) -> bool {
        matches!(self, Self::EventTiming | Self::EventCopies)
    }
}
