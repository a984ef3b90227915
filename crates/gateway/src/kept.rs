//! The use cases that a claim can keep, so that the gateway can show them in flight and finish them
//! without their client. A route whose policy finishes abandoned requests must run one of these.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use umavez_domain::{Rate, Resource, ResourceMeta};
use uuid::Uuid;

use crate::payments::CreatePixCharge;
use crate::payouts::TransferPix;
use crate::run::Command;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeptUseCase {
    CreatePixCharge(CreatePixCharge),
    TransferPix(TransferPix),
}

impl From<KeptUseCase> for Command {
    fn from(use_case: KeptUseCase) -> Self {
        let json = serde_json::to_value(&use_case).expect("a use case is plain data");
        let mut command = match use_case {
            KeptUseCase::CreatePixCharge(create) => Self::from(create),
            KeptUseCase::TransferPix(transfer) => Self::from(transfer),
        };
        command.kept = Some(json);
        command
    }
}

/// A request as its claim keeps it. It is stored as JSON, so a change to its form needs a migration.
#[derive(Serialize, Deserialize)]
pub(crate) struct KeptRequest<C = KeptUseCase> {
    pub profile: String,
    pub route: String,
    pub command: C,
    pub request_id: Uuid,
    pub at: DateTime<Utc>,
}

impl KeptRequest {
    pub fn read(json: &RawValue) -> serde_json::Result<Self> {
        serde_json::from_str(json.get())
    }

    /// The operation with this id that the request will make, as it looks before the network answers.
    pub fn draft(self, id: Uuid, fee: Rate) -> Option<Resource> {
        let Self { profile, request_id, at: created_at, .. } = self;
        let meta = ResourceMeta::new(id, profile, request_id, created_at);
        match self.command {
            KeptUseCase::CreatePixCharge(create) => create.draft(meta, fee),
            KeptUseCase::TransferPix(transfer) => transfer.draft(meta, fee),
        }
    }
}
