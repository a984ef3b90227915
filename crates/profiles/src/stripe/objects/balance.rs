//! The balance, and what each charge and refund did to it.

use serde::Serialize;
use serde_json::json;
use umavez_domain::{Currency, Resource};
use utoipa::ToSchema;

use super::fields::{Link, Null, Part, Text, currency};

/// What the account holds in each currency. Money is available as soon as it is captured.
#[derive(Serialize, ToSchema)]
pub struct Balance {
    object: &'static str,
    available: Vec<Funds>,
    livemode: bool,
    pending: Vec<Funds>,
}

/// An amount in cents of one currency.
#[derive(Serialize, ToSchema)]
struct Funds {
    amount: i64,
    currency: String,
    source_types: Part,
}

/// It is shown only where `expand` names it.
#[derive(Serialize)]
pub struct BalanceTransaction {
    id: Link,
    object: &'static str,
    amount: i64,
    available_on: i64,
    balance_type: &'static str,
    created: i64,
    currency: String,
    description: Text,
    exchange_rate: Null,
    fee: i64,
    fee_details: Vec<Part>,
    net: i64,
    reporting_category: &'static str,
    source: Link,
    status: &'static str,
    r#type: &'static str,
}

impl Balance {
    pub fn of(balances: &[(Currency, i64)]) -> Self {
        let funds = |currency: &Currency, amount: i64| Funds {
            amount,
            currency: currency.as_str().to_lowercase(),
            source_types: Part(json!({ "card": amount })),
        };
        Self {
            object: "balance",
            available: balances.iter().map(|(currency, cents)| funds(currency, *cents)).collect(),
            livemode: false,
            pending: balances.iter().map(|(currency, _)| funds(currency, 0)).collect(),
        }
    }
}

impl BalanceTransaction {
    pub fn of(source: &Resource) -> Option<Self> {
        let (meta, amount) = (source.meta(), source.amount()?);
        let (r#type, cents, fee, at) = match source.payment() {
            Some(payment) => {
                ("charge", amount.cents(), payment.price.fee_cents, payment.paid()?.at)
            }
            None => ("refund", -amount.cents(), 0, meta.created_at),
        };
        let fee_detail = json!({
            "amount": fee, "application": null, "currency": currency(amount),
            "description": "Processing fees", "type": "stripe_fee",
        });
        Some(Self {
            id: Link::to_balance_transaction(meta.id, true),
            object: "balance_transaction",
            amount: cents,
            available_on: at.timestamp(),
            balance_type: "payments",
            created: at.timestamp(),
            currency: currency(amount),
            description: Text(meta.merchant.description.clone()),
            exchange_rate: Null(()),
            fee,
            fee_details: Vec::from_iter((fee > 0).then_some(Part(fee_detail))),
            net: cents - fee,
            reporting_category: r#type,
            source: Link::to(source.kind(), meta.id),
            status: "available",
            r#type,
        })
    }
}
