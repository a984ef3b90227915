//! Someone whom the merchant charges more than once, and whose payment methods it keeps.

use uuid::Uuid;

use crate::Head;

/// Its name and address are in its order's details.
#[derive(Clone, Debug, PartialEq)]
pub struct Customer {
    pub head: Head,
    pub email: Option<String>,
    /// One of the methods that are attached to it.
    pub default_method_id: Option<Uuid>,
    /// It can still be read, since its payments name it, but no command can use it.
    pub is_deleted: bool,
}

impl Customer {
    pub fn open(head: Head) -> Self {
        Self { head, email: None, default_method_id: None, is_deleted: false }
    }
}
