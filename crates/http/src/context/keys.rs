//! Finding a request's idempotency key, wherever its route takes it.

use axum::http::{HeaderMap, HeaderValue};
use serde_json::Value;
use umavez_gateway::{Cause, Failure, KeySource, Route};
use umavez_idempotency::{Key, Policy};

/// Python's and Node's clients write a header in Latin-1, and most others in UTF-8. Each byte is one
/// character in Latin-1, so different keys stay different.
pub fn header_text(value: &HeaderValue) -> String {
    let latin1 = |_| value.as_bytes().iter().copied().map(char::from).collect();
    str::from_utf8(value.as_bytes()).map_or_else(latin1, str::to_owned)
}

/// The keys that a request carries outside its body, and the rule for its route's key.
#[derive(Default)]
pub struct Keys {
    /// `None` where the route ignores keys.
    policy: Option<Policy>,
    sources: &'static [KeySource],
    blank_is_absent: bool,
    outside_body: Vec<(KeySource, String)>,
}

impl Keys {
    pub fn new(
        route: &Route,
        blank_is_absent: bool,
        headers: &HeaderMap,
        path: &[(&str, &str)],
    ) -> Self {
        let mut outside_body = Vec::new();
        for &source in route.key_sources {
            let texts: Vec<String> = match source {
                KeySource::Header(name) => headers.get_all(name).iter().map(header_text).collect(),
                KeySource::Path(name) => path
                    .iter()
                    .filter(|(each, _)| *each == name)
                    .map(|(_, text)| (*text).into())
                    .collect(),
                KeySource::Field(_) => Vec::new(),
            };
            outside_body.extend(texts.into_iter().map(|text| (source, text)));
        }
        Self { policy: route.policy(), sources: route.key_sources, blank_is_absent, outside_body }
    }

    /// The body's field for the key, if the route has one.
    pub fn field(&self) -> Option<&'static str> {
        self.sources.iter().find_map(|source| match source {
            KeySource::Field(name) => Some(*name),
            _ => None,
        })
    }

    /// The key as it was sent in this body or outside it, valid or not.
    pub fn as_sent<'a>(&'a self, body: &'a Value) -> Option<&'a str> {
        let in_body = self.field().and_then(|field| body[field].as_str());
        let outside = self.outside_body.iter().map(|(_, text)| text.as_str());
        in_body.into_iter().chain(outside).find(|text| !text.trim().is_empty())
    }

    /// A key's form is judged before the body, so a malformed body does not hide a malformed key.
    pub fn check_outside_body(&self) -> Result<Option<(KeySource, Key)>, Failure> {
        let mut keys = self
            .outside_body
            .iter()
            .map(|(source, text)| self.parse(*source, text).map(|key| (*source, key)));
        let Some((source, first)) = keys.next().transpose()? else { return Ok(None) };
        for other in keys {
            match other? {
                (_, key) if key == first => {}
                (other, _) if other == source => {
                    let problem =
                        format!("the request has two different {} headers", source.name());
                    return Err(Cause::KeyInvalid.because(problem));
                }
                (other, _) => return Err(differ(source, other)),
            }
        }
        Ok(first.map(|key| (source, key)))
    }

    /// The request's one key.
    pub fn read(&self, body: &Value) -> Result<Option<Key>, Failure> {
        let outside = self.check_outside_body()?;
        let field = KeySource::Field(self.field().unwrap_or_default());
        let in_body = match self.field().map(|name| &body[name]) {
            None | Some(Value::Null) => None,
            Some(Value::String(text)) if text.is_empty() && outside.is_some() => None,
            Some(Value::String(text)) => self.parse(field, text)?,
            Some(_) => {
                return Err(Cause::KeyInvalid.because(format!("{} must be a string", field.name())));
            }
        };
        match (outside, in_body, self.policy) {
            (Some((source, key)), Some(in_body), _) if key != in_body => Err(differ(source, field)),
            (None, None, Some(Policy { required: true, format, .. })) => {
                let places =
                    Vec::from_iter(self.sources.iter().map(KeySource::to_string)).join(" or in ");
                Err(Cause::KeyRequired
                    .because(format!("an idempotency key is required, in {places}: {format}")))
            }
            (outside, in_body, _) => Ok(outside.map(|(_, key)| key).or(in_body)),
        }
    }

    fn parse(&self, source: KeySource, text: &str) -> Result<Option<Key>, Failure> {
        let policy = self.policy.filter(|_| !(self.blank_is_absent && text.trim().is_empty()));
        let key = policy.map(|policy| policy.format.parse(text)).transpose();
        key.map_err(|error| Cause::KeyInvalid.because(format!("{} {error}", source.name())))
    }
}

fn differ(one: KeySource, other: KeySource) -> Failure {
    Cause::KeysDiffer.because(format!("{} and {} must be equal", one.name(), other.name()))
}
