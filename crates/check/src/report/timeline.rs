//! A trial's requests in order: what the client sent, what it got, and what the gateway did.

use umavez_evidence::{Decision, Evidence, FaultKind, Request};
use umavez_verdict::wording;

use super::text::printable;
use crate::command::{Ending, Run};
use crate::runner::Record;

/// A client in a tight loop is shown by its first and last requests.
const SHOWN_AT_EACH_END: usize = 8;

pub fn lines(record: &Record) -> Vec<String> {
    let requests = &record.evidence.requests;
    let left_out = SHOWN_AT_EACH_END..requests.len().saturating_sub(SHOWN_AT_EACH_END);
    let mut lines = Vec::new();
    for position in 0..=requests.len() {
        if record.second_run_from == Some(position) {
            lines.push("-- the second run starts".to_owned());
        }
        let Some(request) = requests.get(position) else { break };
        if !left_out.contains(&position) {
            let since = (request.arrived_at - requests[0].arrived_at).num_milliseconds();
            let number = format!("{}. ", position + 1);
            lines.push(format!("{number}{} (at {since} ms)", sent(request)));
            let margin = " ".repeat(number.len());
            lines.extend(
                did(request, &record.evidence)
                    .into_iter()
                    .map(|deed| format!("{margin}gateway: {deed}")),
            );
            lines.push(format!("{margin}client:  {}", got(request)));
        } else if position == left_out.start {
            lines.push(format!("-- {} left out", wording::count(left_out.len(), "request")));
        }
    }
    match &record.runs[..] {
        [only] => lines.extend(ended(only).map(|ended| format!("-- the command {ended}"))),
        [first, second] => {
            let endings = ended(first).zip(ended(second));
            lines.extend(
                endings.map(|(first, second)| {
                    format!("-- the first run {first}; the second {second}")
                }),
            );
        }
        _ => {}
    }
    lines
}

fn sent(request: &Request) -> String {
    let line = format!("{} {}", request.method, printable(&request.path));
    match request.decision {
        Decision::KeyIgnored => format!("{line}, with a key that the route ignores"),
        _ if request.key.is_some() || request.purchase.is_some() => {
            format!("{line}, {}", wording::key(request.key.as_ref()))
        }
        _ => line,
    }
}

fn did(request: &Request, evidence: &Evidence) -> Vec<String> {
    let made = evidence.operations.iter().filter(|operation| operation.request_id == request.id);
    let made: Vec<_> = made
        .map(|each| {
            format!(
                "made {} {} of {}",
                wording::noun(each.kind),
                each.id,
                wording::reais(each.amount_cents)
            )
        })
        .collect();
    let deed = match request.decision {
        _ if !made.is_empty() => return made,
        _ if request.was_hit_by(FaultKind::Crash) => "died after claiming the key".to_owned(),
        Decision::Replayed => "knew the key, and made nothing new".to_owned(),
        Decision::InFlight => "was still working on this key".to_owned(),
        Decision::Spent => "knew the key as failed for good".to_owned(),
        Decision::Mismatch => {
            let paths = wording::list(request.differences.iter().map(|path| printable(path)));
            format!("knew the key with another body (changed: {paths})")
        }
        Decision::Refused if !request.faults.is_empty() => "did nothing".to_owned(),
        // The gateway's own words are what mends a request that it would not take.
        Decision::Refused => printable(request.refusal.as_deref().unwrap_or_default()),
        _ => return Vec::new(),
    };
    vec![deed]
}

fn got(request: &Request) -> String {
    let Some(status) = request.answer().and(request.status) else {
        return match request.status {
            _ if request.was_hit_by(FaultKind::ErrorAfterCommit) => {
                "got 504, a proxy's HTML page".to_owned()
            }
            Some(status @ ..204) if request.was_hit_by(FaultKind::TruncateResponse) => {
                format!("got {status} and half of the body")
            }
            _ => "got no answer".to_owned(),
        };
    };
    let mut line = format!("got {status}");
    line.extend(request.error.as_ref().map(|code| format!(" {code}")));
    line.extend(request.retry_after_seconds.map(|seconds| format!(", Retry-After: {seconds}")));
    match request.shown.last() {
        Some(shown) => line += &format!(", {}", shown.standing),
        None if request.method == "GET" && status == 200 => line += ", with no operation in it",
        None => {}
    }
    line
}

fn ended(run: &Run) -> Option<String> {
    Some(match &run.ending {
        Ending::Exited(code) => format!("exited {code}"),
        Ending::Signalled(signal) => format!("died of signal {signal}"),
        Ending::Killed => "was killed".to_owned(),
        Ending::TimedOut => "did not exit".to_owned(),
        Ending::Interrupted | Ending::NeverStarted(_) => return None,
    })
}
