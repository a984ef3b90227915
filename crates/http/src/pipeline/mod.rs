//! One request's path through a profile: it is detached, authenticated, validated, run by the
//! gateway, journalled and answered. A handler sees it as a [`RequestContext`].

mod delivery;
mod exchange;
mod journal;
mod keys;
mod layer;
mod lists;

use std::sync::Arc;

use axum::Router;
use axum::extract::OriginalUri;
use axum::middleware::from_fn_with_state;
pub use exchange::{Compared, Exchange, Reply};
pub use lists::{PageQuery, statuses_shown_as};
use umavez_gateway::Gateway;

use crate::profile::{Api, HttpProfile, Profiles, no_route, wrong_method};

pub(crate) fn router(
    profile: &'static HttpProfile,
    profiles: &Profiles,
    gateway: &Arc<Gateway>,
) -> Router {
    let Api { router, operations, .. } = (profile.api)();
    let (gateway, profiles) = (gateway.clone(), profiles.clone());
    let site = Arc::new(layer::Site { gateway, profiles, dialect: profile, operations });
    router
        .fallback(async |OriginalUri(uri): OriginalUri| Reply(Err(no_route(uri.path()))))
        .method_not_allowed_fallback(async || Reply(Err(wrong_method())))
        .layer(from_fn_with_state(site, layer::exchange))
        .layer(profile.credential.challenge())
}
