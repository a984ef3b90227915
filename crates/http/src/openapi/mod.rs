//! Routes and their OpenAPI document, from one declaration.
//!
//! A handler's `#[utoipa::path]` gives its body and its successes. The rest is worked out from the
//! data that the gateway itself runs on: key policies, error mappings and event types.

mod errors;
mod operations;
mod schemas;
mod spellings;
mod webhooks;

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Router;
pub use operations::key_schema;
pub use schemas::inline;
use serde_json::{Value, json};
use umavez_gateway::Cause;
use utoipa::openapi::OpenApi;
use utoipa_axum::router::UtoipaMethodRouter;
pub use webhooks::Webhooks;

use crate::errors::Refusal;
use crate::input::Schema;
use crate::profile::{Credential, Dialect, Endpoint};

/// What holds for every route, and that no schema can say.
const CONVENTIONS: &str = "\
A body is JSON in UTF-8 of at most 256 KiB, nested at most 32 deep, with at most 100 entries in a list, no \
duplicate field and no NUL character. A blank body counts as none, and `[]` as an empty object. Where a schema \
allows `\"\"` beside its own form, it counts as an absent field.

Besides the statuses listed, a path answers 405 to a method that it does not take, and the gateway answers 421 to a \
`Host` that it does not know. An armed fault may give any status, a body that is not JSON, or no answer.";

pub struct Api<S> {
    pub router: Router<S>,
    pub operations: Vec<Operation>,
    document: OpenApi,
}

pub struct Operation {
    pub method: &'static str,
    /// Without the prefix.
    pub path: String,
    pub endpoint: Option<&'static Endpoint>,
    pub body: Option<Arc<Schema>>,
    /// Its last parameter may be a client's own idempotency key, slashes and all.
    pub greedy: bool,
    causes: &'static [Cause],
}

/// What a document says of a whole API.
pub struct Face<'a> {
    pub url: String,
    pub credential: Credential,
    pub refusal: fn(Cause) -> Refusal,
    pub error_media_type: &'static str,
    pub error_schema: &'static str,
    /// `None` for the control API.
    pub dialect: Option<&'a Dialect>,
}

impl<S: Clone + Send + Sync + 'static> Api<S> {
    pub fn new(document: OpenApi) -> Self {
        Self { router: Router::new(), operations: Vec::new(), document }
    }

    /// `causes` are the failures that it adds to those that its shape implies.
    pub fn route(self, route: UtoipaMethodRouter<S>, causes: &'static [Cause]) -> Self {
        self.add(route, None, causes, false)
    }

    pub fn endpoint(self, route: UtoipaMethodRouter<S>, endpoint: &'static Endpoint) -> Self {
        self.add(route, Some(endpoint), endpoint.causes, false)
    }

    /// A route whose last parameter may hold slashes.
    pub fn greedy_route(self, route: UtoipaMethodRouter<S>) -> Self {
        self.add(route, None, &[], true)
    }

    fn add(
        mut self,
        (schemas, paths, handler): UtoipaMethodRouter<S>,
        endpoint: Option<&'static Endpoint>,
        causes: &'static [Cause],
        greedy: bool,
    ) -> Self {
        let (path, item) = paths.paths.iter().next().expect("a handler has one path");
        let methods = [
            ("GET", &item.get),
            ("POST", &item.post),
            ("PATCH", &item.patch),
            ("DELETE", &item.delete),
        ];
        let (method, declared) =
            methods.into_iter().find(|(_, operation)| operation.is_some()).expect("and one method");
        let components = json!(BTreeMap::from_iter(schemas.clone()));
        let declared = json!(declared);
        let body = declared["requestBody"]["content"]["application/json"].get("schema");
        let body = body.map(|schema| Arc::new(Schema::new(schema, &components)));
        self.router = self
            .router
            .route(&if greedy { path.replace('{', "{*") } else { path.clone() }, handler);
        self.operations.push(Operation {
            method,
            path: path.clone(),
            endpoint,
            body,
            greedy,
            causes,
        });
        self.document.paths.merge(paths);
        self.document.components.get_or_insert_default().schemas.extend(schemas);
        self
    }

    pub fn document(self, face: &Face<'_>) -> Value {
        let mut document = serde_json::to_value(self.document).expect("a document is plain data");
        document["info"]["license"] =
            json!({ "name": "MIT OR Apache-2.0", "identifier": "MIT OR Apache-2.0" });
        document["servers"] = json!([{ "url": face.url }]);
        document["security"] = json!([{ "apiKey": [] }]);
        document["components"]["securitySchemes"]["apiKey"] = match face.credential {
            Credential::ApiKeyHeader => {
                json!({ "type": "apiKey", "in": "header", "name": "api_key" })
            }
            Credential::Bearer => json!({ "type": "http", "scheme": "bearer" }),
        };
        document["components"]["securitySchemes"]["apiKey"]["description"] =
            "The account's API key. A gateway on loopback starts with `sk_test_demo`.".into();

        let own = document["info"]["description"].as_str().unwrap_or_default();
        document["info"]["description"] = format!("{own}\n\n{CONVENTIONS}").into();

        let mut causes = Vec::new();
        for operation in &self.operations {
            let json = &mut document["paths"][&operation.path][operation.method.to_lowercase()];
            causes.extend(errors::add_responses(json, operation, face));
            operations::complete(json, operation);
        }
        errors::add_components(&mut document["components"], &causes, face);
        operations::add_components(&mut document["components"]);
        if let Some(dialect) = face.dialect {
            webhooks::describe(&mut document, dialect);
        }
        schemas::tidy(&mut document);
        document
    }
}
