//! Routes and the start of their OpenAPI document, from one declaration.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde_json::{Map, json};
use umavez_gateway::{Cause, KeySource, Route};
use utoipa::openapi::{OpenApi, Paths, RefOr};

use super::Conventions;
use crate::context::{Reply, RequestContext};
use crate::input::Schema;

/// A route that changes something.
pub struct Endpoint {
    pub route: Route,
    /// The failures that it adds to those of every route, for the OpenAPI document.
    pub causes: &'static [Cause],
}

pub type Handler = for<'a> fn(&'a mut RequestContext) -> BoxFuture<'a, Reply>;

/// The schemas and the one path that `#[utoipa::path]` declares, with their handler.
pub type Declared<H> = (Vec<(String, RefOr<utoipa::openapi::Schema>)>, Paths, H);

/// The [`Declared`] route of an `async fn(&mut RequestContext) -> Reply` that has `#[utoipa::path]`.
#[macro_export]
macro_rules! route {
    ($($part:ident)::+) => {{
        #[derive(utoipa::OpenApi)]
        #[openapi(paths($($part)::+))]
        struct Declaration;
        let document = <Declaration as utoipa::OpenApi>::openapi();
        let schemas = Vec::from_iter(document.components.into_iter().flat_map(|all| all.schemas));
        let handler: $crate::profile::Handler = |context| Box::pin($($part)::+(context));
        (schemas, document.paths, handler)
    }};
}

/// The routes of one API. A profile's have a [`Handler`], and the control API's have axum's own.
pub struct Api<H = Handler> {
    pub operations: Vec<Operation>,
    /// One for each operation.
    pub handlers: Vec<H>,
    pub document: OpenApi,
    pub conventions: Conventions,
}

pub struct Operation {
    pub method: &'static str,
    /// Without the prefix.
    pub path: String,
    pub endpoint: Option<&'static Endpoint>,
    pub body: Option<Arc<Schema>>,
    /// Its query, as an object with a field for each parameter.
    pub query: Arc<Schema>,
    /// Its last parameter may be a client's own idempotency key, slashes and all.
    pub greedy: bool,
    pub causes: &'static [Cause],
    /// The name of its error body's schema, where that is not the profile's usual one.
    pub error_schema: Option<&'static str>,
    /// A query parameter that may carry the API key, when no header does.
    pub api_key_parameter: Option<&'static str>,
}

impl Operation {
    /// `None` for a route that only reads.
    pub fn route(&self) -> Option<&'static Route> {
        self.endpoint.map(|endpoint| &endpoint.route)
    }

    /// Its path as axum's router takes it.
    pub(crate) fn router_path(&self) -> String {
        if self.greedy { self.path.replace('{', "{*") } else { self.path.clone() }
    }

    pub fn key_sources(&self) -> &'static [KeySource] {
        self.route().map_or(&[], |route| route.key_sources)
    }
}

impl<H> Api<H> {
    pub fn new(document: OpenApi) -> Self {
        let conventions = Conventions::default();
        Self { operations: Vec::new(), handlers: Vec::new(), document, conventions }
    }

    pub fn with_conventions(self, conventions: Conventions) -> Self {
        Self { conventions, ..self }
    }

    /// Adds routes whose errors have another schema. `Profile::refuse_at` renders them.
    pub fn with_errors(self, schema: &'static str, add_routes: fn(Self) -> Self) -> Self {
        let first = self.operations.len();
        let mut api = add_routes(self);
        api.operations[first..].iter_mut().for_each(|added| added.error_schema = Some(schema));
        api
    }

    /// `causes` are the failures that it adds to those that its shape implies.
    pub fn route(self, route: Declared<H>, causes: &'static [Cause]) -> Self {
        self.add(route, None, causes, false)
    }

    pub fn endpoint(self, route: Declared<H>, endpoint: &'static Endpoint) -> Self {
        self.add(route, Some(endpoint), endpoint.causes, false)
    }

    /// Lets the route that was added last take the API key in its query, as for a publishable key.
    pub fn with_key_in_query(mut self, parameter: &'static str) -> Self {
        self.operations.last_mut().expect("a route comes first").api_key_parameter =
            Some(parameter);
        self
    }

    /// A route whose last parameter may hold slashes.
    pub fn greedy_route(self, route: Declared<H>) -> Self {
        self.add(route, None, &[], true)
    }

    fn add(
        mut self,
        (schemas, paths, handler): Declared<H>,
        endpoint: Option<&'static Endpoint>,
        causes: &'static [Cause],
        greedy: bool,
    ) -> Self {
        let (path, item) = paths.paths.iter().next().expect("a handler has one path");
        let methods = [
            ("GET", &item.get),
            ("POST", &item.post),
            ("PUT", &item.put),
            ("PATCH", &item.patch),
            ("DELETE", &item.delete),
        ];
        let (method, declared) =
            methods.into_iter().find(|(_, operation)| operation.is_some()).expect("and one method");
        let components = json!(BTreeMap::from_iter(schemas.clone()));
        let declared = json!(declared);
        let media =
            declared["requestBody"]["content"].as_object().and_then(|all| all.values().next());
        let body = media.map(|media| Arc::new(Schema::new(&media["schema"], &components)));
        let parameters = declared["parameters"].as_array().into_iter().flatten();
        let query = parameters.filter(|each| each["in"] == "query");
        let query = Map::from_iter(
            query.filter_map(|each| Some((each["name"].as_str()?.into(), each["schema"].clone()))),
        );
        let query =
            Arc::new(Schema::new(&json!({ "type": "object", "properties": query }), &components));
        self.handlers.push(handler);
        self.operations.push(Operation {
            method,
            path: path.clone(),
            endpoint,
            body,
            query,
            greedy,
            causes,
            error_schema: None,
            api_key_parameter: None,
        });
        self.document.paths.merge(paths);
        self.document.components.get_or_insert_default().schemas.extend(schemas);
        self
    }
}
