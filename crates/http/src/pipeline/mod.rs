//! One request's path through a profile: it is detached, authenticated, validated, run by the
//! gateway, journalled and answered. Start at `layer.rs`. A handler sees only a [`RequestContext`].

mod context;
mod delivery;
mod journal;
mod keys;
mod layer;
mod lists;
mod upgrade;
mod validation;

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::Router;
use axum::extract::OriginalUri;
use axum::middleware::from_fn_with_state;
pub use context::{Reply, RequestContext, RequestState};
pub use lists::{PageQuery, statuses_shown_as};
use umavez_gateway::{Gateway, KeySource};
pub use validation::Compared;

use crate::profile::{Api, HttpProfile, Operation, Profiles, no_route, wrong_method};

pub(crate) fn router(
    profile: &'static HttpProfile,
    profiles: &Profiles,
    gateway: &Arc<Gateway>,
) -> Router {
    let Api { router, operations, .. } = (profile.api)();
    let (gateway, profiles) = (gateway.clone(), profiles.clone());
    let sources = operations.iter().flat_map(Operation::key_sources);
    let headers = sources.filter(|source| matches!(source, KeySource::Header(_)));
    let key_headers = Vec::from_iter(BTreeSet::from_iter(headers.map(|source| source.name())));
    let pipeline = layer::Pipeline { gateway, profiles, api: profile, operations, key_headers };
    router
        .fallback(async |OriginalUri(uri): OriginalUri| Reply(Err(no_route(uri.path()))))
        .method_not_allowed_fallback(async || Reply(Err(wrong_method())))
        .layer(from_fn_with_state(Arc::new(pipeline), layer::layer))
        .layer(profile.credentials[0].challenge())
}
