//! Judges one trial. The verdict must guess which requests belong together; here every operation is
//! known to be for the scenario's order, so they are counted against the clean run's.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use umavez_evidence::{Decision, Evidence, Kind, Operation, Request, Standing};
use umavez_verdict::{Finding, Orders, Rule, wording};
use uuid::Uuid;

use crate::command::{Ending, Run};
use crate::runner::Record;
use crate::{Plan, Scenario, TrialResult};

/// What one order takes when nothing goes wrong.
pub struct Baseline {
    /// The templates of the money routes, in order of first use.
    pub routes: Vec<String>,
    pub took: Duration,
    counts: BTreeMap<Kind, usize>,
    attempts: BTreeMap<String, usize>,
}

impl Baseline {
    pub fn of(clean: &Record) -> Self {
        let mut seen = HashSet::new();
        let routes =
            money_requests(&clean.evidence.requests).map(|request| request.route.to_string());
        Self {
            routes: routes.filter(|route| seen.insert(route.clone())).collect(),
            took: clean.runs.iter().map(|run| run.took).sum(),
            counts: taken(&clean.evidence)
                .into_iter()
                .map(|(kind, operations)| (kind, operations.len()))
                .collect(),
            attempts: attempts(&clean.evidence),
        }
    }

    /// An order may be paid in equal parts, and the next part looks like a retry of one in doubt. It
    /// was none if no route got more attempts than in the clean run.
    fn accounts_for(&self, evidence: &Evidence) -> bool {
        attempts(evidence).iter().all(|(route, count)| Some(count) <= self.attempts.get(route))
    }
}

/// How many attempts each money route got: one for each key, and one for each request with none.
fn attempts(evidence: &Evidence) -> BTreeMap<String, usize> {
    let (mut keys, mut by_route) = (HashSet::new(), BTreeMap::new());
    for request in money_requests(&evidence.requests) {
        if request.key.as_ref().is_none_or(|key| keys.insert(key)) {
            *by_route.entry(request.route.to_string()).or_default() += 1;
        }
    }
    by_route
}

pub struct Judgement {
    pub result: TrialResult,
    pub findings: Vec<Finding>,
    pub note: Option<String>,
}

pub fn judge(
    plan: &Plan,
    scenario: Scenario,
    record: &Record,
    baseline: Option<&Baseline>,
) -> Judgement {
    let mut findings = verdict_findings(scenario, record);
    if let Some(baseline) = baseline {
        if baseline.accounts_for(&record.evidence) {
            findings.retain(|finding| {
                !matches!(finding.rule, Rule::DuplicatePayment | Rule::NewKeyAfterUnknownOutcome)
            });
        }
        for finding in count_findings(scenario, record, baseline) {
            // Where the verdict saw the same, it has more to say.
            let told = |other: &Finding| {
                other.rule == finding.rule || other.is_error() && !finding.is_error()
            };
            if !findings.iter().any(told) {
                findings.push(finding);
            }
        }
        findings.sort_by_key(|finding| finding.rule);
    }
    let mut note = record.runs.iter().find_map(|run| unfinished(plan, run));
    if baseline.is_none() {
        note = note.or_else(|| unfit_for_a_baseline(plan, record));
    }
    let result = match () {
        () if findings.iter().any(Finding::is_error) => TrialResult::Fail,
        () if note.is_some() => TrialResult::Inconclusive,
        () if record.fault_fired => TrialResult::Pass,
        () => {
            let note = Some(scenario.unreached().to_owned());
            return Judgement { result: TrialResult::Skipped, findings: Vec::new(), note };
        }
    };
    Judgement { result, findings, note }
}

fn verdict_findings(scenario: Scenario, record: &Record) -> Vec<Finding> {
    let orders = if scenario == Scenario::TwoOrders { Orders::Unknown } else { Orders::One };
    let mut findings = umavez_verdict::findings(
        &record.evidence,
        umavez_verdict::Context { orders, ..Default::default() },
    );
    match scenario {
        // The two runs cannot see each other's answers.
        Scenario::DoubleClick => {
            findings.retain(|finding| {
                !matches!(finding.rule, Rule::RetryAfterIgnored | Rule::SpentKeyRetried)
            });
        }
        // However alike the two look, even in their reference, neither is a retry of the other.
        Scenario::TwoOrders => {
            let first_order: HashSet<Uuid> =
                by_run(record).0.iter().map(|request| request.id).collect();
            findings.retain(|finding| {
                let in_first =
                    finding.request_ids.iter().filter(|id| first_order.contains(id)).count();
                let spans_both = in_first > 0 && in_first < finding.request_ids.len();
                !spans_both || matches!(finding.rule, Rule::KeyReused | Rule::MissingKey)
            });
        }
        _ => {}
    }
    findings
}

