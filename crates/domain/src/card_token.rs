//! A card that the merchant can charge again without holding its number.

use crate::{Kind, Link, Noun, ResourceMeta, ResourceState, VaultedCard};

/// It can pay any number of payment intents.
#[derive(Clone, Debug, PartialEq)]
pub struct CardToken {
    pub meta: ResourceMeta,
    pub card: VaultedCard,
}

impl Noun for CardToken {
    const KIND: Kind = Kind::CardToken;

    fn state(&self) -> ResourceState<'_> {
        ResourceState::Record { meta: &self.meta, is_deleted: false }
    }

    fn links(&self) -> Vec<Link> {
        Vec::new()
    }
}
