//! One authenticated request to a profile, from its arrival to its journal entry.

mod close;
mod facts;
mod injection;
mod keys;
mod pages;
mod reads;
mod runner;

use std::sync::Arc;

use chrono::{DateTime, Utc};
pub use close::Delivery;
pub use runner::Request;
use sha2::{Digest, Sha256};
use tokio_util::sync::CancellationToken;
use umavez_postgres::Related;
use uuid::Uuid;

use crate::admission::Ticket;
use crate::journal::{Explainer, RequestLog};
use crate::{Account, Bodies, Failure, Gateway, JournalEntry, Occasion, Profile, Route, View};

/// What is known of a request before its body is read. It is journalled, so it holds no secret.
pub struct RequestLine {
    pub id: Uuid,
    pub method: String,
    pub path: String,
    pub query: Option<String>,
    /// The matched route's path, with its parameters in braces.
    pub template: Option<String>,
    pub route: Option<&'static Route>,
}

pub struct ActiveRequest {
    gateway: Arc<Gateway>,
    profile: &'static dyn Profile,
    route: Option<&'static Route>,
    account: Account,
    /// Keys the fingerprints, so that a copy of the database cannot be searched for a card without it.
    api_key: String,
    /// Cancelled when the connection closes. A fault cancels it to close the connection.
    connection: CancellationToken,
    log: RequestLog,
    /// It passed validation, and was run under its key.
    has_run: bool,
    /// The answer reports a commit, a replay or a read, so faults on the response can hit it.
    has_result: bool,
    ticket: Option<Ticket>,
    /// The links that the answer shows whole, and the resources that they lead to.
    expand: Vec<String>,
    related: Related,
}

impl ActiveRequest {
    pub async fn open(
        gateway: Arc<Gateway>,
        profile: &'static dyn Profile,
        api_key: &str,
        line: RequestLine,
        connection: CancellationToken,
    ) -> Result<Self, Failure> {
        let received_at = Utc::now();
        let account = gateway.authenticate(api_key).await?;
        let entry = JournalEntry {
            id: line.id,
            at: account.now,
            received_at,
            profile: profile.name().into(),
            method: line.method,
            path: line.path,
            query: line.query,
            route: line.template,
            moves_money: line.route.is_some_and(|route| route.moves_money),
            takes_key: line.route.and_then(Route::policy).is_some(),
            ..JournalEntry::default()
        };
        Ok(Self {
            ticket: gateway.admission.admit(account.id),
            gateway,
            profile,
            route: line.route,
            account,
            api_key: api_key.into(),
            connection,
            log: RequestLog::new(entry, Explainer { rules: profile.rules(), route: line.route }),
            has_run: false,
            has_result: false,
            expand: Vec::new(),
            related: Related::default(),
        })
    }

    /// The caller fills in the request's side, with no card data.
    pub fn bodies(&mut self) -> &mut Bodies {
        &mut self.log.bodies
    }

    /// Journals the key as it was sent, even if it turns out to be invalid or ignored.
    pub fn saw_key(&mut self, key: String) {
        self.log.entry.key = Some(key);
    }

    pub fn has_run(&self) -> bool {
        self.has_run
    }

    /// The path as it is journalled.
    pub fn path(&self) -> &str {
        &self.log.entry.path
    }

    /// Replaces the journalled path, once the account's former API keys have been removed from it.
    pub fn saw_path(&mut self, path: String) {
        self.log.entry.path = path;
    }

    pub fn ignored_fields(&mut self, paths: Vec<String>) {
        self.log.entry.ignored_fields = paths;
    }

    /// For digests that must not be reversible from the database alone.
    pub fn secret(&self) -> &[u8] {
        self.api_key.as_bytes()
    }

    pub fn account_id(&self) -> Uuid {
        self.account.id
    }

    pub fn had_other_api_keys(&self) -> bool {
        !self.account.former_key_hashes().is_empty()
    }

    /// The part of `text` that was once this account's API key, if it has `min_length` bytes or more.
    pub fn former_api_key_in<'a>(&self, text: &'a str, min_length: usize) -> Option<&'a str> {
        let hashes = self.account.former_key_hashes();
        // Only their hashes are stored, so every part of the text has to be tried.
        let parts = (0..text.len())
            .flat_map(|start| (start + min_length..=text.len()).map(move |end| start..end));
        let mut parts = parts.filter_map(|part| text.get(part));
        parts.find(|part| hashes.contains(&Sha256::digest(part).to_vec()))
    }

    pub fn lookup_view(&self) -> View<'_> {
        self.view(Occasion::Lookup)
    }

    /// Has the answer's view hold these paths and, if there are any, all that its resources link to.
    pub fn expand(&mut self, paths: Vec<String>) {
        self.expand = paths;
    }

    /// On the account's clock.
    pub fn now(&self) -> DateTime<Utc> {
        self.account.now
    }

    fn view(&self, occasion: Occasion) -> View<'_> {
        View { expand: &self.expand, ..self.gateway.view(occasion) }.with(&self.related)
    }
}