fn count_findings(scenario: Scenario, record: &Record, baseline: &Baseline) -> Vec<Finding> {
    let orders = if scenario == Scenario::TwoOrders { 2 } else { 1 };
    let expected = |kind: Kind| baseline.counts.get(&kind).map_or(0, |count| count * orders);
    let taken = taken(&record.evidence);
    let requests = || money_requests(&record.evidence.requests).map(|request| request.id).collect();
    let mut findings = Vec::new();

    if let Some((&kind, operations)) =
        taken.iter().find(|(kind, operations)| operations.len() > expected(**kind))
    {
        let explanation = format!(
            "{} ended with {}, where there should be {}: {}.",
            if orders == 1 { "One order" } else { "Two orders" },
            wording::count(operations.len(), wording::noun(kind)),
            expected(kind),
            wording::list(operations.iter().map(|operation| operation.id.to_string())),
        );
        findings.push(Finding::new(
            Rule::DuplicatePayment,
            explanation,
            wording::KEY_RECIPE.into(),
            requests(),
        ));
    }

    let believed =
        |kind: Kind| taken.get(&kind).map_or(0, Vec::len) + failed_unseen(&record.evidence, kind);
    let short = baseline.counts.keys().rev().find(|kind| believed(**kind) < expected(**kind));
    let succeeded = record.runs.iter().any(Run::succeeded);
    let hung = record.runs.iter().any(|run| run.ending == Ending::TimedOut);
    match short {
        Some(&kind) if scenario == Scenario::TwoOrders && !hung => {
            findings.push(second_order_unpaid(record, kind))
        }
        Some(&kind) if succeeded && scenario != Scenario::TwoOrders => {
            let explanation = format!(
                "The command exited 0, which says that the order was accepted, but it has {} paid, payable or \
                 undecided, where the clean run has {}. {}",
                wording::count(believed(kind), wording::noun(kind)),
                expected(kind),
                last_heard(&record.evidence),
            );
            let advice = "Report success only when an answer shows the operation as paid, payable or still being \
                          decided. Read its status: a decline can come in a 2xx, and an error is not an operation.";
            findings.push(Finding::new(
                Rule::PaymentMissing,
                explanation,
                advice.into(),
                requests(),
            ));
        }
        _ if !succeeded && !hung => findings.extend(left_behind(scenario, record)),
        _ => {}
    }
    findings
}

fn second_order_unpaid(record: &Record, kind: Kind) -> Finding {
    let (first, second) = by_run(record);
    let first_keys: HashSet<_> =
        money_requests(first).filter_map(|request| request.key.as_ref()).collect();
    let reused = money_requests(second)
        .find(|request| request.key.as_ref().is_some_and(|key| first_keys.contains(key)));
    let requests = money_requests(&record.evidence.requests).map(|request| request.id).collect();
    let Some(request) = reused else {
        let explanation = format!("The second order got no {} of its own.", wording::noun(kind));
        let advice = "Tell orders apart by their id, never by buyer and amount: a buyer may buy the same thing twice.";
        return Finding::new(Rule::PaymentMissing, explanation, advice.into(), requests);
    };
    let explanation = format!(
        "The second order was sent with the first one's {}. The gateway took it for a retry{}, so it was never paid.",
        wording::key(request.key.as_ref()),
        if request.decision == Decision::Replayed {
            " and gave the first one's answer"
        } else {
            ""
        },
    );
    let advice = "Derive the key from the order's id, here UMAVEZ_ORDER_ID. Look for a key that is a constant, a \
                  hash of the body, or kept in a shared client's default headers.";
    Finding::new(Rule::KeyReused, explanation, advice.into(), requests)
}

/// Giving up is safe, but the shop should know that it has been paid.
fn left_behind(scenario: Scenario, record: &Record) -> Option<Finding> {
    let evidence = &record.evidence;
    // A client that polled was following its payment, and it was the runner that kept it waiting.
    let undecided = |request: &&Request| {
        request.shown.iter().any(|shown| shown.standing == Standing::Undecided)
    };
    if scenario == Scenario::Undecided && evidence.requests.iter().filter(undecided).count() > 1 {
        return None;
    }
    // A charge moves no money but through its transactions, and a failed refund leaves its payment as it was.
    let refunding = money_requests(&evidence.requests)
        .flat_map(|request| &request.purchase)
        .any(|p| p.kind == Kind::Refund);
    let moves_money =
        |kind: Kind| if refunding { kind == Kind::Refund } else { kind != Kind::Charge };
    let left = evidence
        .operations
        .iter()
        .find(|each| each.standing.is_live() && moves_money(each.kind))?;
    let explanation = format!(
        "The command reported a failure, but the {} {} of {} is {}. {}",
        wording::noun(left.kind),
        left.id,
        wording::reais(left.amount_cents),
        left.standing,
        last_heard(evidence),
    );
    let advice = "Report a failure only once the gateway has confirmed one. A replay and an undecided status \
                  both mean that the operation exists; after no answer, send the same key and body again.";
    let requests = money_requests(&evidence.requests).map(|request| request.id).collect();
    Some(Finding::new(Rule::OutcomeNeverLearnt, explanation, advice.into(), requests))
}

