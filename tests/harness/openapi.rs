//! Holds every response to what the gateway's own OpenAPI documents promise.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use jsonschema::Validator;
use serde_json::{Value, json};

use super::{Json, Reply};

/// Headers that a client acts on, so that none may come undocumented.
const SIGNIFICANT_HEADERS: [&str; 2] = ["Retry-After", "Umavez-Request-Id"];

pub struct Document {
    pub root: Value,
    pub prefix: String,
    pub operations: Vec<Operation>,
    validators: Mutex<HashMap<String, Arc<Validator>>>,
}

pub struct Operation {
    pub method: String,
    /// With the prefix, such as `/v1/charges/{uuid}`.
    pub path: String,
    pub definition: Value,
}

#[track_caller]
pub(super) fn check(documents: &[Document], reply: &Reply) {
    assert!(reply.header("Umavez-Request-Id").is_some(), "ALL-12: no request id: {reply:?}");
    let path = reply.path.split('?').next().unwrap();
    let Some(document) = documents.iter().find(|d| path.starts_with(&format!("{}/", d.prefix)))
    else {
        return;
    };
    let described = |o: &&Operation| o.method == reply.method && o.matches(path);
    let problems = match document.operations.iter().find(described) {
        Some(operation) => document.problems(operation, reply),
        None if [401, 404, 405].contains(&reply.status) => Vec::new(),
        None => vec!["the route is not in the document".into()],
    };
    assert!(problems.is_empty(), "breaks its OpenAPI document: {problems:#?}\n{reply:?}");
}

impl Operation {
    fn matches(&self, path: &str) -> bool {
        let template: Vec<&str> = self.path.split('/').collect();
        // PX-4 lets a key with raw slashes stand in the last parameter.
        let open_ended = self.path.starts_with("/pix/") && self.path.ends_with('}');
        let most = if open_ended { template.len() } else { usize::MAX };
        let segments: Vec<&str> = path.splitn(most, '/').collect();
        segments.len() == template.len()
            && template.iter().zip(segments).all(|(t, s)| t.starts_with('{') || *t == s)
    }
}

impl Document {
    pub(super) fn new(root: Value) -> Self {
        let server = url::Url::parse("http://gateway").unwrap();
        let prefix = server.join(&root.string("/servers/0/url")).unwrap().path().to_owned();
        let mut operations = Vec::new();
        for (path, item) in root["paths"].as_object().unwrap() {
            for (method, definition) in item.as_object().unwrap() {
                if definition.get("responses").is_some() {
                    operations.push(Operation {
                        method: method.to_uppercase(),
                        path: format!("{prefix}{path}"),
                        definition: definition.clone(),
                    });
                }
            }
        }
        Self { root, prefix, operations, validators: Mutex::default() }
    }

    /// Follows a `$ref`, if the value is one.
    pub fn resolve<'a>(&'a self, value: &'a Value) -> &'a Value {
        match value["$ref"].as_str() {
            Some(reference) => self.root.pointer(&reference[1..]).expect("a $ref that resolves"),
            None => value,
        }
    }

    /// How `instance` breaks a schema of this document.
    pub fn violations(&self, schema: &Value, instance: &Value) -> Vec<String> {
        let compile = || {
            let whole = json!({"allOf": [schema], "components": self.root["components"]});
            let options = jsonschema::draft202012::options().should_validate_formats(true);
            Arc::new(options.build(&whole).expect("a valid schema"))
        };
        let validator = self
            .validators
            .lock()
            .unwrap()
            .entry(schema.to_string())
            .or_insert_with(compile)
            .clone();
        validator.iter_errors(instance).map(|e| format!("{}: {e}", e.instance_path())).collect()
    }

    fn problems(&self, operation: &Operation, reply: &Reply) -> Vec<String> {
        let Some(response) = operation.definition["responses"].get(reply.status.to_string()) else {
            return vec![format!("status {} is not documented", reply.status)];
        };
        let response = self.resolve(response);
        let mut problems = self.header_problems(response, reply);
        let content_type = reply.header("content-type").and_then(|value| value.split(';').next());
        match content_type.map(|name| (name, &response["content"][name])) {
            None if response["content"].is_null() && reply.text.is_empty() => {}
            None => problems.push("the body has no content type".into()),
            Some((name, Value::Null)) => problems.push(format!("{name} is not documented")),
            Some((name, media)) if name.ends_with("json") => {
                problems.extend(self.violations(&media["schema"], &reply.json));
            }
            Some(_) => {}
        }
        problems
    }

    fn header_problems(&self, response: &Value, reply: &Reply) -> Vec<String> {
        let documented = response["headers"].as_object().cloned().unwrap_or_default();
        let mut problems = Vec::new();
        for name in SIGNIFICANT_HEADERS {
            let known = documented.keys().any(|known| known.eq_ignore_ascii_case(name));
            if reply.header(name).is_some() && !known {
                problems.push(format!("header {name} is not documented"));
            }
        }
        for (name, header) in &documented {
            let header = self.resolve(header);
            match reply.header(name) {
                Some(text) => {
                    let integer = text.parse::<i64>().ok();
                    let integer = integer.filter(|_| header["schema"]["type"] == "integer");
                    let value = integer.map_or_else(|| json!(text), Value::from);
                    problems.extend(self.violations(&header["schema"], &value));
                }
                None if header["required"] == true => problems.push(format!("no {name} header")),
                None => {}
            }
        }
        problems
    }
}
