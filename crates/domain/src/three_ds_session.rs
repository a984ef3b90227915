//! Authentication for one attempt with one card and amount.

use uuid::Uuid;

use crate::{Amount, Kind, Link, Noun, Refusal, ResourceMeta, ResourceState};

#[derive(Clone, Debug, PartialEq)]
pub struct ThreeDsSession {
    pub meta: ResourceMeta,
    pub card_token_id: Uuid,
    pub amount: Amount,
    is_used: bool,
}

impl ThreeDsSession {
    pub fn open(meta: ResourceMeta, card_token_id: Uuid, amount: Amount) -> Self {
        Self::restore(meta, card_token_id, amount, false)
    }

    /// A session as it was stored.
    pub fn restore(meta: ResourceMeta, card_token_id: Uuid, amount: Amount, is_used: bool) -> Self {
        Self { meta, card_token_id, amount, is_used }
    }

    pub fn is_used(&self) -> bool {
        self.is_used
    }

    pub fn spend(&mut self, card_token_id: Uuid, amount: Amount) -> Result<(), Refusal> {
        if self.is_used {
            return Err(Refusal::ThreeDsSessionUsed);
        }
        if (self.card_token_id, self.amount) != (card_token_id, amount) {
            return Err(Refusal::ThreeDsSessionMismatch);
        }
        self.is_used = true;
        Ok(())
    }
}

impl Noun for ThreeDsSession {
    const KIND: Kind = Kind::ThreeDsSession;

    fn state(&self) -> ResourceState<'_> {
        ResourceState::Record { meta: &self.meta, is_deleted: false }
    }

    fn links(&self) -> Vec<Link> {
        Vec::new()
    }
}