fn last_heard(evidence: &Evidence) -> String {
    let Some(request) = evidence.requests.last() else { return "It sent no request.".to_owned() };
    let Some(status) = request.answer().and(request.status) else {
        return "Its last request got no answer from the gateway.".to_owned();
    };
    let detail = match (&request.error, request.shown.last()) {
        (Some(code), _) => format!(" {code}"),
        (None, Some(shown)) => format!(", showing the operation as {}", shown.standing),
        (None, None) => String::new(),
    };
    format!("Its last answer was a {status}{detail}.")
}

/// The operations that took money or still may. A refunded one took it, and its refund is counted too.
fn taken(evidence: &Evidence) -> BTreeMap<Kind, Vec<&Operation>> {
    let standings = evidence.standings();
    let mut by_kind: BTreeMap<Kind, Vec<&Operation>> = BTreeMap::new();
    for operation in &evidence.operations {
        if standings[&operation.id].is_live() || standings[&operation.id] == Standing::Refunded {
            by_kind.entry(operation.kind).or_default().push(operation);
        }
    }
    by_kind
}

/// Payouts that failed after they were accepted. A client that exited before then was right to say
/// that they were still being decided.
fn failed_unseen(evidence: &Evidence, kind: Kind) -> usize {
    let shown = evidence
        .requests
        .iter()
        .filter(|request| request.answer().is_some())
        .flat_map(|request| &request.shown);
    let seen: HashSet<Uuid> =
        shown.filter(|shown| !shown.standing.is_live()).map(|shown| shown.operation_id).collect();
    let failed =
        |each: &&Operation| each.kind == kind && each.routine && each.standing == Standing::Failed;
    evidence
        .operations
        .iter()
        .filter(failed)
        .filter(|operation| !seen.contains(&operation.id))
        .count()
}

fn unfinished(plan: &Plan, run: &Run) -> Option<String> {
    match &run.ending {
        Ending::NeverStarted(why) => Some(why.clone()),
        Ending::TimedOut => Some(format!(
            "The command hung: it had not exited after {} and was stopped. It must make one purchase and exit. If \
             it is only slow, raise --timeout.",
            wording::count(plan.timeout.as_secs() as usize, "second"),
        )),
        _ => None,
    }
}

/// Every other scenario is measured against the clean run, so it must be a plain success.
fn unfit_for_a_baseline(plan: &Plan, record: &Record) -> Option<String> {
    let (evidence, profile) = (&record.evidence, &plan.profile);
    let stranger =
        money_requests(&evidence.requests).find(|request| request.profile != profile.name);
    Some(if evidence.requests.is_empty() {
        let elsewhere = format!(" The gateway was at {}: does --client-url lead there?", plan.url);
        format!(
            "The command never called the gateway with this account's key. It must send its requests to \
             $UMAVEZ_BASE_URL, which ends in {}, with the header `{}`, for the order \
             $UMAVEZ_ORDER_ID.{}",
            profile.prefix,
            profile.credential.replace("KEY", "$UMAVEZ_API_KEY"),
            if plan.client_url == plan.url { "" } else { &elsewhere },
        )
    } else if let Some(request) = stranger {
        format!(
            "The command speaks the {0} profile, not {1}. Use --profile {0}.",
            request.profile, profile.name
        )
    } else if evidence.operations.is_empty() {
        "The command called the gateway but made no operation, so there is nothing to put through failures.".to_owned()
    } else if taken(evidence).is_empty() {
        "The command made no operation that ended paid, payable or undecided. Use a card or Pix key that is approved."
            .to_owned()
    } else if !record.runs.iter().all(Run::succeeded) {
        "The command's purchase was accepted, but it did not exit 0. Its exit code is how the check knows what it \
         believes: 0 for paid, payable or still being decided."
            .to_owned()
    } else {
        return None;
    })
}

fn money_requests(requests: &[Request]) -> impl Iterator<Item = &Request> {
    requests.iter().filter(|request| request.purchase.is_some())
}

fn by_run(record: &Record) -> (&[Request], &[Request]) {
    let requests = &record.evidence.requests;
    requests.split_at(record.second_run_from.unwrap_or(usize::MAX).min(requests.len()))
}
