//! The profiles that a gateway serves and all their routes: to point a lost client the right way,
//! and to check what a fault is aimed at.

use std::collections::BTreeSet;
use std::sync::Arc;

use umavez_gateway::{Cause, Failure, Profile};
use uuid::Uuid;

use super::{HttpProfile, parse_uuid};
use crate::input::Schema;

/// It is cheap to clone. Handlers outside the profiles get it as an `Extension`.
#[derive(Clone)]
pub struct Profiles {
    list: Arc<[&'static HttpProfile]>,
    routes: Arc<[RoutePattern]>,
}

pub struct RoutePattern {
    pub profile: &'static HttpProfile,
    pub method: &'static str,
    /// The whole path, with `*` for each parameter.
    pub pattern: String,
    pub body: Option<Arc<Schema>>,
}

impl Profiles {
    pub fn new(list: &[&'static HttpProfile]) -> Self {
        let routes = list.iter().flat_map(|&profile| {
            (profile.api)().operations.into_iter().map(move |operation| {
                let segments = operation.path.split('/');
                let segments = segments.map(|each| if each.starts_with('{') { "*" } else { each });
                let pattern = format!("{}{}", profile.prefix, Vec::from_iter(segments).join("/"));
                RoutePattern { profile, method: operation.method, pattern, body: operation.body }
            })
        });
        Self { list: list.into(), routes: routes.collect() }
    }

    pub fn all(&self) -> &[&'static HttpProfile] {
        &self.list
    }

    /// The part of each that the gateway's core takes.
    pub fn for_gateway(&self) -> Vec<&'static dyn Profile> {
        self.list.iter().map(|each| each.profile).collect()
    }

    pub fn named(&self, name: &str) -> Option<&'static HttpProfile> {
        self.list.iter().copied().find(|each| each.profile.name() == name)
    }

    pub fn serving(&self, path: &str) -> Option<&'static HttpProfile> {
        let serves = |each: &&HttpProfile| {
            path.strip_prefix(each.prefix).is_some_and(|rest| rest.starts_with('/'))
        };
        self.list.iter().copied().find(serves)
    }

    pub fn routes(&self) -> &[RoutePattern] {
        &self.routes
    }

    /// Reads an id as the core or any profile spells it.
    pub fn parse_id(&self, text: &str) -> Option<Uuid> {
        let read = |each: &&HttpProfile| {
            (each.parse_id)(text).or_else(|| each.profile.parse_part_id(text))
        };
        parse_uuid(text).or_else(|| self.list.iter().find_map(read))
    }

    pub fn event_types(&self) -> BTreeSet<&'static str> {
        self.list.iter().flat_map(|each| each.event_types().into_keys()).collect()
    }

    /// Adds the profiles in which the end of `path` is a route, if the path has another prefix.
    /// It is for a request that reached no route, or did not carry its profile's credential.
    ///
    /// A path that begins with a profile's name is meant for that provider, and is told of no other.
    pub fn with_hint(&self, mut failure: Failure, path: &str) -> Failure {
        if !matches!(failure.cause, Cause::NotFound | Cause::Unauthenticated) {
            return failure;
        }
        let routes = self.routes.iter().filter(|route| route.ends(path) && !route.matches(path));
        let mut meant = Vec::from_iter(routes.map(|route| route.profile));
        meant.dedup_by_key(|profile| profile.prefix);
        if let Some(named) = path.split('/').nth(1).and_then(|first| self.named(first)) {
            meant.retain(|profile| profile.prefix == named.prefix);
        }
        for HttpProfile { profile, prefix, credentials, .. } in meant {
            let (name, header) = (profile.name(), credentials[0].form());
            failure.message += &format!(
                ". For the {name} profile, use the prefix {prefix} and the header `{header}`"
            );
        }
        failure
    }
}

impl RoutePattern {
    /// Whether some path fits both this route and `path`, in which `*` is any one segment too.
    pub fn matches(&self, path: &str) -> bool {
        let (own, other) = (self.pattern.split('/'), path.split('/'));
        own.clone().count() == other.clone().count()
            && own.zip(other).all(|(own, other)| own == other || own == "*" || other == "*")
    }

    /// Whether `path` ends in this route, under any prefix or none.
    fn ends(&self, path: &str) -> bool {
        let own = self.pattern[self.profile.prefix.len() + 1..].rsplit('/');
        let mut given = path.rsplit('/');
        own.into_iter().all(|own| given.next().is_some_and(|given| own == given || own == "*"))
    }
}

pub fn no_route(path: &str) -> Failure {
    let advice = match () {
        () if path.contains("//") => "the path has a doubled slash, as when a base URL ends in one",
        () if path.ends_with('/') => "no route has a trailing slash, so remove it",
        () => "/docs lists them all",
    };
    Cause::NotFound.because(format!("there is no such route; {advice}"))
}

pub fn wrong_method() -> Failure {
    Cause::WrongMethod
        .because("this route does not take that method; the Allow header lists those that it takes")
}
