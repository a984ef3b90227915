//! Fields that a route does not know, each with the nearest one that it does.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;
use umavez_evidence::{ArcStr, Evidence, Request};
use umavez_verdict::{Finding, Rule};

/// A schema that nests deeper than this refers to itself.
const MAX_SCHEMA_DEPTH: usize = 8;

/// `document` is the profile's OpenAPI document.
pub fn unknown(
    evidence: &Evidence,
    document: Option<&Value>,
    known_already: &HashSet<ArcStr>,
) -> Vec<Finding> {
    let mut first_uses: BTreeMap<(&str, &str), &Request> = BTreeMap::new();
    for request in &evidence.requests {
        for path in request.ignored_fields.iter().filter(|path| !known_already.contains(*path)) {
            first_uses.entry((&request.route, path)).or_insert(request);
        }
    }
    let finding = |((route, path), request): ((&str, &str), &Request)| {
        let nearest = document.and_then(|document| nearest(document, request, path));
        let explanation = format!(
            "{} {route} has no field {path:?}, and ignored it.{}",
            request.method,
            nearest
                .map(|name| format!(" The nearest that it has is {name:?}."))
                .unwrap_or_default(),
        );
        let advice = "Correct the field's name, or leave it out.".to_owned();
        Finding::new(Rule::UnknownField, explanation, advice, vec![request.id])
    };
    first_uses.into_iter().map(finding).collect()
}

/// `path` is written as `payments[0].card.cvc`.
fn nearest<'d>(document: &'d Value, request: &Request, path: &str) -> Option<&'d str> {
    let routes = document["paths"]
        .as_object()?
        .iter()
        .filter(|(route, _)| request.route.ends_with(route.as_str()));
    let (_, operations) = routes.max_by_key(|(route, _)| route.len())?;
    let (_, body) = operations[request.method.to_lowercase()]["requestBody"]["content"]
        .as_object()?
        .iter()
        .next()?;

    let mut names = Vec::from_iter(
        path.split(['.', '[', ']']).filter(|name| !name.bytes().all(|byte| byte.is_ascii_digit())),
    );
    let plain = |name: &str| name.to_lowercase().replace(['_', '-'], "");
    let unknown = plain(names.pop()?);
    let mut fields = properties(document, &body["schema"], 0);
    for parent in names {
        fields = properties(document, fields.iter().find(|(name, _)| *name == parent)?.1, 0);
    }
    let likeness = |name: &str| strsim::jaro_winkler(&plain(name), &unknown);
    fields
        .into_iter()
        .map(|(name, _)| name)
        .max_by(|one, other| likeness(one).total_cmp(&likeness(other)))
}

/// The fields of an object's schema, through any references, lists and alternatives.
fn properties<'d>(
    document: &'d Value,
    schema: &'d Value,
    depth: usize,
) -> Vec<(&'d str, &'d Value)> {
    let referred = schema["$ref"]
        .as_str()
        .and_then(|reference| document.pointer(reference.trim_start_matches('#')));
    let alternatives = ["oneOf", "anyOf", "allOf"]
        .into_iter()
        .filter_map(|word| schema[word].as_array())
        .flatten();
    let inner = referred
        .into_iter()
        .chain(schema.get("items"))
        .chain(alternatives)
        .filter(|_| depth < MAX_SCHEMA_DEPTH);
    let own = schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, schema)| (name.as_str(), schema));
    own.chain(inner.flat_map(|schema| properties(document, schema, depth + 1))).collect()
}
