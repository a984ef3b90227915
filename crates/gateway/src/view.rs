//! What rendering a resource depends on, besides the resource.

use umavez_domain::{Payment, Refund, Resource};
use umavez_postgres::Related;
use uuid::Uuid;

pub const PAYER_PREFIX: &str = "/payer/";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    /// The answer to the request with this id, which has just run.
    First(Uuid),
    Replay,
    Lookup,
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub occasion: Occasion,
    /// With no final slash.
    pub public_url: &'a str,
    /// The profile's own names for the links that the request wants shown whole.
    pub expand: &'a [String],
    /// All that the resource links to, if `expand` has anything.
    pub related: &'a [Resource],
    /// For each payment that has more refunds than `related` holds, how many more.
    pub older_refunds: &'a [(Uuid, usize)],
}

impl<'a> View<'a> {
    pub(crate) fn with(self, related: &'a Related) -> Self {
        Self { related: &related.resources, older_refunds: &related.older_refunds, ..self }
    }

    pub fn payer_url(&self, payment: &Payment) -> String {
        format!("{}{}", self.public_url, payer_path(payment))
    }

    pub fn find(&self, id: Uuid) -> Option<&'a Resource> {
        self.related.iter().find(|resource| resource.id() == id)
    }

    /// It counts those that are too old for [`View::refunds_of`] too.
    pub fn refund_count(&self, payment_id: Uuid) -> usize {
        let older = self.older_refunds.iter().find(|(id, _)| *id == payment_id);
        self.refunds_of(payment_id).len() + older.map_or(0, |(_, count)| *count)
    }

    /// Its latest refunds, oldest first.
    pub fn refunds_of(&self, payment_id: Uuid) -> Vec<&'a Refund> {
        let mut refunds = Vec::from_iter(self.related.iter().filter_map(|each| {
            let Resource::Refund(refund) = each else { return None };
            (refund.payment_id == payment_id).then_some(&**refund)
        }));
        refunds.sort_unstable_by_key(|refund| refund.payout.meta.id);
        refunds
    }
}

/// The payer's page for a payment. Whoever has its last segment can pay or fail the payment.
pub fn payer_path(payment: &Payment) -> String {
    format!("{PAYER_PREFIX}{}/{}", payment.meta.id, payment.payer_secret.simple())
}
