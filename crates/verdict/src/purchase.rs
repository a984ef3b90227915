//! Which attempts were meant to pay for the same thing.
//!
//! A name and an amount say so outright. Otherwise, attempts that share a name or merely look alike
//! are separate purchases, unless the client sent one while it was still in doubt about the other.

use std::collections::{BTreeMap, HashSet};

use uuid::Uuid;

use crate::attempt::PaymentAttempt;
use crate::knowledge::{Doubt, DoubtCause, Knowledge};
use crate::names::OrderNames;
use crate::{Context, Kind, Orders, Role};

/// How many open doubts about plainly other orders are passed over in search of an attempt's own.
/// The bound keeps the work linear.
const MAX_OTHER_ORDERS: usize = 64;

/// A new attempt, begun while an earlier one for the same purchase was in doubt.
#[derive(Clone, Copy)]
pub struct Restart<'e> {
    pub earlier: usize,
    pub later: usize,
    pub doubt: Doubt<'e>,
}

pub struct Purchases<'e> {
    /// The attempts of each purchase. Both are in order of arrival.
    pub attempts: Vec<Vec<usize>>,
    /// By the later attempt.
    pub restarts: BTreeMap<usize, Restart<'e>>,
}

/// What a group of attempts has in common, from the surest sign of one purchase to the weakest.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Likeness {
    NameAndAmount,
    /// The route ignored the key, but the client meant it.
    IgnoredKey,
    Name,
    Looks,
}

/// The kind, amount, target, and two texts that a likeness compares.
type Traits<'a> = (Kind, Option<i64>, Option<Uuid>, Option<&'a str>, Option<&'a str>);

struct Joiner<'a, 'e> {
    attempts: &'a [PaymentAttempt<'e>],
    knowledge: &'a [Knowledge<'e>],
    names: OrderNames<'a>,
    context: Context<'a>,
}

