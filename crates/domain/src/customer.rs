//! Someone whom the merchant charges more than once, and whose payment methods it keeps.

use uuid::Uuid;

use crate::noun::link_to;
use crate::{Kind, Link, Noun, PaymentMethod, Refusal, ResourceMeta, ResourceState};

/// Its name and address are among the details of its merchant's fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Customer {
    pub meta: ResourceMeta,
    pub email: Option<String>,
    /// One of the methods that are attached to it.
    default_method_id: Option<Uuid>,
    /// It can still be read, since its payments name it, but no command can use it.
    is_deleted: bool,
}

impl Customer {
    pub fn open(meta: ResourceMeta) -> Self {
        Self::restore(meta, None, None, false)
    }

    /// A customer as it was stored.
    pub fn restore(
        meta: ResourceMeta,
        email: Option<String>,
        default_method_id: Option<Uuid>,
        is_deleted: bool,
    ) -> Self {
        Self { meta, email, default_method_id, is_deleted }
    }

    pub fn set_default_method(&mut self, method: &PaymentMethod) -> Result<(), Refusal> {
        if method.customer_id() != Some(self.meta.id) {
            return Err(Refusal::MethodNotAttached);
        }
        self.default_method_id = Some(method.meta.id);
        Ok(())
    }

    pub fn clear_default_method(&mut self) {
        self.default_method_id = None;
    }

    pub fn delete(&mut self) {
        self.is_deleted = true;
    }

    pub fn default_method_id(&self) -> Option<Uuid> {
        self.default_method_id
    }

    pub fn is_deleted(&self) -> bool {
        self.is_deleted
    }
}

impl Noun for Customer {
    const KIND: Kind = Kind::Customer;

    fn state(&self) -> ResourceState<'_> {
        ResourceState::Record { meta: &self.meta, is_deleted: self.is_deleted }
    }

    fn links(&self) -> Vec<Link> {
        link_to(self.default_method_id, &[Kind::PaymentMethod])
    }
}
