//! A card that the merchant can charge again without holding its number.

use crate::{Head, VaultedCard};

/// It can pay any number of payment intents.
#[derive(Clone, Debug, PartialEq)]
pub struct CardToken {
    pub head: Head,
    pub card: VaultedCard,
}
