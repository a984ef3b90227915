//! Steps with their places, and how a sequence of them is written.
//!
//! `response_lost@POST:/payments+proxy_403@POST:/payments#1.2` loses the first response on that
//! route, and then refuses the second request to it in the first run. `#1.1` may be left out. An
//! event's place is its type, as in `webhook_lost@payment.paid`. A step between runs has only the
//! run that it follows, as in `reload#2`.

use std::fmt;
use std::str::FromStr;

use strum::VariantArray;
use umavez_evidence::Request;

use crate::StepKind;
use crate::step::Target;

const MAX_STEPS: usize = 10;
const MAX_NUMBER: usize = 1_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub kind: StepKind,
    /// Runs are counted from 1.
    pub run: usize,
    /// `METHOD:/route`, an event's type, or nothing for a step between runs.
    pub place: String,
    /// Counts from 1, among the run's requests or events at that place which can meet the step.
    pub nth: usize,
}

impl Step {
    pub fn first(kind: StepKind, place: &str) -> Self {
        Self { kind, run: 1, place: place.to_owned(), nth: 1 }
    }

    /// The place as a report shows it, such as `POST /payments`.
    pub fn shown_place(&self) -> String {
        self.place.replacen(':', " ", 1)
    }

    /// The method and the route's template.
    pub fn route(&self) -> Option<(&str, &str)> {
        self.place.split_once(':').filter(|_| self.kind.target() == Target::Request)
    }
}

pub fn place_of(request: &Request) -> String {
    format!("{}:{}", request.method, request.route)
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind.fmt(formatter)?;
        if !self.place.is_empty() {
            write!(formatter, "@{}", self.place)?;
        }
        match (self.run, self.nth, self.kind.target()) {
            (1, 1, _) => Ok(()),
            (run, _, Target::Run) => write!(formatter, "#{run}"),
            (run, nth, _) => write!(formatter, "#{run}.{nth}"),
        }
    }
}

impl FromStr for Step {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (rest, numbers) = text.trim().split_once('#').unwrap_or((text.trim(), "1"));
        let (name, place) = rest.split_once('@').unwrap_or((rest, ""));
        let (run, nth) = numbers.split_once('.').unwrap_or((numbers, "1"));
        let number = |digits: &str| {
            let number = digits.parse().ok().filter(|number| (1..=MAX_NUMBER).contains(number));
            number.ok_or_else(|| {
                format!("{text:?} must end in #RUN.NUMBER, each from 1 to {MAX_NUMBER}")
            })
        };
        let kind = name.parse().map_err(|_| {
            let names = Vec::from_iter(StepKind::VARIANTS.iter().map(ToString::to_string));
            format!("{name:?} is not a scenario. They are clean, {}", names.join(", "))
        })?;
        Ok(Self { kind, run: number(run)?, place: place.to_owned(), nth: number(nth)? })
    }
}

/// With no steps, it is the clean run.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sequence(pub Vec<Step>);

impl Sequence {
    pub fn then(&self, step: Step) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }

    pub fn kinds(&self) -> impl Iterator<Item = StepKind> + Clone {
        self.0.iter().map(|step| step.kind)
    }

    pub fn has(&self, kind: StepKind) -> bool {
        self.kinds().any(|each| each == kind)
    }

    pub fn in_run(&self, run: usize) -> impl Iterator<Item = &Step> + Clone {
        self.0.iter().filter(move |step| step.run == run)
    }

    /// The steps without their places.
    pub fn name(&self) -> String {
        joined(self.kinds())
    }
}

impl fmt::Display for Sequence {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&joined(self.0.iter()))
    }
}

fn joined(steps: impl Iterator<Item = impl ToString>) -> String {
    let text = Vec::from_iter(steps.map(|step| step.to_string())).join("+");
    if text.is_empty() { "clean".to_owned() } else { text }
}

/// What `--scenario` asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum Scenario {
    /// The step alone, at its first place on each route or type of event.
    Everywhere(StepKind),
    Exactly(Sequence),
}

impl FromStr for Scenario {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text.trim(), text.trim().parse()) {
            ("clean", _) => return Ok(Self::Exactly(Sequence::default())),
            (_, Ok(kind)) => return Ok(Self::Everywhere(kind)),
            _ => {}
        }
        let steps = text.split('+').map(str::parse).collect::<Result<Vec<Step>, _>>()?;
        let is_placed = |step: &&Step| match step.kind.target() {
            Target::Request => step.route().is_some(),
            Target::Event => !step.place.is_empty(),
            Target::Run => step.place.is_empty(),
        };
        match steps.iter().find(|step| !is_placed(step)) {
            _ if steps.len() > MAX_STEPS => {
                Err(format!("a sequence has at most {MAX_STEPS} steps"))
            }
            Some(step) => Err(format!(
                "{} has no place that suits it. Write STEP@METHOD:/route for a request, STEP@TYPE for an event, \
                 and STEP#RUN between runs",
                step.kind
            )),
            None => Ok(Self::Exactly(Sequence(steps))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sequence_reads_back_as_it_was_written() {
        let text = "outage@PUT:/orders/{id}+proxy_403@GET:/orders#2.3+webhook_lost@order.paid#2.1+reload#2";
        let Ok(Scenario::Exactly(sequence)) = text.parse() else { panic!() };
        assert_eq!(sequence.to_string(), text);
        assert_eq!(sequence.name(), "outage+proxy_403+webhook_lost+reload");
    }

    #[test]
    fn a_step_with_no_place_or_a_bad_number_is_refused() {
        for text in
            ["response_lost+reload", "reload@POST:/orders", "outage@POST:/orders#0.1", "lost"]
        {
            assert!(text.parse::<Scenario>().is_err(), "{text}");
        }
    }
}
