//! What a run says to a person, and to CI. Every text in here has been through the redactor.

mod junit;
mod text;

use serde::Serialize;

use crate::exchange::Shown;
use crate::rule::{Mark, Rule};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    Holds,
    Differs,
    NotTestable,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Conclusion {
    Pass,
    Fail,
    Inconclusive,
}

#[derive(Serialize)]
pub struct Report {
    result: Conclusion,
    profiles: Vec<ProfileReport>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ProfileReport {
    pub profile: &'static str,
    pub base_url: String,
    pub rules: Vec<RuleReport>,
    /// The basic check of the main route that did not hold, if any. Nearly every rule rests on those.
    pub obstacle: Option<CheckReport>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct RuleReport {
    id: &'static str,
    evidence: &'static [Mark],
    summary: &'static str,
    result: Finding,
    /// Why it, or a part of it, was not tested.
    reason: Option<String>,
    checks: Vec<CheckReport>,
}

#[derive(Clone, Serialize)]
pub struct CheckReport {
    name: String,
    result: Finding,
    pub reason: Option<String>,
    pub exchanges: Vec<Shown>,
    /// It should have run and could not, so the run as a whole has not passed.
    #[serde(skip)]
    is_error: bool,
}

impl CheckReport {
    pub fn held(name: String) -> Self {
        Self { name, result: Finding::Holds, reason: None, exchanges: Vec::new(), is_error: false }
    }

    pub fn differed(name: String, what: String) -> Self {
        Self { result: Finding::Differs, reason: Some(what), ..Self::held(name) }
    }

    pub fn untested(name: String, why: String, is_error: bool) -> Self {
        Self { result: Finding::NotTestable, reason: Some(why), is_error, ..Self::held(name) }
    }

    pub fn holds(&self) -> bool {
        self.result == Finding::Holds
    }

    pub fn differs(&self) -> bool {
        self.result == Finding::Differs
    }
}

impl RuleReport {
    /// `checks` begins with the rule's main check, once for each of its `main_routes`.
    pub fn new(rule: &Rule, checks: Vec<CheckReport>, main_routes: usize) -> Self {
        let mut reasons = Vec::new();
        let untested = checks.iter().filter(|check| check.result == Finding::NotTestable);
        for reason in untested.filter_map(|check| check.reason.as_deref()) {
            if !reasons.contains(&reason) {
                reasons.push(reason);
            }
        }
        let held = checks.iter().filter(|check| check.holds()).count();
        let (result, reason) = if checks.iter().any(CheckReport::differs) {
            (Finding::Differs, None)
        } else if checks.iter().take(main_routes).any(CheckReport::holds) {
            let part =
                format!("{held} of {} checks; the rest: {}", checks.len(), reasons.join("; "));
            (Finding::Holds, (held < checks.len()).then_some(part))
        } else {
            let reason = reasons.first().unwrap_or(&"no answer to a request can show it");
            (Finding::NotTestable, Some((*reason).to_owned()))
        };
        Self { id: rule.id, evidence: rule.marks, summary: rule.summary, result, reason, checks }
    }
}

impl ProfileReport {
    fn count(&self, finding: Finding) -> usize {
        self.rules.iter().filter(|rule| rule.result == finding).count()
    }

    fn checks(&self) -> impl Iterator<Item = (&RuleReport, &CheckReport)> {
        self.rules.iter().flat_map(|rule| rule.checks.iter().map(move |check| (rule, check)))
    }

    /// Why it has not passed even if no rule differs, with the check that shows it.
    fn doubt(&self) -> Option<(&'static str, Option<&CheckReport>)> {
        let error = self.checks().map(|(_, check)| check).find(|check| check.is_error);
        match (&self.obstacle, error) {
            (Some(basic), _) => Some(("a check that the others rest on did not hold", Some(basic))),
            (_, Some(error)) => Some(("a check could not run", Some(error))),
            _ => (self.count(Finding::Holds) == 0).then_some(("no rule could be tested", None)),
        }
    }
}

impl Report {
    pub(crate) fn new(profiles: Vec<ProfileReport>) -> Self {
        let result = if profiles.iter().any(|profile| profile.count(Finding::Differs) > 0) {
            Conclusion::Fail
        } else if profiles.iter().any(|profile| profile.doubt().is_some()) {
            Conclusion::Inconclusive
        } else {
            Conclusion::Pass
        };
        Self { result, profiles }
    }

    pub fn exit_code(&self) -> u8 {
        match self.result {
            Conclusion::Pass => 0,
            Conclusion::Fail => 1,
            Conclusion::Inconclusive => 2,
        }
    }

    /// It carries terminal styles.
    pub fn text(&self) -> String {
        Vec::from_iter(self.profiles.iter().map(text::profile)).join("\n")
    }

    pub fn junit(&self) -> Result<String, quick_junit::SerializeError> {
        junit::document(&self.profiles)
    }
}
