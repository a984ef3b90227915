//! The things that can go wrong, and the gateway's faults that stage them.

use strum::{Display, EnumMessage, EnumString, VariantArray};
use umavez_evidence::{FaultKind, Point};

/// Each variant's comment is also what a report says of it.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Display,
    EnumMessage,
    EnumString,
    VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum StepKind {
    /// The connection breaks before the gateway acts on the request.
    RequestLost,
    /// The payment goes through, but its response is lost.
    ResponseLost,
    /// The payment goes through, but only half of its response arrives.
    ResponseTruncated,
    /// The gateway answers 503 and does nothing.
    ErrorBefore,
    /// The payment goes through, but a proxy answers 504.
    ErrorAfterCommit,
    /// The gateway answers 429, with Retry-After if its API has that header.
    RateLimited,
    /// The gateway cannot record the key, and says so.
    StoreUnavailable,
    /// The connection breaks, and the payment is still in flight when the client comes back.
    InFlight,
    /// The gateway dies mid-payment, and the key stays in flight until its lease ends.
    GatewayCrash,
    /// The payment is declined, or the payout fails.
    Declined,
    /// The network takes a while to decide, and then approves.
    Undecided,
    /// The client is killed once it has paid, before it has the response.
    ClientKilled,
    /// The client runs twice at once, with the same UMAVEZ_ORDER_ID.
    DoubleClick,
    /// Two orders differ only in UMAVEZ_ORDER_ID, and both must be paid.
    TwoOrders,

    /// The gateway takes the key, fails, and answers 500.
    GatewayError,
    /// The gateway knows the key, but cannot find what it made.
    ResultLost,
    /// The payment goes through, but its response comes only after the client has stopped waiting.
    ResponseLate,
    /// The payment is still in flight when the client stops waiting, and goes through later.
    RequestSlow,
    /// A proxy answers 401 once, and the request never reaches the gateway.
    #[strum(serialize = "proxy_401")]
    Proxy401,
    /// A proxy answers 403 once, and the request never reaches the gateway.
    #[strum(serialize = "proxy_403")]
    Proxy403,
    /// A proxy answers 408 once, and the request never reaches the gateway.
    #[strum(serialize = "proxy_408")]
    Proxy408,
    /// The route answers 502 until the client gives up.
    Outage,
    /// The payment goes through with no response, and then the route answers 502 until the client gives up.
    OutageAfterCommit,
    /// The operation stays undecided until the client stops asking, and is then approved.
    LateApproval,
    /// The operation stays undecided until the client stops asking, and is then declined.
    LateDecline,
    /// The client is killed as it sends a request, which the gateway never acts on.
    KilledAtRequest,
    /// A lookup gets no answer.
    LookupLost,
    /// A lookup gets a 503.
    LookupError,
    /// A lookup gets a 429.
    LookupRateLimited,
    /// A lookup's route answers 502 until the client gives up.
    LookupOutage,
    /// The event is delivered twice at once.
    WebhookDuplicate,
    /// The event is delivered, and delivered again later.
    WebhookRepeated,
    /// The event is never delivered.
    WebhookLost,
    /// The event is delivered only after all the later ones.
    WebhookLate,
    /// The event is delivered before the response to the request that caused it.
    WebhookEarly,
    /// Forged events, with a wrong signature and with none, say that the operation is paid. In truth it fails.
    WebhookForged,
    /// The application is killed as soon as it has acknowledged the event.
    KilledAfterWebhook,
    /// The event is delivered, the application restarts, and the event is delivered again.
    WebhookAfterRestart,
    /// The client runs again for the same order, as it does on a reload.
    Reload,
    /// The client runs again for the same order while the operation is still undecided or unpaid.
    ReloadWhileOpen,
    /// The gateway forgets the key, and the client then runs again for the same order.
    KeyExpired,
    /// The Pix or boleto expires unpaid, and the client then runs again for the same order.
    PaymentExpired,
}

/// What a step happens to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Request,
    Event,
    /// It happens once a run has ended, and another run follows.
    Run,
}

impl StepKind {
    pub fn description(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }

    pub(crate) fn target(self) -> Target {
        use StepKind::*;
        match self {
            WebhookDuplicate | WebhookRepeated | WebhookLost | WebhookLate => Target::Event,
            KilledAfterWebhook | WebhookAfterRestart => Target::Event,
            TwoOrders | Reload | KeyExpired | PaymentExpired => Target::Run,
            _ => Target::Request,
        }
    }

