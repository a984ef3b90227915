//! A trial in order: what the client sent, what the gateway did, what the client got, and between
//! those, the webhooks and what the shop believed.

use umavez_evidence::{Decision, Evidence, FaultKind, Request, Told};
use umavez_verdict::wording;

use super::text::printable;
use crate::record::Record;

/// A long trial is shown by its first and last entries.
const SHOWN_AT_EACH_END: usize = 7;

pub enum Entry<'a> {
    /// It stands for `times` retries or polls that went the same way. `number` counts from 1.
    Request {
        request: &'a Request,
        number: usize,
        times: usize,
    },
    Note(String),
}

pub fn entries(record: &Record) -> Vec<Entry<'_>> {
    let evidence = record.evidence();
    let notes_at = |position: usize| {
        let notes = record
            .notes
            .iter()
            .filter(move |note| note.requests_before.min(evidence.requests.len()) == position);
        notes.map(|note| Entry::Note(printable(&note.text)))
    };
    let mut entries = Vec::from_iter(notes_at(0));
    let mut position = 0;
    while let Some(request) = evidence.requests.get(position) {
        let told = |request| (sent(request), did(request, evidence), got(request));
        let rest = evidence.requests.iter().enumerate().skip(position + 1);
        let repeats = rest
            .take_while(|(at, next)| notes_at(*at).next().is_none() && told(next) == told(request))
            .count();
        entries.push(Entry::Request { request, number: position + 1, times: repeats + 1 });
        position += repeats + 1;
        entries.extend(notes_at(position));
    }
    let middle = SHOWN_AT_EACH_END..entries.len().saturating_sub(SHOWN_AT_EACH_END);
    if middle.len() > 1 {
        entries.splice(middle.clone(), [Entry::Note(format!("{} more left out", middle.len()))]);
    }
    entries
}

pub fn lines(record: &Record) -> Vec<String> {
    let evidence = record.evidence();
    let lines = |entry| match entry {
        Entry::Note(text) => vec![format!("-- {text}")],
        Entry::Request { request, number, times } => {
            let since = (request.arrived_at - evidence.requests[0].arrived_at).num_milliseconds();
            let times = if times > 1 { format!(", {times} times") } else { String::new() };
            let mut lines = vec![format!("{number}. {} (at {since} ms{times})", sent(request))];
            lines.extend(did(request, evidence).iter().map(|deed| format!("   gateway: {deed}")));
            lines.push(format!("   client:  {}", got(request)));
            lines
        }
    };
    entries(record).into_iter().flat_map(lines).collect()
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
    let made: Vec<_> = made.map(|each| format!("made {}", wording::operation(each))).collect();
    if made.is_empty() { Vec::from_iter(deed(request)) } else { made }
}

/// What the gateway did with a request, other than make operations.
pub fn deed(request: &Request) -> Option<String> {
    Some(match request.decision {
        _ if request.was_hit_by(FaultKind::Crash) => "died after claiming the key".to_owned(),
        Decision::Replayed => "knew the key, and made nothing new".to_owned(),
        Decision::InFlight => "was still working on this key".to_owned(),
        Decision::Spent => "knew the key as failed for good".to_owned(),
        Decision::Mismatch => {
            let paths = wording::list(request.differences.iter().map(|path| printable(path)));
            format!("knew the key with another body (changed: {paths})")
        }
        _ if request.was_hit_by(FaultKind::Fail) => "failed after claiming the key".to_owned(),
        Decision::Refused if !request.faults.is_empty() => "did nothing".to_owned(),
        // The gateway's own words are what mends a request that it would not take.
        Decision::Refused => printable(request.refusal.as_deref().unwrap_or_default()),
        _ => return None,
    })
}

fn got(request: &Request) -> String {
    let Some(status) = request.answer().and(request.status) else {
        return match request.status {
            _ if request.was_hit_by(FaultKind::ErrorAfterCommit) => {
                "got a proxy's error page".to_owned()
            }
            Some(status) if request.was_hit_by(FaultKind::TruncateResponse) => {
                format!("got {status} and half of the body")
            }
            _ => "got no answer".to_owned(),
        };
    };
    let mut line = format!("got {status}");
    line.extend(request.was_hit_by(FaultKind::ProxyReject).then_some(" from a proxy"));
    line.extend(request.error.as_ref().map(|code| format!(" {code}")));
    line.extend(request.retry_after_seconds.map(|seconds| format!(", Retry-After: {seconds}")));
    match request.shown.last() {
        Some(shown) => line += &format!(", {}", shown.standing),
        None if request.decision == Decision::Read && request.told == Some(Told::Accepted) => {
            line += ", with no operation in it"
        }
        None => {}
    }
    line
}
