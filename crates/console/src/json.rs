//! JSON, indented and coloured, with some of its fields marked.

use maud::{Markup, html};
use serde_json::Value;

/// `marked` holds paths as the journal writes them: `payer.email`, `[0].amount`, `metadata["a.b"]`.
pub fn block(json: &Value, marked: &[String]) -> Markup {
    let paths = Vec::from_iter(marked.iter().map(String::as_str));
    html! { pre.block.json tabindex="0" { (value(json, 0, &paths)) } }
}

/// The paths to mark in two bodies, given those at which their route found them to differ. A route may
/// compare a field under another name than it was sent with. For such a path, the fields that changed
/// inside its nearest parent are marked.
pub fn paths_to_mark(reported: &[String], bodies: [Option<&Value>; 2]) -> Vec<String> {
    let [Some(first), Some(second)] = bodies else { return reported.to_vec() };
    let changed = umavez_idempotency::differences(first, second);
    let nearest = |path: &String| {
        if [first, second].iter().any(|body| holds(body, path)) {
            return vec![path.clone()];
        }
        let parents = path.rmatch_indices(['.', '[']).map(|(end, _)| &path[..end]);
        let inside = |parent: &str| {
            let steps = [parent.to_owned()];
            Vec::from_iter(
                changed.iter().filter(|each| !below(&[each], &steps).is_empty()).cloned(),
            )
        };
        parents.map(inside).find(|found| !found.is_empty()).unwrap_or_else(|| changed.clone())
    };
    reported.iter().flat_map(nearest).collect()
}

fn holds(json: &Value, path: &str) -> bool {
    let has_rest = |(_, child, rests): &Child| rests.iter().any(|rest| holds(child, rest));
    path.is_empty() || children(json, &[path]).iter().any(has_rest)
}

/// A value's quoted name if it has one, the value, and what is left of each path that leads into it.
type Child<'j, 'p> = (Option<String>, &'j Value, Vec<&'p str>);

fn children<'j, 'p>(json: &'j Value, paths: &[&'p str]) -> Vec<Child<'j, 'p>> {
    let field = |(name, json): (&String, _)| {
        let quoted = Value::from(name.as_str()).to_string();
        let steps = [name.clone(), format!(".{name}"), format!("[{quoted}]")];
        (Some(quoted), json, below(paths, &steps))
    };
    let item = |(index, json)| (None, json, below(paths, &[format!("[{index}]")]));
    match json {
        Value::Object(fields) => fields.iter().map(field).collect(),
        Value::Array(items) => items.iter().enumerate().map(item).collect(),
        _ => Vec::new(),
    }
}

/// `paths` has what is left of each marked path below this value.
fn value(json: &Value, depth: usize, paths: &[&str]) -> Markup {
    let children = children(json, paths);
    let (open, close) = match json {
        Value::Object(_) if !children.is_empty() => ("{", "}"),
        Value::Array(_) if !children.is_empty() => ("[", "]"),
        Value::String(_) => return html! { span.string { (json) } },
        _ => return html! { span.literal { (json) } },
    };
    html! {
        (open)
        @for (position, (name, json, paths)) in children.iter().enumerate() {
            @let child = html! {
                @if let Some(name) = name { (name) ": " }
                (value(json, depth + 1, paths))
            };
            @if position > 0 { "," }
            "\n" ("  ".repeat(depth + 1))
            @if paths.contains(&"") { mark { (child) } } @else { (child) }
        }
        "\n" ("  ".repeat(depth)) (close)
    }
}

/// What is left of each path that starts with one of `steps`.
fn below<'a>(paths: &[&'a str], steps: &[String]) -> Vec<&'a str> {
    let rests =
        paths.iter().flat_map(|path| steps.iter().filter_map(|step| path.strip_prefix(step)));
    rests.filter(|rest| rest.is_empty() || rest.starts_with(['.', '['])).collect()
}
