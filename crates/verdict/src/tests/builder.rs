//! Writes evidence as the gateway would, one request at a time.

use std::collections::HashSet;
use std::sync::Arc;

use chrono::TimeDelta;
use umavez_evidence::*;
use uuid::Uuid;

use crate::{Criteria, Rule, Survey, Verdict, judge};

pub struct JournalBuilder {
    pub evidence: Evidence,
    pub criteria: Criteria,
    kind: Kind,
    now: Time,
    clock_ahead: TimeDelta,
}

impl JournalBuilder {
    pub fn new(kind: Kind) -> Self {
        let evidence = Evidence { lease_seconds: 30, ..Evidence::default() };
        Self {
            evidence,
            criteria: Criteria::default(),
            kind,
            now: Time::UNIX_EPOCH,
            clock_ahead: TimeDelta::zero(),
        }
    }

    /// Every journal in the tests must get the same verdict through the selection.
    pub fn verdict(&self) -> Verdict {
        let verdict = judge(&self.evidence, &self.criteria);
        if self.criteria.expected.is_empty() {
            assert_eq!(judge(&self.selected(), &self.criteria), verdict);
        }
        verdict
    }

    pub fn selected(&self) -> Evidence {
        let (mut evidence, mut survey) = (self.evidence.clone(), Survey::default());
        let kept = evidence.requests.iter().filter(|request| survey.keeps_request(request));
        let mut kept = HashSet::<Uuid>::from_iter(kept.map(|request| request.id));
        evidence.operations.iter().for_each(|operation| survey.add_operation(operation));
        let mut selection = survey.finish();
        kept.extend(&selection.needed);
        evidence.requests.retain(|request| kept.contains(&request.id));
        evidence.operations.retain(|operation| selection.keeps_operation(operation));
        evidence.deliveries.retain(|delivery| {
            delivery.shown.iter().any(|shown| selection.keeps_news_of(shown.operation_id))
        });
        Evidence { set_aside: selection.set_aside, ..evidence }
    }

    pub fn buy(&mut self, kind: Kind) {
        self.kind = kind;
    }

    pub fn rules(&self) -> Vec<Rule> {
        self.verdict().findings.iter().map(|finding| finding.rule).collect()
    }

    pub fn wait_ms(&mut self, ms: i64) {
        self.now += TimeDelta::milliseconds(ms);
    }

    pub fn advance_clock(&mut self, seconds: i64) {
        self.clock_ahead += TimeDelta::seconds(seconds);
    }

    /// An empty key stands for none.
    pub fn send(&mut self, key: &str) -> Call<'_> {
        let named_by_key = matches!(self.kind, Kind::PixCharge | Kind::PixTransfer);
        let purchase = Purchase {
            kind: self.kind,
            stage: crate::Stage::Whole,
            amount_cents: Some(1000),
            currency: None,
            identity: named_by_key
                .then(|| key.trim_end_matches(['1', '2']).trim_end_matches("-t").into()),
            party: Some("52998224725".into()),
            description: None,
            target_id: matches!(self.kind, Kind::Transaction | Kind::Refund).then_some(PARENT),
        };
        let request = self.arrive("POST");
        request.key = (!key.is_empty()).then(|| Key { space: "space".into(), value: key.into() });
        request.decision =
            if key.is_empty() { Decision::ExecutedWithoutKey } else { Decision::Executed };
        (request.status, request.purchase, request.fingerprint) =
            (Some(201), Some(purchase.into()), Some("".into()));
        request.named_by_key = named_by_key;
        request.key_retention_seconds = Some(24 * 3600);
        Call(self)
    }

    pub fn search(&mut self, name: Option<&str>, found: &[(Uuid, Standing)]) -> &mut Request {
        let kind = self.kind;
        let request = self.arrive("GET");
        request.searched = [kind].into();
        request.asked_for = name.map(Into::into);
        request.shown = found
            .iter()
            .map(|&(operation_id, standing)| Shown { operation_id, standing })
            .collect();
        request
    }

    pub fn settle(&mut self, id: Uuid, standing: Standing) {
        self.wait_ms(10);
        let operation =
            self.evidence.operations.iter_mut().find(|operation| operation.id == id).unwrap();
        (operation.standing, operation.ended_at) = (standing, Some(self.now + self.clock_ahead));
    }

    pub fn webhook(&mut self, operation_id: Uuid, standing: Standing) {
        self.wait_ms(10);
        let (at, sent_at) = (self.now + self.clock_ahead, self.now);
        self.evidence.deliveries.push(Delivery {
            shown: [Shown { operation_id, standing }].into(),
            at,
            sent_at,
        });
    }

    /// Adds a transaction to the charge that the last request made.
    pub fn with_transaction(&mut self, charge: Uuid, standing: Standing) {
        let mut transaction = self.evidence.operations.last().unwrap().clone();
        transaction.id = Uuid::new_v4();
        (transaction.kind, transaction.parent_id, transaction.standing) =
            (Kind::Transaction, Some(charge), standing);
        show(self.last(), transaction.id, standing);
        self.evidence.operations.push(transaction);
    }

    /// The request at this position had been open until now.
    pub fn answer_late(&mut self, position: usize) {
        self.wait_ms(10);
        self.evidence.requests[position].answered_at = Some(self.now);
    }

    fn last(&mut self) -> &mut Request {
        self.evidence.requests.last_mut().unwrap()
    }

    fn arrive(&mut self, method: &str) -> &mut Request {
        self.wait_ms(10);
        self.evidence.requests.push(Request {
            id: Uuid::from_u128(self.now.timestamp_millis() as u128),
            at: self.now + self.clock_ahead,
            arrived_at: self.now,
            answered_at: Some(self.now + TimeDelta::milliseconds(5)),
            profile: "profile".into(),
            method: method.into(),
            takes_key: true,
            decision: Decision::Read,
            status: Some(200),
            told: Some(Told::Accepted),
            delivered: true,
            ..Request::default()
        });
        self.last()
    }
}

