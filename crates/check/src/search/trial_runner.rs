//! Takes one sequence from a fresh account to its result.

use std::cell::RefCell;
use std::collections::HashSet;
use std::time::Instant;

use serde_json::Value;
use tokio::sync::{OnceCell, OwnedSemaphorePermit};
use tokio_util::sync::CancellationToken;
use umavez_evidence::ArcStr;
use umavez_verdict::Rule;

use crate::account::Account;
use crate::client::{Client, free_port};
use crate::judgement::{self, Baseline, Case, Judgement, Variation};
use crate::record::{Record, money_requests, names_in};
use crate::runner::ScenarioRunner;
use crate::sequence::{Sequence, Step};
use crate::trial::{Trial, TrialResult};
use crate::{Control, Error, Plan, StepKind};

/// What every trial of one search shares.
pub struct TrialRunner<'a> {
    pub plan: &'a Plan,
    control: Control,
    pub stop: CancellationToken,
    /// The profile's OpenAPI document, read only if a field or a type of event must be looked up.
    document: OnceCell<Value>,
    variation: OnceCell<Variation>,
    command_waits: OnceCell<bool>,
    orders: RefCell<Vec<String>>,
    /// The keys and references of a borrowed account's earlier trials, but for those that every order has.
    earlier_names: RefCell<HashSet<ArcStr>>,
}

impl<'a> TrialRunner<'a> {
    pub fn new(plan: &'a Plan, interrupt: &CancellationToken) -> Result<Self, Error> {
        Ok(Self {
            plan,
            control: Control::new(&plan.url)?,
            stop: interrupt.child_token(),
            document: OnceCell::new(),
            variation: OnceCell::new(),
            command_waits: OnceCell::new(),
            orders: RefCell::default(),
            earlier_names: RefCell::default(),
        })
    }

    pub async fn clean(&self) -> Result<Trial, Error> {
        if self.plan.waits_for_leftovers {
            self.stop.run_until_cancelled(tokio::time::sleep(self.plan.settle)).await;
        }
        let (sequence, started) = (Sequence::default(), Instant::now());
        let record = self.play(&sequence, None, None).await?;
        let judgement = judgement::judge_clean(self.plan, &record, self.document(&record).await?);
        Ok(self.conclude(sequence, record, judgement, started, 0))
    }

    pub async fn trial(
        &self,
        sequence: Sequence,
        baseline: &Baseline,
        starting: OwnedSemaphorePermit,
    ) -> Result<Trial, Error> {
        let started = Instant::now();
        let mut record = self.play(&sequence, Some(baseline), Some(starting)).await?;
        let mut judgement = self.judge(&sequence, &record, baseline).await?;
        // A pause of the machine can set off a timer of the client's, and with it another path.
        if judgement.result == TrialResult::Skipped
            && record.went_another_way(&sequence)
            && self.plan.scenarios.is_empty()
        {
            record = self.play(&sequence, Some(baseline), None).await?;
            judgement = self.judge(&sequence, &record, baseline).await?;
        }
        let rank = sequence
            .0
            .last()
            .and_then(|step| baseline.routes.iter().position(|route| *route == step.place));
        Ok(self.conclude(sequence, record, judgement, started, rank.unwrap_or(usize::MAX)))
    }

    async fn judge(
        &self,
        sequence: &Sequence,
        record: &Record,
        baseline: &Baseline,
    ) -> Result<Judgement, Error> {
        let mut case = Case {
            plan: self.plan,
            sequence,
            record,
            baseline,
            variation: Variation::default(),
            command_waits: true,
        };
        let document = self.document(record).await?;
        // Two findings rest on something that the clean run cannot show. Another run settles it.
        let first = case.judge(document);
        let suspects = |rule| first.findings.iter().any(|finding| finding.rule == rule);
        let doubts_amount = suspects(Rule::WrongAmount);
        let doubts_exit =
            suspects(Rule::PaymentMissing) && self.plan.has_background() && case.trusts_success();
        if doubts_amount {
            case.variation = self.find_variation(baseline).await?;
        }
        if doubts_exit {
            case.command_waits = self.command_waits(baseline).await?;
        }
        Ok(if doubts_amount || doubts_exit { case.judge(document) } else { first })
    }

    /// A client may draw its amount from the order's id, which a second clean run shows.
    async fn find_variation(&self, baseline: &Baseline) -> Result<Variation, Error> {
        let compare = async || {
            let again = self.play(&Sequence::default(), Some(baseline), None).await?;
            Ok(Variation::between(baseline, &Baseline::of(self.plan, &again)))
        };
        self.variation.get_or_try_init(compare).await.copied()
    }

    /// What was found to differ between orders, and so was not judged.
    pub fn variation(&self) -> Variation {
        self.variation.get().copied().unwrap_or_default()
    }

