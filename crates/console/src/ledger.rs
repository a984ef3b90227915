//! The ledger, one posting a row.

use maud::{Markup, html};
use umavez_domain::Currency;
use umavez_domain::LedgerAccount::{self, Adjustments, Clearing, Fees, Held, Merchant, Splits};
use umavez_gateway::LedgerEntry;

use crate::PageResult;
use crate::layout::{Frame, empty, heading, moment};
use crate::names::Links;
use crate::page::money;
use crate::scope::Scope;

const COLUMNS: [(LedgerAccount, &str, &str); 6] = [
    (Merchant, "Merchant", "The available balance"),
    (Held, "Held", "Reserved for payouts and refunds that have not settled"),
    (Fees, "Fees", "What the gateway has charged"),
    (Splits, "Splits", "Owed to the recipients of splits"),
    (Clearing, "Clearing", "The banks and card networks"),
    (Adjustments, "Adjustments", "Opening balances, and those that a test sets"),
];

pub async fn show(scope: Scope) -> PageResult {
    let (gateway, account) = (&scope.gateway, &scope.account);
    let page = gateway.postings(account, scope.query.paging()?).await?;
    let audit = if scope.query.has("audit") { Some(gateway.audit(account).await?) } else { None };
    let ids = page.items.iter().filter_map(|posting| posting[0].operation_id);
    let links = Links::to(&scope, ids.collect()).await?;
    let button = html! { a.button href="?audit" { "Audit every entry" } };
    let content = html! {
        (heading("Ledger", "Double-entry and append-only: each row sums to zero.", button))
        @match &audit {
            Some(audit) if audit.balanced => p.notice.good {
                b { "Balanced." } " Every posting sums to zero, and the entries add up to the balance of "
                (money(audit.available_cents, Currency::BRL)) ", and to that in any other currency."
            }
            Some(_) => p.notice.bad { b { "Not balanced." } " The entries and the balance disagree." }
            None => {}
        }
        @if page.items.is_empty() {
            (empty("No entries", "Money that comes in or goes out is posted here."))
        } @else {
            div #rows.card.table {
                table {
                    thead {
                        tr {
                            th { "Posted (UTC)" } th { "For" }
                            @for (_, name, meaning) in COLUMNS { th.number title=(meaning) { (name) } }
                        }
                    }
                    tbody data-list { @for posting in &page.items { (row(&links, posting)) } }
                }
            }
        }
        (scope.query.pager(page.next_cursor))
    };
    Frame { live: audit.is_none(), ..Frame::of("Ledger") }.around(&scope, content).await
}

fn row(links: &Links, posting: &[LedgerEntry]) -> Markup {
    let first = &posting[0];
    let cents = |account| {
        posting.iter().find(|entry| entry.ledger_account == account).map(|entry| entry.amount_cents)
    };
    let purpose = match (cents(Adjustments), cents(Held), cents(Merchant)) {
        // A test can set only the balance in reais. Stored ledgers may adjust another for a refund.
        (Some(_), ..) if first.currency != Currency::BRL => "Balance topped up for a refund",
        (Some(_), ..) => "Balance set",
        (_, None, _) => "Payment",
        (_, Some(1..), _) => "Funds held",
        (_, Some(_), Some(_)) => "Funds returned",
        (_, Some(_), None) => "Funds sent",
    };
    html! {
        tr id={ "posting-" (first.posting_id) } {
            td.muted { (moment(first.posted_at)) }
            td.stacked {
                span.kind {
                    b { (purpose) }
                    @if let Some(id) = first.operation_id { " " (links.get(id)) }
                }
            }
            @for (account, name, _) in COLUMNS {
                td.number.muted[account != Merchant] data-label=(name) {
                    @if let Some(cents) = cents(account) { span.money { @if cents > 0 { "+" } (money(cents, first.currency)) } }
                }
            }
        }
    }
}
