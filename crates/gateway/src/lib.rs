//! The use cases of Umavez. Nothing here knows HTTP or branches on a profile: a [`Profile`] renders
//! answers and webhooks, and a [`Route`] says what its idempotency key means.
//!
//! To follow a payment, start at [`ActiveRequest::run`].
//!
//! The body of an `async fn` is compiled again in every crate that awaits it, with all that it awaits
//! in turn. So those that other crates call are `#[boxed]`, which has them compiled once, here.

mod accounts;
mod admission;
mod clock;
mod command;
mod evidence;
mod failure;
mod faults;
mod gateway;
mod jobs;
mod metrics;
mod payer;
mod processor;
mod profile;
mod records;
mod request;
mod semaphores;
mod submissions;
mod timeline;
mod unit_of_work;
mod use_cases;
mod view;
mod webhooks;

pub use accounts::{
    Credentials, DEMO_ADMIN_TOKEN, DEMO_API_KEY, NewAccount, OpenedAccount, check_api_key,
    random_api_key,
};
use async_recursion::async_recursion as boxed;
pub use clock::{ClockState, MAX_CLOCK_LEAD};
pub use command::{
    Attachment, CardSource, ChargeAction, ChargeChange, Command, CustomerChange, DefaultMethod,
    MethodSource, NewMeans, NewPaymentMethod, PaymentRequest, RefundRequest, Target,
};
pub use evidence::InTurn;
pub use failure::{Cause, Failure, Flaw};
pub use faults::Point;
pub use gateway::{Config, Gateway};
pub use payer::{PayerAction, SettlementOutcome};
pub use processor::{
    Authorization, AuthorizationRequest, Processor, ProcessorError, Recipient, Simulator,
};
pub use profile::{Answer, KeySource, KeyUse, Message, Notice, Profile, Route, Rules};
pub use request::{ActiveRequest, Delivery, Request, RequestLine};
pub use semaphores::Semaphores;
pub use submissions::FORM_LIFETIME;
pub use timeline::{
    Coverage, Flag, PurchaseHistory, SearchResults, Timeline, VerdictView, short_id,
};
pub use umavez_evidence::{Evidence, Told};
pub use umavez_postgres::{
    Account, Audit, Bodies, Decision, DeliveryAttempt, DeliveryState, Event, EventSummary, Fault,
    FaultHolds, FaultKind, FaultPlan, Filter, JournalEntry, JournalFilter, Journalled, LedgerEntry,
    Page, Paging, PaymentDate, PaymentSearch, Purchase, RequestHold, Settings, SettingsChange,
};
pub use view::{Occasion, PAYER_PREFIX, View, payer_path};
pub use webhooks::{
    CONTAINER_NAMES_FOR_HOST, ForgedEvent, check_receiver, check_secret, hex_signature, receiver,
    standard_headers,
};