    /// A command that exits 0 while its payment is held back only queues the order.
    async fn command_waits(&self, baseline: &Baseline) -> Result<bool, Error> {
        let probe = async || {
            let steps =
                baseline.routes.first().map(|route| Step::first(StepKind::ResponseLate, route));
            let record =
                self.play(&Sequence(steps.into_iter().collect()), Some(baseline), None).await?;
            Ok(!record.runs.first().is_some_and(|run| {
                let left_early = |command: &crate::record::CommandRecord| {
                    command.exit.succeeded() && command.left_a_request_open
                };
                run.went_on_in_background() || run.commands.iter().any(left_early)
            }))
        };
        self.command_waits.get_or_try_init(probe).await.copied()
    }

    async fn play(
        &self,
        sequence: &Sequence,
        baseline: Option<&Baseline>,
        starting: Option<OwnedSemaphorePermit>,
    ) -> Result<Record, Error> {
        let plan = self.plan;
        let port = (plan.start.is_some() || plan.webhook_url.is_some()).then(free_port).flatten();
        let webhook_url = plan.webhook_url.as_ref().map(|url| {
            let port = port.unwrap_or_default().to_string();
            url.replace("${UMAVEZ_APP_PORT}", &port).replace("$UMAVEZ_APP_PORT", &port)
        });
        let account = Account::open(&self.control, plan, &sequence.name(), webhook_url).await?;
        let client = Client::new(plan, &account, port, &self.stop);
        let order = client.order.to_string();
        self.orders.borrow_mut().push(order.clone());
        let record = ScenarioRunner::new(plan, sequence, baseline, &account, client, &self.stop)
            .play(starting)
            .await;
        let closed = account.close().await;
        if self.stop.is_cancelled() {
            return Err(Error::Interrupted);
        }
        let record = record?;
        closed?;
        // The clean run paid, so a worker that has yet to try is late, and will meet a later scenario.
        let is_late = plan.borrows_account()
            && record.missed_step(sequence).is_some()
            && money_requests(&record.evidence().requests).next().is_none();
        match baseline {
            Some(baseline)
                if plan.has_background()
                    && (is_late || self.has_stray_request(&record, &order, baseline)) =>
            {
                Err(Error::Overlap)
            }
            _ => Ok(record),
        }
    }

    /// Whether a request in this record belongs to another trial's order.
    fn has_stray_request(&self, record: &Record, own_order: &str, baseline: &Baseline) -> bool {
        let names = HashSet::<ArcStr>::from_iter(
            money_requests(&record.evidence().requests).flat_map(names_in),
        );
        let (orders, mut earlier) = (self.orders.borrow(), self.earlier_names.borrow_mut());
        let is_stray = |name: &ArcStr| {
            earlier.contains(name)
                || orders.iter().any(|order| order != own_order && name.contains(order.as_str()))
        };
        // A name that the clean run had and this order ends with is a constant, which `two_orders` judges.
        let last = money_requests(&record.evidence().requests).next_back();
        let constants = Vec::from_iter(
            last.into_iter().flat_map(names_in).filter(|name| baseline.names.contains(name)),
        );
        let found = names.iter().filter(|name| !constants.contains(name)).any(is_stray);
        if self.plan.borrows_account() {
            earlier.extend(names.into_iter().filter(|name| !baseline.names.contains(name)));
        }
        found
    }

    async fn document(&self, record: &Record) -> Result<Option<&Value>, Error> {
        if record.evidence().requests.iter().all(|request| request.ignored_fields.is_empty()) {
            return Ok(None);
        }
        self.profile_document().await.map(Some)
    }

    async fn profile_document(&self) -> Result<&Value, Error> {
        let path = format!("/openapi/{}.json", self.plan.profile.name);
        Ok(self.document.get_or_try_init(|| self.control.document(&path)).await?)
    }

    /// A misspelt type would leave the handler untested.
    pub async fn refuse_unknown_event_types(&self) -> Result<(), Error> {
        for name in &self.plan.webhook_events {
            let types = self.profile_document().await?["webhooks"].as_object();
            let known = Vec::from_iter(types.into_iter().flatten().map(|(name, _)| name.as_str()));
            if !known.contains(&name.as_str()) {
                return Err(Error::NoSuchEvent { name: name.clone(), known: known.join(", ") });
            }
        }
        Ok(())
    }

    fn conclude(
        &self,
        sequence: Sequence,
        record: Record,
        judgement: Judgement,
        started: Instant,
        route_rank: usize,
    ) -> Trial {
        let Judgement { result, findings, note, has_unjudged_price } = judgement;
        let repeat = self.plan.repeat(&sequence);
        Trial {
            sequence,
            result,
            findings,
            note,
            has_unjudged_price,
            repeat,
            took: started.elapsed(),
            route_rank,
            record,
        }
    }
}
