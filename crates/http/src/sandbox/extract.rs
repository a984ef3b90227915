//! What the control handlers take from a request.

use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use umavez_gateway::{Account, Cause, Gateway, Paging};
use utoipa::{IntoParams, ToSchema};

use crate::errors::Error;
use crate::input::{self, BodyFormat, Schema, Secrets};
use crate::profile::Credential;
use crate::wire::{Id, integer_field};

/// The gateway, and the account whose API key the request has.
pub struct Owner(pub Arc<Gateway>, pub Account);

impl FromRequestParts<Arc<Gateway>> for Owner {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, gateway: &Arc<Gateway>) -> Result<Self, Error> {
        let key = &Credential::Bearer.read(&parts.headers)?;
        match gateway.authenticate(key).await {
            Err(_) if gateway.is_admin(key) => Err(Cause::Unauthenticated
                .because("this route takes an account's API key, not the admin token")
                .into()),
            account => Ok(Self(gateway.clone(), account?)),
        }
    }
}

/// The gateway, for a request that has the admin token.
pub struct Admin(pub Arc<Gateway>);

impl FromRequestParts<Arc<Gateway>> for Admin {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, gateway: &Arc<Gateway>) -> Result<Self, Error> {
        if !gateway.is_admin(&Credential::Bearer.read(&parts.headers)?) {
            return Err(Cause::Unauthenticated
                .because("this route takes the admin token (--admin-token)")
                .into());
        }
        Ok(Self(gateway.clone()))
    }
}

/// Control bodies refuse unknown fields: a misspelt one would silently change what a test proves.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned + ToSchema> FromRequest<Arc<Gateway>> for Body<T> {
    type Rejection = Error;

    async fn from_request(request: Request, gateway: &Arc<Gateway>) -> Result<Self, Error> {
        let (Parts { headers, .. }, body) = request.into_parts();
        let (api_key, schema) = (&*Credential::Bearer.read(&headers)?, Schema::of::<T>());
        let body = input::receive(&headers, body, Some((gateway, api_key))).await?;
        let json = BodyFormat::Json.parse(&headers, &body, &schema)?;
        Ok(Self(input::read(&Secrets::new(api_key).clear_json(&json, &schema), &schema)?.value))
    }
}

pub struct Params<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Params<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Error> {
        Ok(Self(input::query(parts.uri.query())?))
    }
}

/// Also the default, so that a test seldom needs a second page.
const MAX_LIMIT: u16 = 1000;

integer_field!(Limit(u16), min = 1, max = MAX_LIMIT as i64, { "default": MAX_LIMIT }, in_query = true);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PageQuery {
    /// The `nextCursor` of the page before.
    #[param(inline)]
    cursor: Option<Id>,
    /// How many at most.
    #[param(inline)]
    limit: Option<Limit>,
}

impl From<PageQuery> for Paging {
    fn from(query: PageQuery) -> Self {
        Self {
            cursor: query.cursor.map(|id| id.0),
            limit: query.limit.map_or(MAX_LIMIT, |limit| limit.0),
        }
    }
}

/// Declares the body of a list, newest first.
macro_rules! list {
    ($name:ident of $item:ident) => {
        /// A page of a list, newest first.
        #[derive(serde::Serialize, utoipa::ToSchema)]
        #[serde(rename_all = "camelCase")]
        struct $name {
            data: Vec<$item>,
            /// Null on the last page.
            #[schema(required)]
            next_cursor: Option<uuid::Uuid>,
        }

        impl $name {
            fn of<T: Into<$item>>(page: umavez_gateway::Page<T>) -> axum::Json<Self> {
                axum::Json(Self {
                    data: page.items.into_iter().map(Into::into).collect(),
                    next_cursor: page.next_cursor,
                })
            }
        }
    };
}

pub(super) use list;
