//! JSON, indented and coloured, with some of its fields marked.

use maud::{Markup, html};
use serde_json::Value;

/// `marked` holds paths as the journal writes them: `payer.email`, `[0].amount`, `metadata["a.b"]`.
pub fn block(json: &Value, marked: &[String]) -> Markup {
    let paths = Vec::from_iter(marked.iter().map(String::as_str));
    html! { pre.block.json tabindex="0" { (value(json, 0, &paths)) } }
}

/// `paths` has what is left of each marked path below this value.
fn value(json: &Value, depth: usize, paths: &[&str]) -> Markup {
    let (open, close, children): (_, _, Vec<_>) = match json {
        Value::Object(fields) if !fields.is_empty() => {
            let child = |(name, json): (&String, _)| {
                let quoted = Value::from(name.as_str()).to_string();
                let steps = [name.clone(), format!(".{name}"), format!("[{quoted}]")];
                (Some(quoted), json, below(paths, &steps))
            };
            ("{", "}", fields.iter().map(child).collect())
        }
        Value::Array(items) if !items.is_empty() => {
            let child = |(index, json)| (None, json, below(paths, &[format!("[{index}]")]));
            ("[", "]", items.iter().enumerate().map(child).collect())
        }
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

fn below<'a>(paths: &[&'a str], steps: &[String]) -> Vec<&'a str> {
    let rests =
        paths.iter().flat_map(|path| steps.iter().filter_map(|step| path.strip_prefix(step)));
    rests.filter(|rest| rest.is_empty() || rest.starts_with(['.', '['])).collect()
}
