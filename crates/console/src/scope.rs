//! The account in a page's address, once the visitor is known to have the right to it.

use std::fmt::Display;
use std::sync::Arc;

use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::request::Parts;
use maud::{Markup, html};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use umavez_gateway::{Account, Cause, Failure, Gateway, Paging};
use umavez_http::profile::Profiles;
use umavez_http::wire::Id;
use url::form_urlencoded;
use uuid::Uuid;

use crate::page;
use crate::session::Visitor;
use crate::{PREFIX, PageResult, Problem};

const ROWS_PER_PAGE: u16 = 50;

pub struct Scope {
    pub gateway: Arc<Gateway>,
    pub profiles: Profiles,
    pub account: Account,
    pub is_admin: bool,
    /// The second id in the address. Nil, which nothing has, if there is none.
    pub id: Uuid,
    pub query: Query,
}

impl FromRequestParts<Arc<Gateway>> for Scope {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, gateway: &Arc<Gateway>) -> PageResult<Self> {
        let visitor = Visitor::from_request_parts(parts, gateway).await?;
        let parameters = RawPathParams::from_request_parts(parts, gateway).await.ok();
        let profiles = parts.extensions.get::<Profiles>().ok_or_else(Failure::internal)?.clone();
        let id = |wanted: &str| -> Uuid {
            let found = parameters.iter().flatten().find(|(name, _)| *name == wanted);
            found.and_then(|(_, id)| profiles.parse_id(id)).unwrap_or_default()
        };
        let (account, is_admin) = match visitor {
            Visitor::Admin => (gateway.account(id("account")).await?, true),
            Visitor::Owner(account) if account.id == id("account") => (*account, false),
            Visitor::Owner(_) => {
                return Err(Cause::NotFound.because("your API key opens no such account").into());
            }
        };
        let query = Query(parts.uri.query().unwrap_or_default().to_owned());
        let id = id("id");
        Ok(Self { gateway: gateway.clone(), profiles, account, is_admin, id, query })
    }
}

pub fn home(account: &Account) -> String {
    format!("{PREFIX}/accounts/{}", account.id)
}

impl Scope {
    /// `rest` starts with a slash or a question mark, or is empty.
    pub fn url(&self, rest: impl Display) -> String {
        format!("{}{rest}", home(&self.account))
    }

    pub fn url_of(&self, collection: &str, id: Uuid) -> String {
        self.url(format_args!("/{collection}/{id}"))
    }

    pub fn search_url(&self, text: &str) -> String {
        self.url(format_args!(
            "?q={}",
            String::from_iter(form_urlencoded::byte_serialize(text.as_bytes()))
        ))
    }
}

pub struct Query(pub String);

#[derive(Deserialize)]
struct Position {
    before: Option<Id>,
}

impl Query {
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        page::fields(self.0.as_bytes())
    }

    pub fn has(&self, flag: &str) -> bool {
        self.pairs().any(|(name, _)| name == flag)
    }

    pub fn paging(&self) -> Result<Paging, Failure> {
        Ok(Paging { cursor: self.read::<Position>()?.before.map(|id| id.0), limit: ROWS_PER_PAGE })
    }

    /// Links to the first and the next page, with the same filters.
    pub fn pager(&self, next_cursor: Option<Uuid>) -> Markup {
        let link = |cursor: Option<Uuid>| {
            let mut query = form_urlencoded::Serializer::for_suffix("?".to_owned(), 1);
            query.extend_pairs(self.pairs().filter(|(name, _)| name != "before"));
            query.extend_pairs(cursor.map(|cursor| ("before", cursor.to_string()))).finish()
        };
        html! {
            @if self.has("before") || next_cursor.is_some() {
                nav.row.pager aria-label="Pages" {
                    @if self.has("before") { a.button href=(link(None)) { "Newest" } }
                    @if next_cursor.is_some() { a.button rel="next" href=(link(next_cursor)) { "Older" } }
                }
            }
        }
    }

    fn pairs(&self) -> form_urlencoded::Parse<'_> {
        form_urlencoded::parse(self.0.as_bytes())
    }
}
