//! Every route of every profile: to point a lost client the right way, and to check a fault's path.

use std::sync::LazyLock;

use umavez_gateway::{Cause, Failure};

use crate::app::DIALECTS;
use crate::profile::Dialect;

pub struct Listing {
    pub dialect: &'static Dialect,
    pub method: &'static str,
    /// Without the prefix, and with `*` for each parameter.
    pub pattern: String,
}

pub static LISTINGS: LazyLock<Vec<Listing>> = LazyLock::new(|| {
    let listings = |dialect: &'static Dialect| {
        (dialect.api)().operations.into_iter().map(move |operation| {
            let segments = operation
                .path
                .split('/')
                .map(|segment| if segment.starts_with('{') { "*" } else { segment });
            Listing {
                dialect,
                method: operation.method,
                pattern: Vec::from_iter(segments).join("/"),
            }
        })
    };
    DIALECTS.into_iter().flat_map(listings).collect()
});

impl Listing {
    pub fn full_pattern(&self) -> String {
        format!("{}{}", self.dialect.prefix, self.pattern)
    }
}

/// Whether some path fits both, where `*` in either is any one segment.
pub fn overlap(a: &str, b: &str) -> bool {
    let (a, b) = (a.split('/'), b.split('/'));
    a.clone().count() == b.clone().count() && a.zip(b).all(|(a, b)| a == b || a == "*" || b == "*")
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

/// Adds where else `path` would have been understood, if a call to `prefix` was not.
pub fn with_hint(mut failure: Failure, prefix: &str, path: &str) -> Failure {
    if !matches!(failure.cause, Cause::NotFound | Cause::Unauthenticated) {
        return failure;
    }
    // The version may be there twice, or once under the wrong prefix, or not at all.
    let route = path.rsplit_once("/v1").map_or(path, |(_, route)| route);
    let mut meant: Vec<&Dialect> = LISTINGS
        .iter()
        .filter(|listing| overlap(&listing.pattern, route))
        .map(|listing| listing.dialect)
        .collect();
    meant.dedup_by_key(|dialect| dialect.prefix);
    for dialect in
        meant.iter().filter(|dialect| dialect.prefix != prefix || path.matches("/v1").count() > 1)
    {
        let (name, header) = (dialect.profile.name(), dialect.credential.form());
        failure.message += &format!(
            ". For the {name} profile, use the prefix {} and the header `{header}`",
            dialect.prefix
        );
    }
    failure
}
