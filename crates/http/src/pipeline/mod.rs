//! One request's path through a profile: it is detached, authenticated, validated, run by the
//! gateway, journalled and answered. Start at `handler.rs`.

mod delivery;
mod handler;

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::Method;
use axum::routing::{MethodFilter, on};
use handler::{Destination, Pipeline};
use umavez_gateway::{Gateway, KeySource};

use crate::profile::{Api, HttpProfile, Operation, Profiles};

pub(crate) fn router(
    profile: &'static HttpProfile,
    profiles: &Profiles,
    gateway: &Arc<Gateway>,
) -> Router {
    let Api { operations, handlers, conventions, .. } = (profile.api)();
    let (gateway, profiles) = (gateway.clone(), profiles.clone());
    let sources = operations.iter().flat_map(Operation::key_sources);
    let headers = sources.filter(|source| matches!(source, KeySource::Header(_)));
    let key_headers = Vec::from_iter(BTreeSet::from_iter(headers.map(|source| source.name())));
    let pipeline = Arc::new(Pipeline { gateway, profiles, api: profile, key_headers, conventions });
    let handler = |destination: Destination| {
        let pipeline = pipeline.clone();
        async move |request: Request| pipeline.handle(destination, request).await
    };

    let mut router = Router::new();
    for (operation, run) in operations.into_iter().zip(handlers) {
        let method = Method::from_bytes(operation.method.as_bytes()).ok();
        let method = method.and_then(|method| MethodFilter::try_from(method).ok());
        let path = operation.router_path();
        let destination = Destination::Route(operation.into(), run);
        router = router.route(&path, on(method.expect("a usual method"), handler(destination)));
    }
    router
        .fallback(handler(Destination::NoRoute))
        .method_not_allowed_fallback(handler(Destination::WrongMethod))
        .layer(profile.credentials[0].challenge())
}
