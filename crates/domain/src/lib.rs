//! Payments as values and state machines. Nothing here does I/O or reads a clock: time and ids
//! are arguments.
//!
//! Two state machines move all the money, and each noun of the product is built on one of them:
//!
//! | State machine | Nouns |
//! | --- | --- |
//! | [`Payment`]: money coming in | [`Transaction`] (part of a [`Charge`] or a [`PlannedCharge`]), [`PaymentIntent`], [`PixCharge`] |
//! | [`Payout`]: money going out | [`Refund`], [`Withdrawal`], [`PixTransfer`] |
//!
//! A [`Customer`], a [`PaymentMethod`], a [`CardToken`] and a [`ThreeDsSession`] move none.
//! Each of these is a [`Noun`], and a [`Resource`] is any one of them.

#![warn(clippy::wildcard_enum_match_arm)]

pub mod brazil;
mod card;
mod card_token;
mod charge;
mod customer;
mod kind;
mod ledger;
mod merchant;
mod meta;
mod money;
mod noun;
pub mod numeric_id;
mod payment;
mod payment_intent;
mod payment_method;
mod payout;
mod pix_charge;
mod pix_transfer;
mod planned_charge;
mod refund;
mod refusal;
mod resource;
mod split;
mod status;
mod three_ds_session;
mod transaction;
mod withdrawal;

pub use card::{Card, Expiry, TestOutcome, VaultedCard};
pub use card_token::CardToken;
pub use charge::Charge;
pub use customer::Customer;
pub use kind::{Kind, Role};
pub use ledger::{Entry, LedgerAccount, Posting};
pub use merchant::{Buyer, Fields, MerchantChange, MerchantFields};
pub use meta::ResourceMeta;
pub use money::{Amount, Currency, InvalidAmount, InvalidCurrency, Price, Rate, hundredths, reais};
pub use noun::{Link, Noun, ResourceState};
pub use payment::{
    CardEntry, CardPayment, IllegalState, Instrument, Lifetimes, Method, NewPayment, Paid, Payment,
    PaymentParts, PaymentState, PixCode, Terms, Transition, UsedMethod,
};
pub use payment_intent::PaymentIntent;
pub use payment_method::{MethodDetails, MethodState, PaymentMethod};
pub use payout::{Outlook, Payout, PayoutSchedule, PayoutState};
pub use pix_charge::PixCharge;
pub use pix_transfer::{Destination, PixTransfer};
pub use planned_charge::{AttemptChange, AttemptSettings, PlannedCharge};
pub use refund::{NewRefund, Refund};
pub use refusal::Refusal;
pub use resource::{Resource, WrongKind};
pub use split::{Portion, Share, SplitRule};
pub use status::{Standing, Status};
pub use three_ds_session::ThreeDsSession;
pub use transaction::{Transaction, Transactions};
pub use withdrawal::Withdrawal;
