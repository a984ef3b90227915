//! `expand[]`: which paths exist, and putting whole objects in place of their ids.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use umavez_domain::Resource;
use umavez_gateway::{Answer, Cause, Failure, Page, View};
use uuid::Uuid;

use super::ids;
use super::objects::{BalanceTransaction, List, Object};

const MAX_LEVELS: usize = 4;
/// How many of a charge's refunds it shows, as a list does by default.
const SHOWN_REFUNDS: usize = 10;
/// A page ends with the item that takes it past this size, since expansions can show one object
/// many times over.
const FULL_PAGE_BYTES: usize = 4 << 20;

/// What a path has led to.
#[derive(Clone, Copy)]
pub enum Shape {
    Intent,
    Charge,
    Refund,
    Customer,
    Method,
    InvoiceSettings,
    Balance,
    BalanceTransaction,
    List(&'static Shape),
    /// A link that is always null or empty here, so any path may go on from it.
    Nothing,
}

impl Shape {
    pub fn check(self, paths: Option<Vec<String>>) -> Result<Vec<String>, Failure> {
        let paths = paths.unwrap_or_default();
        for (index, path) in paths.iter().enumerate() {
            let problem = match path.split('.').try_fold(self, Self::follow) {
                None => "This property cannot be expanded",
                Some(_) if path.split('.').count() > MAX_LEVELS => {
                    "You cannot expand more than 4 levels of a property"
                }
                Some(_) => continue,
            };
            // Digits are left out, since any value may be a card number.
            let shown = path.replace(|letter: char| !matches!(letter, 'a'..='z' | '_' | '.'), "");
            let failure = Cause::Invalid.because(format!("{problem} ({shown:.100})."));
            return Err(failure.at(format!("expand[{index}]")));
        }
        Ok(paths)
    }

    fn follow(self, name: &str) -> Option<Self> {
        use Shape::*;
        Some(match (self, name) {
            (List(item), "data") => *item,
            (Intent | Charge | Refund | Method, "customer") => Customer,
            (Intent | Refund, "payment_method") | (InvoiceSettings, "default_payment_method") => {
                Method
            }
            (Intent, "latest_charge") | (Refund, "charge") => Charge,
            (Charge | Refund, "payment_intent") => Intent,
            (Charge | Refund, "balance_transaction") => BalanceTransaction,
            (Charge, "refunds") => List(&Refund),
            (Customer, "invoice_settings") => InvoiceSettings,
            (Nothing, _)
            | (Balance, "instant_available")
            | (BalanceTransaction, "source")
            | (Intent | Charge, "application" | "invoice" | "on_behalf_of" | "review" | "source")
            | (Charge, "application_fee" | "dispute" | "source_transfer" | "transfer")
            | (Charge | Refund, "failure_balance_transaction")
            | (Refund, "source_transfer_reversal" | "transfer_reversal")
            | (
                Customer,
                "cash_balance" | "default_source" | "invoice_credit_balance" | "sources",
            )
            | (Customer, "subscriptions" | "tax" | "tax_ids" | "test_clock") => Nothing,
            _ => return None,
        })
    }
}

/// A 200 with the view's paths expanded.
pub fn answer(body: &impl Serialize, view: View<'_>) -> Answer {
    let mut expander = Expander { view, shown: BTreeMap::new() };
    Answer::json(200, &expander.render(body, "")).showing(expander.shown.into_values())
}

/// A 200 with a page of a list. Its items start next to the cursor, and so at the oldest if it
/// `goes_back`.
pub fn page(page: &Page<Resource>, goes_back: bool, url: &str, view: View<'_>) -> Answer {
    let mut expander = Expander { view, shown: BTreeMap::new() };
    let (mut data, mut bytes) = (Vec::new(), 0);
    for item in &page.items {
        let json = expander.render(&Object::of(item, view), "data.");
        bytes += json.get().len();
        data.push(json);
        if bytes > FULL_PAGE_BYTES {
            break;
        }
    }
    let mut shown = Vec::from_iter(&page.items[..data.len()]);
    let has_more = page.next_cursor.is_some() || shown.len() < page.items.len();
    if goes_back {
        data.reverse();
        shown.reverse();
    }
    let answer = Answer::json(200, &List::new(data, has_more, url.into()));
    answer.showing(expander.shown.into_values()).showing(shown)
}

struct Expander<'a> {
    view: View<'a>,
    shown: BTreeMap<Uuid, &'a Resource>,
}

impl Expander<'_> {
    /// `prefix` is the part of each path that leads to this object.
    fn render(&mut self, object: &impl Serialize, prefix: &str) -> Box<RawValue> {
        let rendered = if self.view.expand.is_empty() {
            to_raw_value(object)
        } else {
            let mut json = json!(object);
            for path in self.view.expand.iter().filter_map(|path| path.strip_prefix(prefix)) {
                self.expand(&mut json, &Vec::from_iter(path.split('.')));
            }
            to_raw_value(&json)
        };
        rendered.expect("an object is plain data")
    }

    fn expand(&mut self, json: &mut Value, path: &[&str]) {
        let (Some((&name, rest)), true) = (path.split_first(), json.is_object()) else { return };
        let whole = match json.get(name) {
            Some(Value::String(id)) => self.linked(id),
            Some(_) => None,
            None => self.included(json, name),
        };
        if let Some(whole) = whole {
            json[name] = whole;
        }
        match json.get_mut(name) {
            Some(Value::Array(items)) => items.iter_mut().for_each(|item| self.expand(item, rest)),
            Some(field) => self.expand(field, rest),
            None => {}
        }
    }

    fn linked(&mut self, id: &str) -> Option<Value> {
        if let Some(id) = ids::after(ids::BALANCE_TRANSACTION, id) {
            return Some(json!(BalanceTransaction::of(self.view.find(id)?)?));
        }
        let resource = self.view.find(ids::parse_any(id)?)?;
        self.shown.insert(resource.id(), resource);
        Some(json!(Object::of(resource, self.view)))
    }

    /// A field that an object has only when it is asked for.
    fn included(&mut self, object: &Value, name: &str) -> Option<Value> {
        let id = object["id"].as_str().filter(|_| object["deleted"].is_null())?;
        Some(match (object["object"].as_str()?, name) {
            ("charge", "refunds") => {
                let payment_id = ids::parse_any(id)?;
                let refunds = self.view.refunds_of(payment_id);
                let newest = refunds.iter().rev().take(SHOWN_REFUNDS);
                let data = newest.filter_map(|refund| {
                    self.linked(&ids::spell(umavez_domain::Kind::Refund, refund.payout.meta.id))
                });
                let url = format!("/v1/charges/{id}/refunds");
                let mut list = json!(List::new(data.collect(), refunds.len() > SHOWN_REFUNDS, url));
                list["total_count"] = self.view.refund_count(payment_id).into();
                list
            }
            ("customer", "sources" | "subscriptions" | "tax_ids") => {
                json!(List::<Value>::new(Vec::new(), false, format!("/v1/customers/{id}/{name}")))
            }
            ("customer", "cash_balance") => Value::Null,
            ("customer", "invoice_credit_balance") => json!({}),
            ("customer", "tax") => json!({
                "automatic_tax": "unrecognized_location", "ip_address": null, "location": null, "provider": "stripe",
            }),
            _ => return None,
        })
    }
}