impl<'e> Purchases<'e> {
    pub fn join(
        attempts: &[PaymentAttempt<'e>],
        knowledge: &[Knowledge<'e>],
        context: Context,
    ) -> Self {
        let joiner = Joiner { attempts, knowledge, names: OrderNames::among(attempts), context };
        let mut sets = Sets::new(attempts.len());
        let mut restarts = BTreeMap::new();
        for likeness in
            [Likeness::NameAndAmount, Likeness::IgnoredKey, Likeness::Name, Likeness::Looks]
        {
            for group in joiner.groups(likeness).iter().filter(|group| !joiner.are_parts(group)) {
                for pair in group.windows(2).filter(|pair| joiner.is_certain(likeness, pair[0])) {
                    sets.unite(pair[0], pair[1]);
                }
                for restart in joiner.restarts_in(group, likeness) {
                    sets.unite(restart.earlier, restart.later);
                    restarts.entry(restart.later).or_insert(restart);
                }
            }
        }
        let mut by_root =
            Vec::from_iter((0..attempts.len()).map(|attempt| (sets.root(attempt), attempt)));
        by_root.sort_unstable();
        let purchases = by_root.chunk_by(|one, other| one.0 == other.0);
        let attempts =
            purchases.map(|purchase| purchase.iter().map(|(_, attempt)| *attempt).collect());
        Self { attempts: attempts.collect(), restarts }
    }
}

impl<'a, 'e> Joiner<'a, 'e> {
    /// Each group has two attempts or more, in order of arrival.
    fn groups(&self, likeness: Likeness) -> Vec<Vec<usize>> {
        let traits = |index: &usize| self.traits(likeness, &self.attempts[*index]);
        let mut members =
            Vec::from_iter((0..self.attempts.len()).filter(|index| traits(index).is_some()));
        members.sort_by_cached_key(traits);
        let groups = members.chunk_by(|one, other| traits(one) == traits(other));
        groups.filter(|group| group.len() > 1).map(<[usize]>::to_vec).collect()
    }

    fn traits(&self, likeness: Likeness, attempt: &'a PaymentAttempt) -> Option<Traits<'a>> {
        let purchase = &*attempt.purchase;
        let (kind, amount, target) = (purchase.kind, purchase.amount_cents, purchase.target_id);
        // Several transactions or refunds may rightly share their parent's reference and amount.
        let name = || self.names.of(attempt).filter(|_| !kind.role().is_some_and(Role::has_parent));
        Some(match likeness {
            Likeness::NameAndAmount => (kind, amount, None, Some(name()?), None),
            Likeness::Name => (kind, None, None, Some(name()?), None),
            Likeness::IgnoredKey => (
                kind,
                amount,
                target,
                Some(attempt.requests.first()?.ignored_key.as_deref()?),
                None,
            ),
            Likeness::Looks => {
                let description = purchase
                    .description
                    .as_deref()
                    .filter(|_| self.context.orders == Orders::Unknown);
                (kind, amount, target, purchase.party.as_deref(), description)
            }
        })
    }

    /// Whether the attempts that may have paid are no more than the declared parts of one order.
    fn are_parts(&self, group: &[usize]) -> bool {
        let may_have_paid = |&position: &usize| {
            let (attempt, knowledge) =
                (&self.attempts[group[position]], &self.knowledge[group[position]]);
            // What the client learnt of an unanswered attempt after it had moved on does not count.
            let left_open = group
                .get(position + 1)
                .and_then(|&next| knowledge.doubt_at(self.attempts[next].began_at()));
            attempt.left_something_live()
                || knowledge.ends_in_doubt()
                || left_open.is_some_and(|doubt| doubt.cause.is_unanswered())
        };
        let amounts = (0..group.len())
            .filter(may_have_paid)
            .map(|position| &self.attempts[group[position]].purchase);
        let kind = self.attempts[group[0]].purchase.kind;
        self.context
            .are_parts(kind, amounts.map(|purchase| purchase.amount_cents.unwrap_or_default()))
    }

    /// Whether the attempt after `earlier` in its group is the same purchase, whatever the client knew.
    fn is_certain(&self, likeness: Likeness, earlier: usize) -> bool {
        match likeness {
            Likeness::NameAndAmount => true,
            // A webhook may have told the shop more, but the code that resent the key was retrying.
            Likeness::IgnoredKey => {
                self.knowledge[earlier].doubts.iter().any(|doubt| doubt.cause.is_unanswered())
            }
            Likeness::Name | Likeness::Looks => false,
        }
    }

    /// Pairs each attempt with the newest doubt that was open when it began.
    fn restarts_in(&self, group: &[usize], likeness: Likeness) -> Vec<Restart<'e>> {
        let mut doubts: Vec<(usize, Doubt)> = group
            .iter()
            .flat_map(|&index| {
                self.knowledge[index].doubts.iter().map(move |doubt| (index, *doubt))
            })
            .collect();
        doubts.sort_by_key(|(_, doubt)| doubt.from);
        let mut doubts = doubts.into_iter().peekable();

        let mut open: Vec<(usize, Doubt)> = Vec::new();
        let mut restarts = Vec::new();
        let mut abandoned = HashSet::new();
        for &later in group {
            let attempt = &self.attempts[later];
            open.extend(std::iter::from_fn(|| {
                doubts.next_if(|(_, doubt)| doubt.from < attempt.began_at())
            }));
            let mut of_other_orders = Vec::new();
            while let Some(&(earlier, doubt)) =
                open.last().filter(|_| of_other_orders.len() < MAX_OTHER_ORDERS)
            {
                let restart = Restart { earlier, later, doubt };
                if !self.gives_up(restart, likeness) {
                    open.pop();
                } else if self.context.orders == Orders::Unknown
                    && self.names.plainly_differ(&self.attempts[earlier], attempt)
                {
                    of_other_orders.extend(open.pop());
                } else {
                    restarts.push(restart);
                    abandoned.insert(earlier);
                    // Once a restart has paid, the next purchase that looks alike is not blamed as well.
                    if attempt.made.iter().any(|operation| operation.standing.is_live()) {
                        while open.pop_if(|(attempt, _)| abandoned.contains(attempt)).is_some() {}
                    }
                    break;
                }
            }
            open.extend(of_other_orders.into_iter().rev());
        }
        restarts
    }

    /// Whether the later attempt takes the place of the earlier one. A client that was told
    /// "accepted", or that goes on with the first key afterwards, may well be making two purchases.
    fn gives_up(&self, Restart { earlier, later, doubt }: Restart, likeness: Likeness) -> bool {
        let now = self.attempts[later].began_at();
        let goes_on =
            self.attempts[earlier].requests.last().is_some_and(|last| last.arrived_at > now);
        now < doubt.until
            && match likeness {
                Likeness::NameAndAmount => true,
                Likeness::Name => !goes_on && doubt.cause.is_unanswered(),
                Likeness::IgnoredKey | Likeness::Looks => {
                    !goes_on && doubt.cause != DoubtCause::Sending
                }
            }
    }
}

/// Disjoint sets, each known by its lowest member.
struct Sets(Vec<usize>);

impl Sets {
    fn new(size: usize) -> Self {
        Self((0..size).collect())
    }

    fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn unite(&mut self, one: usize, other: usize) {
        let (one, other) = (self.root(one), self.root(other));
        self.0[one.max(other)] = one.min(other);
    }
}
