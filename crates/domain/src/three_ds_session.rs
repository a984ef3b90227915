//! Authentication for one attempt with one card and amount.

use uuid::Uuid;

use crate::{Amount, Head, Refusal};

#[derive(Clone, Debug, PartialEq)]
pub struct ThreeDsSession {
    pub head: Head,
    pub card_token_id: Uuid,
    pub amount: Amount,
    pub used: bool,
}

impl ThreeDsSession {
    pub fn spend(&mut self, card_token_id: Uuid, amount: Amount) -> Result<(), Refusal> {
        if self.used {
            return Err(Refusal::ThreeDsSessionUsed);
        }
        if (self.card_token_id, self.amount) != (card_token_id, amount) {
            return Err(Refusal::ThreeDsSessionMismatch);
        }
        self.used = true;
        Ok(())
    }
}
