//! The verdict, at a cost that a page can pay every second.
//!
//! The newest requests are judged for each page. If the journal has more, the whole of it is judged
//! in the background (`judging.rs`), and that stored verdict speaks for all that it covers. So a
//! finding stays however much traffic follows it, and a new one shows at once.

use std::collections::HashMap;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use umavez_domain::Kind;
use umavez_evidence::Evidence;
use umavez_postgres::StoredVerdict;
use umavez_verdict::{Criteria, Finding, Outcome};
use uuid::Uuid;

use crate::evidence::Extent;
use crate::{Account, Failure, Gateway};

/// How many requests are judged for each page.
const RECENT_REQUESTS: u16 = 500;
/// How many findings [`Gateway::verdict_view`] gives.
const MAX_SHOWN_FINDINGS: u16 = 100;

/// A finding, with the kind of operation that its requests asked for.
#[derive(Clone, Serialize, Deserialize)]
pub struct Flag {
    pub finding: Finding,
    pub kind: Option<Kind>,
}

impl Flag {
    pub fn all(findings: Vec<Finding>, evidence: &Evidence) -> Vec<Self> {
        let requests = evidence.requests.iter();
        let kinds: HashMap<Uuid, Kind> =
            requests.filter_map(|each| Some((each.id, each.purchase.as_ref()?.kind))).collect();
        let flag = |finding: Finding| {
            let kind = finding.request_ids.iter().find_map(|id| kinds.get(id)).copied();
            Self { finding, kind }
        };
        findings.into_iter().map(flag).collect()
    }

    fn repeats(&self, other: &Self) -> bool {
        let (one, other) = (&self.finding, &other.finding);
        one.rule == other.rule && one.request_ids.iter().any(|id| other.request_ids.contains(id))
    }
}

/// How much of the journal the findings were drawn from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    Whole,
    /// The whole journal as it was then, in real time, and the newest requests as they are now.
    AsOf(DateTime<Utc>),
    /// Some requests have yet to be judged.
    Partial,
}

/// A verdict without its findings.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Summary {
    pub result: Outcome,
    pub notes: Vec<String>,
    pub errors: usize,
    pub warnings: usize,
}

impl Summary {
    pub fn new(result: Outcome, notes: Vec<String>) -> Self {
        Self { result, notes, errors: 0, warnings: 0 }
    }

    pub fn count(&mut self, flag: &Flag) {
        if flag.finding.is_error() {
            (self.errors, self.result) = (self.errors + 1, Outcome::Fail);
        } else {
            self.warnings += 1;
        }
    }
}

pub struct VerdictView {
    pub result: Outcome,
    pub notes: Vec<String>,
    pub errors: usize,
    pub warnings: usize,
    /// The gravest of them.
    pub flags: Vec<Flag>,
    pub coverage: Coverage,
}

pub(super) struct Judgement {
    /// What the stored verdict cannot know of, since it rests on a later request.
    recent: Vec<Flag>,
    /// The stored verdict's, or else one that has counted none of the findings.
    summary: Summary,
    has_stored: bool,
    pub coverage: Coverage,
}

impl Gateway {
    pub async fn verdict_view<'a>(
        self: &'a Arc<Self>,
        account: &'a Account,
    ) -> Result<VerdictView, Failure> {
        let judgement = self.judgement(account).await?;
        let Judgement { mut recent, mut summary, has_stored, coverage } = judgement;
        let mut flags = Vec::new();
        if has_stored {
            let ids = recent.iter().flat_map(|flag| flag.finding.request_ids.iter().copied());
            let known = self.stored_flags(account, &Vec::from_iter(ids)).await?;
            recent.retain(|flag| !known.iter().any(|known| flag.repeats(known)));
            flags = self.store.gravest_findings(account.id, None, MAX_SHOWN_FINDINGS).await?;
        }
        recent.iter().for_each(|flag| summary.count(flag));
        flags.extend(recent);
        sort(&mut flags);
        flags.truncate(MAX_SHOWN_FINDINGS.into());
        let Summary { result, notes, errors, warnings } = summary;
        Ok(VerdictView { result, notes, errors, warnings, flags, coverage })
    }

    pub(super) async fn judgement(
        self: &Arc<Self>,
        account: &Account,
    ) -> Result<Judgement, Failure> {
        let after = self.store.request_before_newest(account.id, RECENT_REQUESTS).await?;
        let evidence = self.read_evidence(account.id, after, Extent::Whole).await?;
        let verdict = umavez_verdict::judge(&evidence, &Criteria::default());
        let mut judgement = Judgement {
            recent: Flag::all(verdict.findings, &evidence),
            summary: Summary::new(verdict.result, verdict.notes),
            has_stored: false,
            coverage: Coverage::Whole,
        };
        let Some(after) = after else { return Ok(judgement) };

        let newest = evidence.request_span().map_or(after, |(_, newest)| newest);
        let stored = self.fresh_verdict(account, after, newest).await?;
        judgement.coverage = Coverage::Partial;
        if let Some(StoredVerdict { summary, last_request_id, judged_at, .. }) = stored {
            let is_new = |id: &Uuid| *id > last_request_id;
            judgement.recent.retain(|flag| flag.finding.request_ids.iter().any(is_new));
            (judgement.summary, judgement.has_stored) = (summary, true);
            if last_request_id >= after {
                judgement.coverage = Coverage::AsOf(judged_at);
            }
        }
        Ok(judgement)
    }

    /// The findings that these requests show, and perhaps others.
    pub(super) async fn flags_on(
        &self,
        account: &Account,
        judgement: &Judgement,
        request_ids: &[Uuid],
    ) -> Result<Vec<Flag>, Failure> {
        let mut flags = match judgement.has_stored {
            true => self.stored_flags(account, request_ids).await?,
            false => Vec::new(),
        };
        let stored_count = flags.len();
        for recent in &judgement.recent {
            match flags[..stored_count].iter_mut().find(|stored| recent.repeats(stored)) {
                Some(stored) => stored.finding.request_ids.extend(&recent.finding.request_ids),
                None => flags.push(recent.clone()),
            }
        }
        sort(&mut flags);
        Ok(flags)
    }

    /// A stored finding lists only some of its requests, so each gets those of `ids` that show it.
    async fn stored_flags(&self, account: &Account, ids: &[Uuid]) -> Result<Vec<Flag>, Failure> {
        let found = self.store.findings_on::<Flag>(account.id, ids).await?;
        let complete = |(mut flag, ids): (Flag, Vec<Uuid>)| {
            flag.finding.request_ids.extend(ids);
            flag
        };
        Ok(found.into_iter().map(complete).collect())
    }
}

/// The gravest first.
pub(super) fn sort(flags: &mut [Flag]) {
    flags.sort_by_key(|flag| (!flag.finding.is_error(), flag.finding.rule));
}
