//! Which attempts were meant to pay for the same thing.
//!
//! A name says so outright: a reference, or a key that the route saves as one. Without
//! one, attempts that merely look alike are separate purchases, unless the client sent one while it
//! was still in doubt about the other.

use std::collections::{BTreeMap, HashMap, HashSet};

use uuid::Uuid;

use crate::Kind;
use crate::attempt::PaymentAttempt;
use crate::knowledge::{Doubt, DoubtCause, Knowledge};

/// What is known, from outside the evidence, of the orders behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Orders {
    Unknown,
    /// Every request is for one order, so a changed name or description hides no retry.
    One,
}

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

#[derive(PartialEq, Eq, Hash)]
enum Likeness<'a> {
    Name(&'a str),
    Looks { party: Option<&'a str>, description: Option<&'a str>, target: Option<Uuid> },
}

impl<'e> Purchases<'e> {
    pub fn join(
        attempts: &[PaymentAttempt<'e>],
        knowledge: &[Knowledge<'e>],
        orders: Orders,
    ) -> Self {
        let mut sets = Sets::new(attempts.len());
        let mut restarts = BTreeMap::new();
        for (named, group) in groups(attempts, orders) {
            if named {
                group.windows(2).for_each(|pair| sets.unite(pair[0], pair[1]));
            }
            for restart in restarts_in(&group, named, attempts, knowledge) {
                sets.unite(restart.earlier, restart.later);
                restarts.entry(restart.later).or_insert(restart);
            }
        }
        let mut by_root: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        (0..attempts.len())
            .for_each(|attempt| by_root.entry(sets.root(attempt)).or_default().push(attempt));
        Self { attempts: by_root.into_values().collect(), restarts }
    }
}

/// The attempts that may be one purchase, each group with whether a name makes that certain.
fn groups(attempts: &[PaymentAttempt], orders: Orders) -> Vec<(bool, Vec<usize>)> {
    // A key with no attempt number may be a random one, so it is a name only if another key builds on it.
    let is_bare_key = |attempt: &PaymentAttempt| {
        attempt.is_named_by_key() && attempt.name() == attempt.purchase.identity.as_deref()
    };
    let built_on: HashSet<&str> = attempts
        .iter()
        .filter(|each| !is_bare_key(each))
        .filter_map(|each| each.purchase.identity.as_deref())
        .collect();
    let mut groups: HashMap<(Kind, Option<i64>, Likeness), Vec<usize>> = HashMap::new();
    for (index, attempt) in attempts.iter().enumerate() {
        let purchase = &attempt.purchase;
        let name = match purchase.kind {
            // Several of these may rightly share their parent's reference and amount.
            Kind::Transaction | Kind::Refund => None,
            _ if attempt.is_named_by_key() => {
                purchase.identity.as_deref().filter(|name| built_on.contains(name))
            }
            _ => attempt.identity(),
        };
        let looks = (name.is_none() || orders == Orders::One).then(|| Likeness::Looks {
            party: purchase.party.as_deref(),
            description: purchase.description.as_deref().filter(|_| orders == Orders::Unknown),
            target: purchase.target_id,
        });
        for likeness in name.map(Likeness::Name).into_iter().chain(looks) {
            groups.entry((purchase.kind, purchase.amount_cents, likeness)).or_default().push(index);
        }
    }
    let mut groups: Vec<_> = groups
        .into_iter()
        .map(|((.., likeness), group)| (matches!(likeness, Likeness::Name(_)), group))
        .collect();
    groups.sort_by_key(|(named, group)| (!named, group[0]));
    groups
}

/// Pairs each attempt with the newest doubt that was open when it began. Every doubt enters and
/// leaves the stack once.
fn restarts_in<'e>(
    group: &[usize],
    named: bool,
    attempts: &[PaymentAttempt],
    knowledge: &[Knowledge<'e>],
) -> Vec<Restart<'e>> {
    let mut doubts: Vec<(usize, Doubt)> = group
        .iter()
        .flat_map(|&index| knowledge[index].doubts.iter().map(move |doubt| (index, *doubt)))
        .collect();
    doubts.sort_by_key(|(_, doubt)| doubt.from);
    let mut doubts = doubts.into_iter().peekable();

    let mut open: Vec<(usize, Doubt)> = Vec::new();
    let mut restarts = Vec::new();
    let mut abandoned = HashSet::new();
    for &later in group {
        let now = attempts[later].began_at();
        open.extend(std::iter::from_fn(|| doubts.next_if(|(_, doubt)| doubt.from < now)));
        while let Some(&(earlier, doubt)) = open.last() {
            // A client that was told "accepted", or that goes on with the first key afterwards, has
            // not given that attempt up: without a name, it is buying the same thing twice.
            let goes_on =
                attempts[earlier].requests.last().is_some_and(|last| last.arrived_at > now);
            if doubt.until <= now || !named && (goes_on || doubt.cause == DoubtCause::Sending) {
                open.pop();
                continue;
            }
            restarts.push(Restart { earlier, later, doubt });
            abandoned.insert(earlier);
            // Once a restart has paid, the next purchase that looks alike is not blamed as well.
            if attempts[later].made.iter().any(|operation| operation.standing.is_live()) {
                while open.pop_if(|(attempt, _)| abandoned.contains(attempt)).is_some() {}
            }
            break;
        }
    }
    restarts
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
