//! What the gateway saw of one account. It is the verdict's only input.

use std::collections::{HashMap, HashSet};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use umavez_domain::{Currency, Kind, Method, Role, Standing};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::schemas::{EvidenceKind, EvidenceStanding};
use crate::{ArcStr, FaultKind, Request, Stage};

pub type Time = DateTime<Utc>;

/// The facts that a verdict is drawn from.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    /// In order of arrival.
    pub requests: Vec<Request>,
    pub operations: Vec<Operation>,
    pub deliveries: Vec<Delivery>,
    pub faults: Vec<Fault>,
    /// How long a key stays in flight after its holder dies.
    pub lease_seconds: u32,
    /// The journal has dropped its oldest requests.
    pub trimmed: bool,
    /// The reader knows from elsewhere that the client confirms its own planned charges.
    #[serde(skip)]
    pub is_known_to_confirm: bool,
    /// The lowest and the highest id of the payments' requests that were too plain to be kept.
    #[serde(skip)]
    pub set_aside: Option<(Uuid, Uuid)>,
}

/// An operation as an answer or a webhook showed it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = EvidenceShown)]
pub struct Shown {
    pub operation_id: Uuid,
    #[schema(value_type = EvidenceStanding)]
    pub standing: Standing,
}

/// An operation as it stands now.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = EvidenceOperation)]
pub struct Operation {
    pub id: Uuid,
    /// The id as its profile spells it, where that is not the UUID.
    #[schema(value_type = Option<String>)]
    pub public_id: Option<ArcStr>,
    #[schema(value_type = EvidenceKind)]
    pub kind: Kind,
    /// Its profile's word for the kind.
    #[schema(value_type = String)]
    pub noun: ArcStr,
    /// A transaction's charge, or a refund's payment.
    pub parent_id: Option<Uuid>,
    /// The request that made it.
    pub request_id: Uuid,
    pub amount_cents: i64,
    #[schema(value_type = String)]
    pub currency: Currency,
    /// How a payment is paid, such as `credit_card` or `pix`. Null for any other operation.
    #[schema(value_type = Option<String>)]
    pub method: Option<Method>,
    /// As in a purchase.
    #[schema(value_type = Option<String>)]
    pub identity: Option<ArcStr>,
    #[schema(value_type = EvidenceStanding)]
    pub standing: Standing,
    /// It starts undecided only as every payout and refund does, for the moment that it takes to send.
    pub routine: bool,
    /// It waits for the payer to pay a code or to pass a challenge.
    pub awaits_payer: bool,
    /// When a payout or refund ended, on the account's clock.
    pub ended_at: Option<DateTime<Utc>>,
}

/// A webhook that the client acknowledged.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = EvidenceDelivery)]
pub struct Delivery {
    #[schema(value_type = Vec<Shown>)]
    pub shown: Box<[Shown]>,
    /// The event's time on the account's clock.
    pub at: DateTime<Utc>,
    /// When the acknowledged attempt began, in real time: a handler may act before it answers.
    pub sent_at: DateTime<Utc>,
}

/// A fault that was armed.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = EvidenceFault)]
pub struct Fault {
    #[schema(value_type = String)]
    pub kind: FaultKind,
    pub fired: u32,
}

impl Operation {
    /// The id that the client knows it by.
    pub fn shown_id(&self) -> String {
        self.public_id.as_ref().map_or_else(|| self.id.to_string(), ToString::to_string)
    }

    /// Whether it moves money itself. Otherwise it only holds the operations that do.
    pub fn moves_money(&self) -> bool {
        !self.has_role(Role::Holder)
    }

    pub fn has_role(&self, role: Role) -> bool {
        self.kind.role() == Some(role)
    }

    /// Whether it is a card payment that was authorized, and waits for the shop to capture it.
    pub fn awaits_capture(&self) -> bool {
        self.method.is_some() && self.standing == Standing::Payable && !self.awaits_payer
    }
}

impl Evidence {
    /// The lowest and the highest id of all the requests that were read.
    pub fn request_span(&self) -> Option<(Uuid, Uuid)> {
        let set_aside = self.set_aside.into_iter().flat_map(<[Uuid; 2]>::from);
        let ids = self.requests.iter().map(|request| request.id).chain(set_aside);
        ids.clone().min().zip(ids.max())
    }

    /// Whether the client confirms its planned charges itself. If it leaves that to the buyer's
    /// browser, each of them can be paid.
    pub fn confirms_plans(&self) -> bool {
        self.is_known_to_confirm
            || self.requests.iter().any(|request| request.stage() == Some(Stage::Confirmation))
    }

    /// Each operation's standing, as it bears on paying again. A charge stays open after its
    /// payments are declined, but nobody can pay it until the client asks again, so it counts as
    /// its transactions do. For the same reason, a plan that the client never confirmed counts as canceled.
    pub fn standings(&self) -> HashMap<Uuid, Standing> {
        let mut by_charge: HashMap<Uuid, Standing> = HashMap::new();
        let weight = |standing: Standing| {
            (standing == Standing::Paid, standing.is_live(), standing == Standing::Refunded)
        };
        for transaction in
            self.operations.iter().filter(|operation| operation.has_role(Role::Attempt))
        {
            let Some(charge) = transaction.parent_id else { continue };
            let standing = by_charge.entry(charge).or_insert(transaction.standing);
            if weight(transaction.standing) > weight(*standing) {
                *standing = transaction.standing;
            }
        }
        let plans = self.requests.iter().filter(|request| request.stage() == Some(Stage::Plan));
        let plans: HashSet<Uuid> = match self.confirms_plans() {
            true => plans.map(|request| request.id).collect(),
            false => HashSet::new(),
        };
        let standing = |operation: &Operation| match by_charge.get(&operation.id) {
            Some(standing) => *standing,
            None if plans.contains(&operation.request_id) => Standing::Canceled,
            None => operation.standing,
        };
        self.operations.iter().map(|operation| (operation.id, standing(operation))).collect()
    }
}
