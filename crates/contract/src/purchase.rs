//! A keyed request on any route, for the checks that hold several routes to one claim.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::call::Call;
use crate::data::new_key;
use crate::json::{Json, same_amount};
use crate::outcome::{Outcome, SetUp, Stop, same};
use crate::profile::{Money, Prepared, Route};
use crate::reply::Reply;
use crate::session::Session;

/// It has all that it needs in place. Its target has room for it many times over, so that only the
/// key can stop a second run.
pub struct Purchase<'a> {
    session: &'a Session<'a>,
    route: &'static Route,
    pub key: String,
    pub call: Call<'a>,
    prepared: Prepared<'a>,
    /// What there was before it: ids, exchanges in the log, and on Umavez the balance.
    earlier_ids: BTreeSet<String>,
    earlier_exchanges: usize,
    earlier_balance: Option<i64>,
}

impl Session<'_> {
    pub fn purchase(&self) -> Outcome<Purchase<'_>> {
        self.purchase_on(self.route)
    }

    pub fn purchase_on(&self, route: &'static Route) -> Outcome<Purchase<'_>> {
        let prepared = (route.prepare)(self).set_up()?;
        let mut purchase = Purchase {
            session: self,
            route,
            key: new_key(),
            call: prepared.call.clone(),
            prepared,
            earlier_ids: BTreeSet::new(),
            earlier_exchanges: 0,
            earlier_balance: self.is_ours().then(|| self.balance()).transpose()?,
        };
        purchase.call = purchase.under(&purchase.key);
        purchase.earlier_ids = purchase.listed()?;
        // The reader of a difference has no use for the lookups above.
        self.log.borrow_mut().retain(|exchange| exchange.request.method != "GET");
        purchase.earlier_exchanges = self.log.borrow().len();
        Ok(purchase)
    }
}

impl<'a> Purchase<'a> {
    fn keyed(&self, call: &Call<'a>, key: &str) -> Call<'a> {
        self.route.key_field.map_or_else(|| call.key(key), |field| call.set(field, key))
    }

    /// The same request under another key.
    pub fn under(&self, key: &str) -> Call<'a> {
        self.keyed(&self.prepared.call, key)
    }

    pub fn keyless(&self) -> Call<'a> {
        self.prepared.call.clone()
    }

    /// The same key with another amount.
    pub fn changed(&self) -> Outcome<Call<'a>> {
        let changed = self.prepared.changed.as_ref().ok_or_else(|| Stop::needs("a body"))?;
        Ok(self.keyed(changed, &self.key))
    }

    pub fn with_amount(&self, amount: impl Into<Value>) -> Call<'a> {
        self.call.set(self.route.amount_at.unwrap_or_default(), amount)
    }

    pub fn list(&self) -> &str {
        &self.prepared.list
    }

    /// The id of the resource in an answer, where the route answers with one.
    pub fn id(&self, reply: &Reply) -> Outcome<String> {
        self.route.id_at.map_or(Ok(String::new()), |at| reply.json.id_at(at))
    }

    /// Claims that it runs.
    pub fn run(&self) -> Outcome<Reply> {
        self.runs(&self.call)
    }

    pub fn runs(&self, call: &Call) -> Outcome<Reply> {
        call.answers(self.route.first_status)
    }

    /// Runs it, as a step towards a claim.
    pub fn first(&self) -> Outcome<Reply> {
        self.run().set_up()
    }

    /// Claims the answer of a key that has completed.
    pub fn replay(&self) -> Outcome<Reply> {
        self.call.answers(self.route.replay_status)
    }

    /// Claims that this call is a replay of the request that got `first`.
    pub fn replays(&self, call: &Call, first: &Reply) -> Outcome<Reply> {
        let reply = call.answers(self.route.replay_status)?;
        same("the id in the repeat's answer", self.id(&reply)?, self.id(first)?)?;
        match self.session.is_ours() && self.session.profile.replays_first_answer {
            true => reply.repeats(first),
            false => Ok(reply),
        }
    }

    pub fn mismatches(&self, call: &Call) -> Outcome<Reply> {
        call.fails(self.route.mismatch.0, self.route.mismatch.1)
    }

    pub fn is_in_flight(&self, reply: Reply) -> Outcome<Reply> {
        match self.route.in_flight {
            (status, "") => reply.answers(status),
            (status, code) => reply.fails(status, code),
        }
    }

    /// The ids of what may be this purchase's, among all that the account has.
    fn listed(&self) -> Outcome<BTreeSet<String>> {
        let (session, listing) = (self.session, self.route.listing);
        if session.is_ours() {
            // Paying a transaction makes none, so there it is the paid ones that count.
            let counts = |row: &&Value| self.route.id_at.is_some() || row["status"] == "paid";
            return session
                .operations(self.route.kind)?
                .iter()
                .filter(counts)
                .map(Json::id)
                .collect();
        }
        let rows = match session.read(self.list()).and_then(|page| page.list(listing.rows)) {
            Err(Stop::Unprepared(_)) if listing.is_answered => {
                session.site.note(format!(
                    "The server does not list what POST {} makes, so only the ids in its answers were counted.",
                    self.route.path
                ));
                Vec::new()
            }
            rows => rows?,
        };
        let has_our_amount = |row: &Value| {
            let amount = row.pointer(listing.amount_at).unwrap_or(&Value::Null);
            [1, 2].iter().any(|times| same_amount(amount, &session.money(*times)))
        };
        let ours = rows.iter().filter(|row| (listing.counts)(row) && has_our_amount(row));
        ours.map(|row| row.id_at(listing.id_at)).collect()
    }

    /// How many times it has taken effect.
    pub fn count(&self) -> Outcome<usize> {
        let mut ids = self.listed()?;
        if !self.session.is_ours() && self.route.listing.is_answered {
            // A provider's list may lag behind its answers.
            let (log, line) = (self.session.log.borrow(), format!("POST {}", self.call.path));
            let replies = log.iter().skip(self.earlier_exchanges).flat_map(|each| &each.reply);
            let made = replies.filter(|reply| reply.line == line && reply.status < 202);
            ids.extend(made.filter_map(|reply| self.id(reply).ok()));
        }
        Ok(ids.difference(&self.earlier_ids).count())
    }

    /// Claims how many times it has taken effect, and on Umavez the money that this moved.
    pub fn made(&self, times: usize) -> Outcome {
        same("the number of operations that were made", self.count()?, times)?;
        let Some(before) = self.earlier_balance else { return Ok(()) };
        let amount = self.session.amount;
        let each = match self.route.money {
            // Less the default fee.
            Money::In => amount - amount / 100,
            Money::Out => -amount,
            Money::Unmoved => 0,
        };
        same("the change in the balance", self.session.balance()? - before, each * times as i64)
    }
}
