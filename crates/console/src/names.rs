//! What a page calls an operation: its profile's own noun, id and status, which are those that the client sees.

use std::collections::HashMap;

use maud::{Markup, html};
use umavez_domain::{Kind, Resource, Status};
use umavez_gateway::{Failure, Gateway, Profile, short_id};
use uuid::Uuid;

use crate::scope::Scope;

/// As a heading has it.
pub fn noun(gateway: &Gateway, profile: &str, kind: Kind) -> String {
    capitalized(gateway.profile(profile).map_or(kind.noun(), |profile| profile.noun(kind)))
}

pub fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub fn public_id(gateway: &Gateway, operation: &Resource) -> String {
    let (profile, id) = (gateway.profile(&operation.meta().profile), operation.id());
    profile.map_or_else(|_| id.to_string(), |profile| profile.public_id_of(operation))
}

pub fn status(gateway: &Gateway, operation: &Resource) -> Option<&'static str> {
    gateway.profile(&operation.meta().profile).ok()?.status_name_of(operation)
}

/// Every word that [`status`] can give for an operation of this kind and status.
pub fn statuses(profile: &dyn Profile, kind: Kind, status: Status) -> Vec<&'static str> {
    [&[profile.status_name(kind, status)], profile.other_status_names(kind, status)].concat()
}

pub fn link(scope: &Scope, operation: &Resource) -> Markup {
    let id = public_id(&scope.gateway, operation);
    html! { a.id href=(scope.url_of("operations", operation.id())) title=(id) { code { (short_id(&id)) } } }
}

/// Links to operations that a page knows only by their ids.
pub struct Links(HashMap<Uuid, Markup>);

impl Links {
    pub async fn to(scope: &Scope, ids: Vec<Uuid>) -> Result<Self, Failure> {
        let found = scope.gateway.resources(&scope.account, ids, &Kind::OPERATIONS).await?;
        Ok(Self(found.iter().map(|each| (each.id(), link(scope, each))).collect()))
    }

    pub fn get(&self, id: Uuid) -> Markup {
        self.0.get(&id).cloned().unwrap_or_default()
    }
}
