//! Double-entry bookkeeping. A posting can only be built from moves, so it always sums to zero.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::Currency;

/// Where one merchant's money can be. `merchant` is the balance, `held` is money on its way out, and
/// `clearing` is the outside world.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, EnumString, IntoStaticStr, ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum LedgerAccount {
    /// The merchant's available balance. In reais it may not go below zero.
    Merchant,
    /// Reserved for a payout or a refund that has not settled.
    Held,
    Fees,
    /// Owed to the recipients of a split.
    Splits,
    /// The banks and card networks.
    Clearing,
    /// The source of opening balances and of balances that a test sets.
    Adjustments,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub account: LedgerAccount,
    pub amount_cents: i64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Posting {
    /// `None` for an adjustment.
    pub operation_id: Option<Uuid>,
    /// A merchant has a balance in each currency, and money never crosses from one to another.
    pub currency: Currency,
    entries: Vec<Entry>,
}

impl Posting {
    pub fn of(operation_id: Uuid, currency: Currency) -> Self {
        Self { operation_id: Some(operation_id), currency, entries: Vec::new() }
    }

    /// Changes a balance by itself.
    pub fn adjustment(amount_cents: i64, currency: Currency) -> Self {
        let empty = Self { operation_id: None, currency, entries: Vec::new() };
        empty.moving(amount_cents, LedgerAccount::Adjustments, LedgerAccount::Merchant)
    }

    #[must_use]
    pub fn moving(mut self, amount_cents: i64, from: LedgerAccount, to: LedgerAccount) -> Self {
        for (account, amount_cents) in [(from, -amount_cents), (to, amount_cents)] {
            match self.entries.iter_mut().find(|entry| entry.account == account) {
                Some(entry) => entry.amount_cents += amount_cents,
                None => self.entries.push(Entry { account, amount_cents }),
            }
        }
        self.entries.retain(|entry| entry.amount_cents != 0);
        self
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// How the available balance changes.
    pub fn merchant_cents(&self) -> i64 {
        let merchant = self.entries.iter().find(|entry| entry.account == LedgerAccount::Merchant);
        merchant.map_or(0, |entry| entry.amount_cents)
    }
}

#[cfg(test)]
mod tests {
    use super::LedgerAccount::*;
    use super::*;

    #[test]
    fn moves_merge_into_one_entry_an_account_and_none_of_zero() {
        let posting = Posting::of(Uuid::nil(), Currency::BRL)
            .moving(99, Clearing, Merchant)
            .moving(1, Clearing, Fees)
            .moving(0, Clearing, Splits);
        let entries: Vec<_> =
            posting.entries().iter().map(|entry| (entry.account, entry.amount_cents)).collect();
        assert_eq!(entries, [(Clearing, -100), (Merchant, 99), (Fees, 1)]);
        assert_eq!(posting.merchant_cents(), 99);
    }
}
