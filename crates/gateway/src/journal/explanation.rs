//! What the journal says of each outcome: a decision, a sentence, and the id of the rule behind it.

use umavez_idempotency::{OnFailure, Replay};

use crate::outcome::{Outcome, REQUEST_PATH, Start};
use crate::{Cause, Decision, Failure, Route, Rules};

pub(crate) struct Explanation {
    pub decision: Decision,
    pub rule: &'static str,
    pub text: String,
}

/// Words the outcomes of one route of one profile.
#[derive(Clone, Copy)]
pub(crate) struct Explainer {
    pub rules: &'static Rules,
    pub route: Option<&'static Route>,
}

impl Explainer {
    pub fn start(self, start: Start) -> Explanation {
        use Decision::{Executed, ExecutedWithoutKey, KeyIgnored, TakenOver};
        let route = self.route_rule();
        match start {
            Start::NewKey => say(Executed, route, "The key was free, so the request ran"),
            Start::ExpiredKey => say(
                Executed,
                self.rules.retention,
                "The key's retention had ended, so the request ran anew",
            ),
            Start::Takeover => say(
                TakenOver,
                "ALL-5",
                "The first holder's lease had ended, so this request ran it",
            ),
            Start::NoKey => {
                say(ExecutedWithoutKey, route, "It ran with no key, so a repeat runs again")
            }
            Start::IgnoredKey => say(
                KeyIgnored,
                route,
                "This route ignores a key sent this way, so a repeat runs again",
            ),
        }
    }

    /// `started` is the decision that let the request run. `None` means that its words still hold.
    pub fn outcome(self, outcome: &Outcome, started: Decision) -> Option<Explanation> {
        use Decision::{InFlight, Mismatch, Refused, Replayed, Spent};
        let rules = self.rules;
        Some(match outcome {
            Outcome::Committed { key_spent: false, .. } => return None,
            Outcome::Committed { key_spent: true, .. } => {
                say(started, rules.failure, "It ran and was declined, which spends the key")
            }
            Outcome::Failed { failure, key, .. } => {
                let (rule, fate) = match key {
                    Some(OnFailure::Spend) => (rules.failure, ", which spends the key"),
                    Some(OnFailure::Free) => (rules.failure, ", which leaves the key free"),
                    None => ("ALL-1", ""),
                };
                say(Refused, rule, &format!("It failed and recorded nothing{fate}: {failure}"))
            }
            Outcome::FailureStored { failure, .. } => say(
                Refused,
                rules.failure,
                &format!("It failed, and the key will replay this answer: {failure}"),
            ),
            Outcome::InDoubt(_) => say(
                started,
                "ALL-11",
                "It ran, and the gateway did not learn whether it committed, so any key was left \
                 as it is for the retry to find out",
            ),
            Outcome::Crashed => say(
                Refused,
                "ALL-5",
                "A fault crashed it, so any key stays in flight until its lease ends",
            ),
            Outcome::Fenced(present) => {
                let why = "Its lease ended and the key was taken over, so it committed nothing";
                let fenced = say(Refused, "ALL-5", why);
                match present.as_ref().and_then(|present| self.outcome(present, started)) {
                    Some(now) => Explanation { text: fenced.text + " " + &now.text, ..now },
                    None => fenced,
                }
            }
            Outcome::Replayed { form: Replay::Snapshot, .. } => say(
                Replayed,
                rules.replay,
                "Nothing ran: the answer is the first response, not the present state",
            ),
            Outcome::Replayed { form: Replay::CurrentState, .. } => say(
                Replayed,
                rules.replay,
                "Nothing ran: the answer is the first request's operation as it is now",
            ),
            Outcome::ResultLost => say(
                Refused,
                rules.lost_result.unwrap_or(rules.replay),
                "The key is completed, but its resource was not found",
            ),
            Outcome::InFlight { .. } => {
                say(InFlight, rules.in_flight, "The first request with this key has not finished")
            }
            Outcome::Mismatch { paths, at_every_path } => {
                let other = if paths.iter().any(|path| path == REQUEST_PATH) {
                    "request"
                } else {
                    "payload"
                };
                let paths = paths.join(if *at_every_path { ", " } else { " or " });
                let sentence = format!(
                    "The key was first used with another {other}, which differs in {paths}"
                );
                say(Mismatch, rules.mismatch, &sentence)
            }
            Outcome::Spent => say(
                Spent,
                rules.failure,
                "The first request with this key failed, so it can never run again",
            ),
        })
    }

    /// For a request that never reached its key.
    pub fn refusal(self, failure: &Failure) -> Explanation {
        let takes_key = self.route.and_then(Route::policy).is_some();
        #[expect(
            clippy::wildcard_enum_match_arm,
            reason = "the general rule covers any other cause"
        )]
        let rule = match failure.cause {
            Cause::KeyRequired => self.route_rule(),
            Cause::KeyInvalid => self.rules.key_format.unwrap_or(self.route_rule()),
            Cause::KeysDiffer => self.rules.keys_differ,
            Cause::KeyStoreUnavailable => self.rules.store_unavailable,
            Cause::Invalid if takes_key => self.rules.invalid_body,
            Cause::Invalid | Cause::WrongMethod | Cause::WrongContentType => "ALL-9",
            Cause::BodyTooLarge | Cause::SlowBody | Cause::Unavailable => "ALL-10",
            _ => "ALL-1",
        };
        say(Decision::Refused, rule, &format!("Refused before any key was claimed: {failure}"))
    }

    fn route_rule(self) -> &'static str {
        self.route.map_or("ALL-1", |route| route.rule)
    }
}

impl Explanation {
    pub fn stopped_by_fault() -> Self {
        let sentence = "A fault stopped the request before its key was claimed, so nothing ran";
        say(Decision::Refused, "ALL-1", sentence)
    }

    /// The text for a request that waits on a fault. It keeps the decision and the rule that let it start.
    pub fn held(rule: &str) -> String {
        format!("A fault held it before it could run ({rule}).")
    }

    pub fn read() -> Self {
        say(Decision::Read, "ALL-12", "A read, which changes nothing")
    }
}

fn say(decision: Decision, rule: &'static str, sentence: &str) -> Explanation {
    Explanation { decision, rule, text: format!("{sentence} ({rule}).") }
}