    /// The fault that hits the step's request, with its status where it takes one.
    pub(crate) fn fault(self) -> Option<(FaultKind, Option<u16>)> {
        use FaultKind as Fault;
        use StepKind::*;
        Some(match self {
            RequestLost | LookupLost => (Fault::DropRequest, None),
            ResponseLost | OutageAfterCommit => (Fault::DropResponse, None),
            ResponseTruncated => (Fault::TruncateResponse, None),
            ErrorBefore | LookupError => (Fault::Reject, Some(503)),
            ErrorAfterCommit => (Fault::ErrorAfterCommit, Some(504)),
            RateLimited | LookupRateLimited => (Fault::Reject, Some(429)),
            StoreUnavailable => (Fault::StoreUnavailable, None),
            InFlight => (Fault::DropInFlight, None),
            GatewayCrash => (Fault::Crash, None),
            GatewayError => (Fault::Fail, None),
            ResultLost => (Fault::LoseResult, None),
            Declined => (Fault::Decline, None),
            Undecided | LateApproval | LateDecline | WebhookForged | ReloadWhileOpen => {
                (Fault::Undecided, None)
            }
            ClientKilled | ResponseLate | WebhookEarly => (Fault::DelayResponse, None),
            DoubleClick | RequestSlow => (Fault::Hold, None),
            Proxy401 => (Fault::ProxyReject, Some(401)),
            Proxy403 => (Fault::ProxyReject, Some(403)),
            Proxy408 => (Fault::ProxyReject, Some(408)),
            Outage | LookupOutage => (Fault::ProxyReject, Some(502)),
            KilledAtRequest => (Fault::StallRequest, None),
            WebhookDuplicate | WebhookRepeated | WebhookLost | WebhookLate => return None,
            KilledAfterWebhook | WebhookAfterRestart => return None,
            TwoOrders | Reload | KeyExpired | PaymentExpired => return None,
        })
    }

    pub(crate) fn point(self) -> Option<Point> {
        self.fault().map(|(fault, _)| Point::of(fault))
    }

    /// These are tried on every money route, and reported as skipped where they cannot happen.
    pub(crate) fn is_basic(self) -> bool {
        self < Self::TwoOrders
    }

    pub(crate) fn is_on_lookups(self) -> bool {
        use StepKind::*;
        matches!(self, LookupLost | LookupError | LookupRateLimited | LookupOutage)
    }

    pub(crate) fn is_on_webhooks(self) -> bool {
        self.target() == Target::Event || matches!(self, Self::WebhookEarly | Self::WebhookForged)
    }

    pub(crate) fn is_outage(self) -> bool {
        matches!(self, Self::Outage | Self::OutageAfterCommit | Self::LookupOutage)
    }

    /// Whether it is something that payments do every day, with no fault of the network or the shop.
    pub(crate) fn is_ordinary_course(self) -> bool {
        use StepKind::*;
        matches!(self, Declined | Undecided | LateApproval | LateDecline | PaymentExpired)
    }

    pub(crate) fn is_by_proxy(self) -> bool {
        matches!(self, Self::Proxy401 | Self::Proxy403 | Self::Proxy408)
    }

    pub(crate) fn needs_application(self) -> bool {
        matches!(self, Self::KilledAfterWebhook | Self::WebhookAfterRestart)
    }

    /// Whether it starts a second command within a run. The two cannot see each other's answers.
    pub(crate) fn clicks_again(self) -> bool {
        matches!(self, Self::DoubleClick | Self::ReloadWhileOpen)
    }

    /// Whether only playing it shows if a place can meet it.
    pub(crate) fn may_not_apply(self) -> bool {
        matches!(self.point(), Some(Point::Claim | Point::Replay | Point::Processor))
            || self == Self::WebhookEarly
    }

    pub(crate) fn kills(self) -> bool {
        matches!(self, Self::ClientKilled | Self::KilledAtRequest)
    }

    /// Whether the step lasts for as long as the client is prepared to wait.
    pub(crate) fn outwaits_client(self) -> bool {
        use StepKind::*;
        self.is_outage() || matches!(self, ResponseLate | RequestSlow | LateApproval | LateDecline)
    }

    /// Whether a correct client may well stop here, and leave the rest to a person or a later job.
    pub(crate) fn may_stop_client(self) -> bool {
        self.is_outage() || self.is_by_proxy() || self == Self::ResultLost
    }

    /// Why a flow may never meet this step.
    pub(crate) fn unreached(self) -> &'static str {
        use StepKind::*;
        match self {
            StoreUnavailable => "the request has no key to record",
            Declined | Undecided | LateApproval | LateDecline | ReloadWhileOpen => {
                "the request asks nothing of the processor"
            }
            ResultLost => "no replay here can lose its result",
            KeyExpired => "the gateway keeps these keys for ever",
            PaymentExpired => "nothing waits for a payer",
            _ if self.needs_application() => {
                "no such event reaches an application that --start runs"
            }
            _ if self.is_on_webhooks() => "no such event reaches a receiver",
            _ if self.is_on_lookups() => "the client makes no such lookup",
            _ => "the command did not reach this route",
        }
    }
}
