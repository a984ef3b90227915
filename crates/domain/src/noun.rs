//! What each stored type says about itself, for the code that treats them all alike.

use chrono::{DateTime, Utc};
use uuid::Uuid;

use crate::{Amount, Kind, Payment, Payout, ResourceMeta, Status, Transaction};

/// A type that the gateway stores. No method has a default, so a new one cannot leave one out.
pub trait Noun {
    const KIND: Kind;

    fn state(&self) -> ResourceState<'_>;

    /// The other resources that its own fields name. If its role has a parent, that comes first.
    fn links(&self) -> Vec<Link>;
}

/// The id of another resource, with the kinds that it can be.
pub type Link = (Uuid, &'static [Kind]);

pub enum ResourceState<'a> {
    /// Money coming in.
    Payment(&'a Payment),
    /// Money going out.
    Payout(&'a Payout),
    /// An amount that is owed, with the attempts to collect it.
    Receivable {
        meta: &'a ResourceMeta,
        amount: Amount,
        status: Status,
        transactions: &'a [Transaction],
        /// When it expires, if it ever does.
        due_at: Option<DateTime<Utc>>,
    },
    /// Something that is not about an amount of money. A deleted one can still be read.
    Record { meta: &'a ResourceMeta, is_deleted: bool },
}

/// No link, or one.
pub(crate) fn link_to(id: Option<Uuid>, kinds: &'static [Kind]) -> Vec<Link> {
    Vec::from_iter(id.map(|id| (id, kinds)))
}
