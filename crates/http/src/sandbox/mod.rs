//! The control API: accounts, time, the other side of each payment, faults, the journal and the verdict.

mod accounts;
mod clock;
mod events;
mod extract;
mod faults;
mod ledger;
mod operations;
mod requests;
mod verdict;

use std::sync::Arc;

use axum::Router;
use axum::extract::OriginalUri;
use axum::routing::MethodRouter;
pub use clock::Advance;
pub use faults::FaultInput;
use serde_json::{Value, json};
use umavez_gateway::Gateway;
use utoipa::OpenApi;

use crate::errors::{Error, PROBLEM_JSON, Problem};
use crate::openapi::{self, ApiDescription};
use crate::profile::{Api, BodyFormat, Credential, Profiles, no_route, wrong_method};

pub const NAME: &str = "sandbox";
pub const PREFIX: &str = "/sandbox/v1";

type Control = Api<MethodRouter<Arc<Gateway>>>;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Umavez sandbox",
        description = "Controls the sandbox from a test: accounts, the clock, payers, faults, the journal and the \
                       verdict. Amounts are in centavos. Everything belongs to one account, so tests that each make \
                       their own can run in parallel."
    ),
    components(schemas(Problem))
)]
struct Document;

fn api() -> Control {
    let parts = [
        accounts::add_routes,
        clock::add_routes,
        operations::add_routes,
        ledger::add_routes,
        events::add_routes,
        faults::add_routes,
        requests::add_routes,
        verdict::add_routes,
    ];
    parts.into_iter().fold(Api::new(Document::openapi()), |api, add_routes| add_routes(api))
}

pub(crate) fn router() -> Router<Arc<Gateway>> {
    let Api { operations, handlers, .. } = api();
    let routes = operations.iter().zip(handlers);
    let router = routes.fold(Router::new(), |router, (operation, handler)| {
        router.route(&operation.router_path(), handler)
    });
    let router = router.fallback(async |OriginalUri(uri): OriginalUri| Error(no_route(uri.path())));
    router.method_not_allowed_fallback(async || Error(wrong_method()))
}

pub(crate) fn document(profiles: &Profiles, base_url: &str) -> Value {
    let mut document = openapi::document(
        api(),
        &ApiDescription {
            url: format!("{base_url}{PREFIX}"),
            credentials: &[Credential::Bearer],
            body_format: BodyFormat::Json,
            error_media_type: PROBLEM_JSON,
            error_schema: "Problem",
            profile: None,
        },
    );
    document["components"]["securitySchemes"]["adminToken"] =
        json!({ "type": "http", "scheme": "bearer", "description": "The gateway's admin token." });
    faults::add_choices(&mut document["components"]["schemas"], profiles);
    document
}
