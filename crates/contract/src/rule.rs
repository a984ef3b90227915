//! A rule, and the checks that try it.

use serde::Serialize;

use crate::outcome::Outcome;
use crate::profile::{Profile, Route};
use crate::session::Session;

/// What says that a provider follows a rule. A rule whose parts differ in this has several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Mark {
    Documented,
    Recorded,
    Assumed,
}

pub struct Rule {
    pub id: &'static str,
    pub marks: &'static [Mark],
    pub summary: &'static str,
    /// The first is the main check. The rule holds only once that one has been seen to hold.
    pub(crate) checks: Vec<Check>,
}

impl Rule {
    pub(crate) fn new(
        id: &'static str,
        marks: &'static [Mark],
        summary: &'static str,
        checks: impl IntoIterator<Item = Check>,
    ) -> Self {
        Self { id, marks, summary, checks: Vec::from_iter(checks) }
    }

    pub(crate) fn is_named(&self, name: &str) -> bool {
        let family = self.id.split('-').next().unwrap_or_default();
        [self.id, family].iter().any(|known| known.eq_ignore_ascii_case(name.trim()))
    }
}

/// What a route must do before finer claims about it mean anything. Each includes those before it.
///
/// A server that ignores keys would pass "two keys make two payments" and fail "a key outlives a
/// year", and neither result would be about that rule. So a check whose basis has failed is not run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    /// A request under a new key runs.
    Runs,
    /// The same request again makes nothing.
    Replays,
    /// Another payload under that key is refused.
    Compares,
}

pub type Claim = fn(&Session) -> Outcome;

enum Routes {
    Main,
    These(Vec<&'static Route>),
    Where(fn(&Profile, &Route) -> bool),
}

/// One claim, tried on the profile's main route unless it names others.
pub struct Check {
    pub name: &'static str,
    pub claim: Claim,
    pub rests_on: Option<Basis>,
    pub establishes: Option<Basis>,
    pub needs_admin: bool,
    routes: Routes,
}

impl Check {
    pub fn new(name: &'static str, claim: Claim, rests_on: Option<Basis>) -> Self {
        Self { name, claim, rests_on, establishes: None, needs_admin: false, routes: Routes::Main }
    }

    pub fn establishing(self, basis: Basis) -> Self {
        Self { establishes: Some(basis), ..self }
    }

    /// It needs Umavez's clock, faults or journal, or an account that holds nothing else.
    pub fn admin(self) -> Self {
        Self { needs_admin: true, ..self }
    }

    pub fn on(self, routes: &[&'static Route]) -> Self {
        Self { routes: Routes::These(routes.to_vec()), ..self }
    }

    pub fn on_each(self, wanted: fn(&Profile, &Route) -> bool) -> Self {
        Self { routes: Routes::Where(wanted), ..self }
    }

    pub fn on_every_route(self) -> Self {
        self.on_each(|_, _| true)
    }

    pub fn routes(&self, profile: &Profile) -> Vec<&'static Route> {
        let is_wanted = |route: &&Route| match &self.routes {
            Routes::Main => *route == profile.main_route(),
            Routes::These(routes) => routes.contains(route),
            Routes::Where(wanted) => wanted(profile, route),
        };
        profile.routes.iter().copied().filter(is_wanted).collect()
    }

    /// Whether it is the same claim on several routes, which a report then tells apart.
    pub fn is_per_route(&self, profile: &Profile) -> bool {
        self.routes(profile).len() > 1
    }
}

/// Makes a [`Check`] that is named after its function and rests on a [`Basis`].
macro_rules! check {
    ($basis:ident, $($module:ident)::+) => {
        $crate::rule::Check::new(
            stringify!($($module)::+),
            $($module)::+,
            Some($crate::rule::Basis::$basis),
        )
    };
}
pub(crate) use check;
