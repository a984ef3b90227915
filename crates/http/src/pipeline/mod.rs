//! One request's path through a profile: it is detached, authenticated, validated, run by the
//! gateway, journalled and answered. Start at `layer.rs`. A handler sees only a [`RequestContext`].

mod context;
mod delivery;
mod journal;
mod keys;
mod layer;
mod lists;
mod prepared;
mod upgrade;
mod validation;

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::Router;
use axum::extract::OriginalUri;
use axum::http::{Method, Uri};
use axum::middleware::from_fn_with_state;
pub use context::{Reply, RequestContext, RequestState};
pub use journal::MAX_JOURNALLED_CHARACTERS;
pub use lists::{PageQuery, statuses_shown_as};
pub use prepared::Prepared;
use umavez_gateway::{Gateway, KeySource};

use crate::profile::{Api, HttpProfile, Operation, Profiles, no_route, wrong_method};

pub(crate) fn router(
    profile: &'static HttpProfile,
    profiles: &Profiles,
    gateway: &Arc<Gateway>,
) -> Router {
    let Api { router, operations, conventions, .. } = (profile.api)();
    let (gateway, profiles) = (gateway.clone(), profiles.clone());
    let sources = operations.iter().flat_map(Operation::key_sources);
    let headers = sources.filter(|source| matches!(source, KeySource::Header(_)));
    let key_headers = Vec::from_iter(BTreeSet::from_iter(headers.map(|source| source.name())));
    let pipeline =
        layer::Pipeline { gateway, profiles, api: profile, operations, key_headers, conventions };
    let own = move |method, uri: Uri| conventions.no_route.map(|own| own(&method, uri.path()));
    router
        .fallback(async move |method: Method, uri: Uri, OriginalUri(whole): OriginalUri| {
            Reply::from(own(method, uri).unwrap_or_else(|| no_route(whole.path())))
        })
        .method_not_allowed_fallback(async move |method: Method, uri: Uri| {
            Reply::from(own(method, uri).unwrap_or_else(wrong_method))
        })
        .layer(from_fn_with_state(Arc::new(pipeline), layer::layer))
        .layer(profile.credentials[0].challenge())
}
