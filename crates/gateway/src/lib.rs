//! The use cases of Umavez. Nothing here knows HTTP or branches on a profile: a [`Profile`] renders
//! answers and webhooks, and a [`Route`] says what its idempotency key means.
//!
//! To follow a payment, start at [`ActiveRequest::run`].

#![warn(clippy::wildcard_enum_match_arm)]

mod accounts;
mod admission;
mod card_tokens;
mod charges;
mod clock;
mod customers;
mod evidence;
mod failure;
mod faults;
mod gateway;
mod jobs;
mod journal;
mod kept;
mod metrics;
mod outcome;
mod payer;
mod payments;
mod payouts;
mod processor;
mod profile;
mod receivers;
mod records;
mod request;
mod run;
mod semaphores;
mod start;
mod submissions;
mod target;
mod timeline;
mod unit_of_work;
mod view;
mod webhooks;

pub use accounts::{
    Credentials, DEMO_ADMIN_TOKEN, DEMO_API_KEY, NewAccount, OpenedAccount, check_api_key,
    random_api_key,
};
pub use card_tokens::{OpenThreeDsSession, TokenizeCard};
pub use charges::{
    CancelCharge, ChangeCharge, ChargeAction, ChargeChange, CreateCharge, MerchantCheck, PayCharge,
    PlanCharge,
};
pub use clock::{ClockState, MAX_CLOCK_LEAD};
pub use customers::{
    Attachment, CustomerChange, DefaultMethod, DeleteCustomer, MethodSource, NewMethodDetails,
    NewPaymentMethod, SaveCustomer, SavePaymentMethod,
};
pub use evidence::InTurn;
pub use failure::{Cause, Failure, Flaw};
pub use faults::Point;
pub use gateway::{Config, Gateway};
pub use kept::KeptUseCase;
pub use payer::{PayerAction, SettlementOutcome};
pub use payments::{
    CancelPayment, CapturePayment, CardSource, CollectPayment, CreatePaymentIntent,
    CreatePixCharge, PaymentRequest,
};
pub use payouts::{RefundPayment, TransferPix, Withdraw};
pub use processor::{
    Authorization, AuthorizationRequest, Processor, ProcessorError, Recipient, Simulator,
};
pub use profile::{Answer, KeySource, KeyUse, Message, Notice, Profile, Route, Rules};
pub use receivers::{
    CONTAINER_NAMES_FOR_HOST, check_receiver, check_secret, hex_signature, standard_headers,
};
pub use request::{ActiveRequest, Delivery, Request, RequestLine};
pub use run::Command;
pub use semaphores::Semaphores;
pub use submissions::FORM_LIFETIME;
pub use target::Target;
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
pub use webhooks::{ForgedEvent, receiver};
