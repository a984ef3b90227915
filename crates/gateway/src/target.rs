//! How a request refers to a stored resource.

use umavez_domain::Kind;
use uuid::Uuid;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub kind: Kind,
    pub id: Uuid,
}

impl Target {
    /// No target, or one.
    pub(crate) fn of(kind: Kind, id: Option<Uuid>) -> Vec<Self> {
        Vec::from_iter(id.map(|id| Self { kind, id }))
    }
}
