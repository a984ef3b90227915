//! The tables of resources. Each file has one table's row, and how it is read, locked, saved, listed,
//! summarized and cleared.
//!
//! Most resources are read by id alone, so that the primary key is the only index that fits. Every
//! read therefore returns the row's account too, which is compared before the row is used.

mod budget;
mod card_tokens;
mod charges;
mod customers;
mod listing;
mod payment_methods;
mod payments;
pub(crate) mod payouts;
mod row;
mod summaries;
mod three_ds_sessions;

use async_trait::async_trait;
pub(crate) use budget::Budget;
pub use budget::MAX_PAGE_MIB;
pub use listing::{Filter, PaymentDate, PaymentSearch, State};
pub(crate) use listing::{List, Matches};
use sqlx::PgConnection;
pub use summaries::OperationSummary;
pub(crate) use summaries::{Period, TakeSummary, each_row};
use umavez_domain::{Kind, Resource};
use uuid::Uuid;

/// The list of tables. A kind that is missing here does not compile.
pub(crate) fn table_of(kind: Kind) -> &'static dyn Table {
    match kind {
        Kind::Charge => &charges::Charges,
        Kind::Transaction | Kind::PaymentIntent | Kind::PixCharge => &payments::Payments,
        Kind::Refund | Kind::Withdrawal | Kind::PixTransfer => &payouts::Payouts,
        Kind::Customer => &customers::Customers,
        Kind::PaymentMethod => &payment_methods::PaymentMethods,
        Kind::CardToken => &card_tokens::CardTokens,
        Kind::ThreeDsSession => &three_ds_sessions::ThreeDsSessions,
    }
}

/// All that the store asks of a table. No method has a default, so a new table cannot leave one out.
#[async_trait]
pub(crate) trait Table: Sync {
    fn name(&self) -> &'static str;

    /// Reads the rows with these ids. `account_ids` and `ids` are pairs.
    async fn read(
        &self,
        connection: &mut PgConnection,
        account_ids: &[Uuid],
        ids: &[Uuid],
        budget: &mut Budget,
    ) -> sqlx::Result<Vec<Owned>>;

    /// Waits for the row's lock, and keeps it until the transaction ends. Returns the resource as the
    /// last holder of that lock left it.
    async fn lock(
        &self,
        connection: &mut PgConnection,
        account_id: Uuid,
        id: Uuid,
    ) -> sqlx::Result<Option<Owned>>;

    /// Inserts the new resources and updates the stored ones. Each comes with its account's id.
    async fn save(
        &self,
        connection: &mut PgConnection,
        resources: &[(Uuid, &Resource)],
    ) -> sqlx::Result<()>;

    async fn list(&self, connection: &mut PgConnection, list: &List<'_>) -> sqlx::Result<Matches>;

    /// Hands over what the verdict needs of each operation. A table of other resources has none.
    async fn summarize(
        &self,
        connection: &mut PgConnection,
        period: &Period,
        take: &mut TakeSummary<'_>,
    ) -> sqlx::Result<()>;

    /// Deletes all of an account's rows.
    async fn clear(&self, connection: &mut PgConnection, account_id: Uuid) -> sqlx::Result<()>;
}

/// A resource with the account that it belongs to.
pub(crate) struct Owned {
    pub account_id: Uuid,
    pub resource: Resource,
}

impl Owned {
    pub fn by(self, account_id: Uuid) -> Option<Resource> {
        (self.account_id == account_id).then_some(self.resource)
    }
}

/// Sorts items by the table of their kind. The tables come in the order of their first items.
pub(crate) fn by_table<T>(
    items: impl IntoIterator<Item = T>,
    kind: impl Fn(&T) -> Kind,
) -> Vec<(&'static dyn Table, Vec<T>)> {
    let mut groups: Vec<(&'static dyn Table, Vec<T>)> = Vec::new();
    for item in items {
        let table = table_of(kind(&item));
        match groups.iter_mut().find(|(each, _)| each.name() == table.name()) {
            Some((_, group)) => group.push(item),
            None => groups.push((table, vec![item])),
        }
    }
    groups
}

/// Every table, with that of a parent before those of its children.
pub(crate) fn all() -> impl Iterator<Item = &'static dyn Table> {
    by_table(Kind::ALL, |kind| **kind).into_iter().map(|(table, _)| table)
}
