//! The OpenAPI documents.
//!
//! A handler's `#[utoipa::path]` gives its body and its successes. The rest is worked out from the
//! data that the gateway itself runs on: key policies, error mappings and event types.

mod errors;
mod forms;
mod operations;
mod schemas;
mod spellings;
mod webhooks;

use serde_json::{Value, json};

use crate::profile::{Api, BodyFormat, Credential, HttpProfile};

/// What holds for every route, and that no schema can say.
const CONVENTIONS: &str = "\
A body is FORMAT in UTF-8 of at most 256 KiB, nested at most 32 deep, with at most 100 entries in a list, no \
duplicate field and no NUL character. A blank body counts as none, and `[]` as an empty object. Where a schema \
allows `\"\"` beside its own form, it counts as an absent field.

Besides the statuses listed, a path answers 405 to a method that it does not take, and the gateway answers 421 to a \
`Host` that it does not know. An armed fault may give any status, a body that is not JSON, or no answer.";

/// What a document says of a whole API.
pub struct ApiDescription<'a> {
    pub url: String,
    pub credentials: &'a [Credential],
    pub body_format: BodyFormat,
    pub error_media_type: &'static str,
    pub error_schema: &'static str,
    /// `None` for the control API.
    pub profile: Option<&'a HttpProfile>,
}

pub fn of_profile(profile: &HttpProfile, base_url: &str) -> Value {
    document(
        (profile.api)(),
        &ApiDescription {
            url: format!("{base_url}{}", profile.prefix),
            credentials: profile.credentials,
            body_format: profile.body_format,
            error_media_type: profile.error_media_type,
            error_schema: profile.error_schema,
            profile: Some(profile),
        },
    )
}

pub fn document<S>(declared: Api<S>, api: &ApiDescription<'_>) -> Value {
    let mut document = serde_json::to_value(declared.document).expect("a document is plain data");
    document["info"]["license"] =
        json!({ "name": "MIT OR Apache-2.0", "identifier": "MIT OR Apache-2.0" });
    document["servers"] = json!([{ "url": api.url }]);
    add_security(&mut document, api.credentials);

    let own = document["info"]["description"].as_str().unwrap_or_default();
    let format = match api.body_format {
        BodyFormat::Json => "JSON",
        BodyFormat::Form => "a form, with brackets for nested keys,",
    };
    document["info"]["description"] =
        format!("{own}\n\n{}", CONVENTIONS.replace("FORMAT", format)).into();

    let mut all_errors = Vec::new();
    for operation in &declared.operations {
        let json = &mut document["paths"][&operation.path][operation.method.to_lowercase()];
        all_errors.extend(errors::add_responses(json, operation, api));
        operations::complete(json, operation, api);
    }
    errors::add_components(&mut document["components"], &all_errors);
    operations::add_components(&mut document["components"]);
    if let Some(profile) = api.profile {
        webhooks::describe(&mut document, profile);
    }
    schemas::tidy(&mut document);
    if api.body_format == BodyFormat::Form {
        forms::describe_nested_fields(&mut document);
    }
    document
}

/// The first scheme is named `apiKey`, and the others are alternatives to it.
fn add_security(document: &mut Value, credentials: &[Credential]) {
    let mut alternatives = Vec::new();
    for (index, credential) in credentials.iter().enumerate() {
        let name = if index == 0 { "apiKey".into() } else { format!("apiKey{}", index + 1) };
        let mut scheme = match credential {
            Credential::Header(name) => json!({ "type": "apiKey", "in": "header", "name": name }),
            Credential::Bearer => json!({ "type": "http", "scheme": "bearer" }),
            Credential::Basic => json!({ "type": "http", "scheme": "basic" }),
        };
        scheme["description"] =
            "The account's API key. A gateway on loopback starts with `sk_test_demo`.".into();
        document["components"]["securitySchemes"][&name] = scheme;
        alternatives.push(json!({ name: [] }));
    }
    document["security"] = alternatives.into();
}
