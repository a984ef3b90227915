//! How a check ends.

use serde::Serialize;
use serde_json::json;

pub type Outcome<T = ()> = Result<T, Stop>;

/// Why a check did not see its claim hold. Only the first blames the rule.
#[derive(Clone)]
pub enum Stop {
    Differs(String),
    /// The claim cannot be tried with what the run was given, or its moment never came.
    Untested(String),
    /// A step that only leads up to the claim went another way.
    Unprepared(String),
    /// The server gave no answer of its own, which says nothing about any rule.
    Broken(String),
}

impl Stop {
    pub fn needs(what: &str) -> Self {
        Self::Untested(format!("needs {what}"))
    }
}

pub trait SetUp {
    /// Marks a step that is no part of the claim, so that its failure does not blame the rule.
    fn set_up(self) -> Self;
}

impl<T> SetUp for Outcome<T> {
    fn set_up(self) -> Self {
        self.map_err(|stop| match stop {
            Stop::Differs(what) => Stop::Unprepared(what),
            other => other,
        })
    }
}

/// `expected` completes the sentence "expected ...".
pub fn ensure(holds: bool, expected: &str) -> Outcome {
    holds.then_some(()).ok_or_else(|| Stop::Differs(format!("expected {expected}")))
}

pub fn same(what: &str, found: impl Serialize, wanted: impl Serialize) -> Outcome {
    let (found, wanted) = (json!(found), json!(wanted));
    ensure(found == wanted, &format!("{what} to be {wanted}, and found {found}"))
}
