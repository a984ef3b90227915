//! What the shared checks need to know of an API, as data.

use serde_json::Value;

use crate::call::Call;
use crate::outcome::Outcome;
use crate::reply::Reply;
use crate::rule::Rule;
use crate::session::Session;

pub struct Profile {
    pub name: &'static str,
    /// What comes before a route's path at Umavez, and at the provider.
    pub(crate) our_prefix: &'static str,
    pub(crate) provider_prefix: &'static str,
    /// The header that takes the API key, and what goes before the key in it.
    pub(crate) credential: (&'static str, &'static str),
    pub(crate) key_header: &'static str,
    /// Where the provider leaves bodies and errors unspecified, they are Umavez's own.
    pub(crate) has_our_bodies: bool,
    /// Whether a replay is the first answer, and not the present state.
    pub(crate) replays_first_answer: bool,
    pub(crate) amount: fn(i64) -> Value,
    /// The places that may hold an error's code and its message, as JSON pointers.
    pub(crate) error_code: &'static [&'static str],
    pub(crate) error_message: &'static [&'static str],
    pub(crate) error_type: &'static str,
    /// What the body of this error must have besides.
    pub(crate) error_envelope: fn(&Reply) -> Value,
    /// The paths that send money to someone else.
    pub(crate) payouts: &'static [&'static str],
    /// The first is the main one, which takes a payment.
    pub(crate) routes: &'static [&'static Route],
    pub(crate) own_rules: fn() -> Vec<Rule>,
}

impl Profile {
    /// Its own rules, then those of all profiles that apply to it.
    pub fn rules(&self) -> Vec<Rule> {
        let mut rules = (self.own_rules)();
        let shared = crate::rules::all::rules(self).into_iter().filter_map(|mut rule| {
            rule.checks.retain(|check| !check.routes(self).is_empty());
            (!rule.checks.is_empty()).then_some(rule)
        });
        rules.extend(shared);
        rules
    }

    pub(crate) fn main_route(&self) -> &'static Route {
        self.routes[0]
    }
}

/// A status, and the error code that comes with it.
pub type Refusal = (u16, &'static str);

/// A route that takes a key and moves money.
pub struct Route {
    pub path: &'static str,
    pub prepare: for<'a> fn(&'a Session<'a>) -> Outcome<Prepared<'a>>,
    pub first_status: u16,
    pub replay_status: u16,
    pub mismatch: Refusal,
    /// An empty code means that the answer is no error.
    pub in_flight: Refusal,
    pub store_unavailable: Refusal,
    /// The field that takes the key, where the header does not.
    pub key_field: Option<&'static str>,
    /// Where a JSON body has its amount.
    pub amount_at: Option<&'static str>,
    /// Where an answer has the id of its resource.
    pub id_at: Option<&'static str>,
    pub listing: Listing,
    /// The `kind` of what it makes, in Umavez's control API.
    pub kind: &'static str,
    pub money: Money,
}

impl PartialEq for Route {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// A request that lacks only its key.
pub struct Prepared<'a> {
    pub call: Call<'a>,
    /// The same for twice the amount, if it has one.
    pub changed: Option<Call<'a>>,
    /// The lookup that shows what it has made, newest first.
    pub list: String,
}

/// How to read [`Prepared::list`].
#[derive(Clone, Copy)]
pub struct Listing {
    pub rows: &'static str,
    pub id_at: &'static str,
    pub amount_at: &'static str,
    /// Which rows this route can have made.
    pub counts: fn(&Value) -> bool,
    /// Whether the route answers with the row that it made, and not with the row's parent.
    pub is_answered: bool,
}

impl Listing {
    pub const DATA: Self = Self {
        rows: "/data",
        id_at: "/id",
        amount_at: "/amount",
        counts: |_| true,
        is_answered: true,
    };
}

/// What one request does to the balance at once.
#[derive(Clone, Copy)]
pub enum Money {
    In,
    Out,
    Unmoved,
}

impl<'a> Prepared<'a> {
    /// For a JSON body with one amount.
    pub fn of(session: &Session, call: Call<'a>, amount_at: &str, list: &str) -> Self {
        Self { changed: Some(call.set(amount_at, session.money(2))), call, list: list.into() }
    }
}
