//! One check's dealings with the server.

use std::cell::RefCell;

use reqwest::Method;
use serde_json::Value;

use crate::call::Call;
use crate::control::Account;
use crate::data::new_key;
use crate::exchange::{Exchange, Redactor};
use crate::json::Json;
use crate::outcome::{Outcome, SetUp, same};
use crate::profile::{Profile, Route};
use crate::site::Site;

pub struct Session<'a> {
    pub site: &'a Site<'a>,
    pub profile: &'static Profile,
    /// The route that the check is tried on.
    pub route: &'static Route,
    pub api_key: String,
    /// Of a purchase, in centavos.
    pub amount: i64,
    pub log: RefCell<Vec<Exchange>>,
    account: Option<Account<'a>>,
}

impl<'a> Session<'a> {
    pub fn open(site: &'a Site<'a>, route: &'static Route) -> Outcome<Self> {
        if !site.plan.has_admin_token() {
            return Ok(Self::with_key(site, route, site.plan.secret()));
        }
        let (account, api_key) = Account::open(site)?;
        Ok(Self { account: Some(account), amount: 10_000, ..Self::with_key(site, route, &api_key) })
    }

    pub fn with_key(site: &'a Site<'a>, route: &'static Route, api_key: &str) -> Self {
        Self {
            site,
            profile: site.profile,
            route,
            api_key: api_key.into(),
            // Others may be using the account, and an odd amount tells our payments from theirs.
            amount: rand::random_range(501..1_500),
            log: RefCell::default(),
            account: None,
        }
    }

    /// Whether this is a new account on Umavez. A check then also holds the server to what is only
    /// Umavez's, such as the wording of its errors, and looks behind the API.
    pub fn is_ours(&self) -> bool {
        self.account.is_some()
    }

    /// A check's own amount, as the profile writes it.
    pub fn money(&self, times: i64) -> Value {
        (self.profile.amount)(times * self.amount)
    }

    pub fn call(&self, method: Method, path: &str) -> Call<'_> {
        Call::new(self, method, path).api_key(&self.api_key)
    }

    pub fn get(&self, path: &str) -> Call<'_> {
        self.call(Method::GET, path)
    }

    pub fn post(&self, path: &str, body: Value) -> Call<'_> {
        self.call(Method::POST, path).json(&body)
    }

    /// A POST under a new key.
    pub fn keyed(&self, path: &str, body: Value) -> Call<'_> {
        self.post(path, body).key(&new_key())
    }

    /// Makes something that the check needs.
    pub fn create(&self, path: &str, body: Value) -> Outcome<Value> {
        self.keyed(path, body).expect(201).set_up()
    }

    /// Looks at something that the check has made.
    pub fn read(&self, path: &str) -> Outcome<Value> {
        self.get(path).expect(200).set_up()
    }

    /// The rows on a list's first page.
    pub fn rows(&self, path: &str) -> Outcome<Vec<Value>> {
        self.read(path)?.list("/data")
    }

    /// Claims that a resource is as it was: whole on Umavez, and elsewhere in these fields, since a
    /// provider may show a time or a link anew.
    pub fn unchanged(&self, found: &Value, earlier: &Value, fields: &[&str]) -> Outcome {
        if self.is_ours() {
            return same("the resource", found, earlier);
        }
        fields.iter().try_for_each(|field| same(field, &found[field], &earlier[field]))
    }

    pub fn redactor(&self) -> Redactor {
        Redactor::of([self.site.plan.secret(), &self.api_key])
    }
}