fn show(request: &mut Request, operation_id: Uuid, standing: Standing) {
    request.shown = [&request.shown[..], &[Shown { operation_id, standing }]].concat().into();
}

/// The charge or payment that a journal's transactions and refunds belong to.
pub const PARENT: Uuid = Uuid::max();

pub struct Call<'s>(&'s mut JournalBuilder);

impl Call<'_> {
    pub fn with(self, change: impl FnOnce(&mut Request)) -> Self {
        change(self.0.last());
        self
    }

    pub fn buying(self, change: impl FnOnce(&mut Purchase)) -> Self {
        self.with(|request| {
            change(Arc::make_mut(request.purchase.as_mut().unwrap()));
            request.fingerprint = Some(format!("{:?}", request.purchase).into());
        })
    }

    pub fn of(self, reference: &str) -> Self {
        self.buying(|purchase| purchase.identity = Some(reference.into()))
    }

    pub fn amount(self, cents: i64) -> Self {
        self.buying(|purchase| purchase.amount_cents = Some(cents))
    }

    /// Changes a field that says nothing of the purchase, such as the card.
    pub fn edited(self) -> Self {
        self.with(|request| {
            request.fingerprint = Some(format!("{:?}*", request.fingerprint).into())
        })
    }

    pub fn cut_by(self, fault: FaultKind) -> Self {
        self.with(|request| {
            (request.status, request.delivered, request.faults) = (None, false, [fault].into())
        })
    }

    pub fn lost(self) -> Self {
        self.cut_by(FaultKind::DropResponse)
    }

    pub fn dropped(self) {
        self.answered(Decision::Refused, 0).cut_by(FaultKind::DropRequest);
    }

    pub fn answered(self, decision: Decision, status: u16) -> Self {
        let told = match status {
            202 => Told::Undecided,
            ..300 => Told::Accepted,
            402 | 422 => Told::Rejected,
            500.. => Told::ServerError,
            _ => Told::Nothing,
        };
        self.with(|request| {
            (request.decision, request.status, request.told) = (decision, Some(status), Some(told))
        })
    }

    pub fn rejected(self, status: u16) {
        self.answered(Decision::Refused, status).with(|request| {
            (request.retry_after_seconds, request.faults) = (Some(1), [FaultKind::Reject].into())
        });
    }

    pub fn mismatch(self) {
        self.answered(Decision::Mismatch, 409)
            .with(|request| request.differences = ["amount".into()].into());
    }

    pub fn replays(self, operation_id: Uuid, standing: Standing) {
        self.answered(Decision::Replayed, 201)
            .with(|request| show(request, operation_id, standing));
    }

    pub fn makes(self, standing: Standing) -> Uuid {
        let (id, request) = (Uuid::new_v4(), self.0.last());
        show(request, id, standing);
        let purchase = request.purchase.clone().unwrap();
        let sent_out = matches!(purchase.kind, Kind::Refund | Kind::Withdrawal | Kind::PixTransfer);
        let operation = Operation {
            method: None,
            id,
            public_id: None,
            kind: purchase.kind,
            noun: purchase.kind.noun().into(),
            currency: crate::Currency::BRL,
            parent_id: purchase.target_id,
            request_id: request.id,
            amount_cents: purchase.amount_cents.unwrap(),
            identity: purchase.identity.as_deref().map(Into::into),
            awaits_payer: false,
            standing,
            routine: sent_out && request.status != Some(202),
            ended_at: None,
        };
        self.0.evidence.operations.push(operation);
        id
    }
}
