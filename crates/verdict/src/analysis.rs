//! The evidence, arranged for the rules to read.

use std::collections::HashMap;

use chrono::TimeDelta;
use uuid::Uuid;

use crate::attempt::{self, PaymentAttempt};
use crate::knowledge::Knowledge;
use crate::observations::Observations;
use crate::purchase::Purchases;
use crate::{
    Evidence, Expectation, Kind, Movement, Operation, Request, Standing, Time, amounts_of, fit,
};

/// How many orders the requests are for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Orders {
    #[default]
    Unknown,
    /// Every request is for one order, so a changed name or description hides no retry.
    One,
}

/// What is known from outside the evidence.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    pub orders: Orders,
    pub expected: &'a [Expectation],
    /// When each later run of the client sent its first request. It remembers no earlier answer.
    pub reruns_at: &'a [Time],
}

impl Context<'_> {
    /// Whether an order is declared to have several parts, and these amounts are among them.
    pub(crate) fn are_parts(&self, kind: Kind, amounts: impl IntoIterator<Item = i64>) -> bool {
        let parts = amounts_of(self.expected, Movement::of(kind));
        parts.len() > 1 && fit(amounts, &parts)
    }

    pub(crate) fn in_one_run(&self, earlier: &Request, later: &Request) -> bool {
        !self.reruns_at.iter().any(|&start| earlier.arrived_at < start && start <= later.arrived_at)
    }
}

pub struct Analysis<'e> {
    pub evidence: &'e Evidence,
    pub context: Context<'e>,
    pub attempts: Vec<PaymentAttempt<'e>>,
    /// One for each attempt.
    pub knowledge: Vec<Knowledge<'e>>,
    pub purchases: Purchases<'e>,
    standings: HashMap<Uuid, Standing>,
}

impl<'e> Analysis<'e> {
    pub fn new(evidence: &'e Evidence, context: Context<'e>) -> Self {
        let attempts = attempt::gather(evidence);
        let observations = Observations::index(evidence);
        let lease = TimeDelta::seconds(evidence.lease_seconds.into());
        let knowledge: Vec<_> =
            attempts.iter().map(|attempt| Knowledge::of(attempt, &observations, lease)).collect();
        let purchases = Purchases::join(&attempts, &knowledge, context);
        Self { evidence, context, attempts, knowledge, purchases, standings: evidence.standings() }
    }

    pub fn standing(&self, operation: &Operation) -> Standing {
        self.standings[&operation.id]
    }

    /// Whether two payloads under one key are known to be for the same purchase.
    pub fn is_same_order(&self, one: &Request, other: &Request) -> bool {
        let named_alike = one.reference().is_some() && one.reference() == other.reference();
        (named_alike || self.context.orders == Orders::One)
            && one.purchase.as_ref().zip(other.purchase.as_ref()).is_some_and(|(one, other)| {
                (one.kind, one.amount_cents, &one.party)
                    == (other.kind, other.amount_cents, &other.party)
            })
    }

    /// What this attempt left paid, payable or undecided.
    pub fn live_payment(&self, attempt: usize) -> Option<&'e Operation> {
        self.attempts[attempt].payments().find(|operation| self.standing(operation).is_live())
    }
}
