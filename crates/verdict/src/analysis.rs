//! The evidence, arranged for the rules to read.

use std::collections::HashMap;

use chrono::TimeDelta;
use uuid::Uuid;

use crate::attempt::{self, PaymentAttempt};
use crate::knowledge::Knowledge;
use crate::observations::Observations;
use crate::purchase::Purchases;
use crate::{Evidence, Operation, Orders, Request, Standing};

pub struct Analysis<'e> {
    pub evidence: &'e Evidence,
    pub orders: Orders,
    pub attempts: Vec<PaymentAttempt<'e>>,
    /// One for each attempt.
    pub knowledge: Vec<Knowledge<'e>>,
    pub purchases: Purchases<'e>,
    standings: HashMap<Uuid, Standing>,
}

impl<'e> Analysis<'e> {
    pub fn new(evidence: &'e Evidence, orders: Orders) -> Self {
        let attempts = attempt::gather(evidence);
        let observations = Observations::index(evidence);
        let lease = TimeDelta::seconds(evidence.lease_seconds.into());
        let knowledge: Vec<_> =
            attempts.iter().map(|attempt| Knowledge::of(attempt, &observations, lease)).collect();
        let purchases = Purchases::join(&attempts, &knowledge, orders);
        Self { evidence, orders, attempts, knowledge, purchases, standings: evidence.standings() }
    }

    pub fn standing(&self, operation: &Operation) -> Standing {
        self.standings[&operation.id]
    }

    /// Whether two payloads under one key are known to be for the same purchase.
    pub fn is_same_order(&self, one: &Request, other: &Request) -> bool {
        let named_alike = one.reference().is_some() && one.reference() == other.reference();
        (named_alike || self.orders == Orders::One)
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
