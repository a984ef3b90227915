//! What every profile's lists have in common.

use serde::{Deserialize, Serialize};
use umavez_domain::{Kind, Resource, Status};
use umavez_gateway::{Answer, Failure, Filter, Page, Paging};
use utoipa::IntoParams;

use super::RequestContext;
use crate::wire::{Id, Reference, integer_field};

const DEFAULT_LIMIT: u16 = 20;

integer_field!(Limit(u16), min = 1, max = 100, { "default": DEFAULT_LIMIT }, in_query = true);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PageQuery {
    /// The cursor that the page before gave.
    #[param(inline)]
    cursor: Option<Id>,
    /// How many at most.
    #[param(inline)]
    limit: Option<Limit>,
}

/// The core statuses that a profile shows as `wanted`.
pub fn statuses_shown_as<S: PartialEq>(
    wanted: Option<S>,
    show: impl Fn(Status) -> S,
) -> Option<Vec<Status>> {
    wanted.map(|wanted| Status::ALL.into_iter().filter(|status| show(*status) == wanted).collect())
}

impl RequestContext {
    pub async fn list(
        &mut self,
        kinds: &[Kind],
        statuses: Option<Vec<Status>>,
        reference: Option<Reference>,
    ) -> Result<Page<Resource>, Failure> {
        let PageQuery { cursor, limit } = self.query()?;
        let paging = Paging {
            cursor: cursor.map(|id| id.0),
            limit: limit.map_or(DEFAULT_LIMIT, |limit| limit.0),
        };
        let reference = reference.as_ref().map(|field| field.0.as_str());
        self.active
            .list(&Filter { statuses: statuses.as_deref(), reference, ..Filter::of(kinds) }, paging)
            .await
    }
}

pub fn list_answer(page: &Page<Resource>, body: &impl Serialize) -> Answer {
    Answer::json(200, body).showing(&page.items)
}
