//! From a parsed body and a key to a request that the gateway can run and keep.

use std::sync::Arc;

use serde_json::Value;
use umavez_gateway::{ActiveRequest, Command, Failure, Request};
use umavez_idempotency::{Fingerprint, Key};

use super::keys::Keys;
use crate::input::{self, Schema, Secrets, Typed};

/// A larger request is journalled by its length alone.
const MAX_JOURNALLED_REQUEST_BYTES: usize = 16 * 1024;
const MAX_JOURNALLED_UNKNOWN_FIELDS: usize = 100;

/// Reads a body as its route's request type, and makes the command of it.
type Prepare<'a> = dyn Fn(&Value, &Schema, Option<&Key>) -> Result<Typed<Command>, Failure> + 'a;

/// What a request brought, before it is validated.
pub struct Input {
    pub keys: Keys,
    /// `None` where the route declares no body.
    pub schema: Option<Arc<Schema>>,
    pub secrets: Arc<Secrets>,
    pub json: Result<Value, Failure>,
}

impl Input {
    pub fn has_key(&self) -> bool {
        matches!(self.keys.read(self.json.as_ref().unwrap_or(&Value::Null)), Ok(Some(_)))
    }

    pub fn key_as_sent(&self) -> Option<&str> {
        self.keys.as_sent(self.json.as_ref().unwrap_or(&Value::Null))
    }

    /// The key under which `sent` is stored.
    pub fn stored_key(&self, sent: &Key) -> Key {
        sent.rewritten(|text| self.secrets.clear_key(text).into())
    }

    pub fn without_body(&self, command: Command) -> Result<Request, Failure> {
        let key_as_sent = self.keys.read(&Value::Null)?;
        let key = key_as_sent.as_ref().map(|key| self.stored_key(key));
        let (payload, redacted_payload, secret_paths) = (Value::Null, Value::Null, Vec::new());
        Ok(Request { command, key, key_as_sent, payload, redacted_payload, secret_paths })
    }

    /// The command is built from a body that has been cleared of the request's secrets, so nothing
    /// that it stores can hold one. The payload is what was sent: only its keyed digest is kept.
    pub fn validate(
        &mut self,
        active: &mut ActiveRequest,
        prepare: &Prepare<'_>,
    ) -> Result<Request, Failure> {
        // With no schema nothing could tell which fields are secret.
        let schema =
            self.schema.clone().expect("a route that reads a body declares its request_body");
        self.keys.check_outside_body()?;
        let mut sent = std::mem::replace(&mut self.json, Ok(Value::Null))?;
        let mut cleared = self.secrets.clear_json(&sent, &schema);
        let checked = self.keys.read(&sent).and_then(|key_as_sent| {
            let key = key_as_sent.as_ref().map(|key| self.stored_key(key));
            let Typed { value, unknown_paths } = prepare(&cleared, &schema, key.as_ref())?;
            Ok((value, key_as_sent, key, unknown_paths))
        });
        let (mut command, key_as_sent, key, unknown_paths) =
            checked.inspect_err(|_| journal(active, input::outline(&cleared)))?;
        command.refusal_if_new = input::near_miss(&cleared, &schema).or(command.refusal_if_new);
        journal(active, input::redact(&cleared, &schema, &unknown_paths, &|_| None).json);
        active.ignored_fields(
            unknown_paths.iter().take(MAX_JOURNALLED_UNKNOWN_FIELDS).cloned().collect(),
        );

        let (payload, redacted_payload, secret_paths) = match command.payload.take() {
            Some(picked) if cleared == sent => (picked.clone(), picked, Vec::new()),
            Some(picked) => {
                let as_sent = prepare(&sent, &schema, key.as_ref())?.value;
                command.former_payload = as_sent.former_payload;
                (as_sent.payload.unwrap_or_default(), picked, Vec::new())
            }
            None => {
                for fields in [&mut sent, &mut cleared].into_iter().filter_map(Value::as_object_mut)
                {
                    self.keys.field().map(|name| fields.remove(name));
                }
                // A keyed digest shows which unknown field changed, without keeping what it held.
                let digest = |value: &Value| {
                    Some(hex::encode(&Fingerprint::of(active.secret(), value).as_bytes()[..4]))
                };
                let redacted = input::redact(&cleared, &schema, &unknown_paths, &digest);
                (sent, redacted.json, redacted.secret_paths)
            }
        };
        Ok(Request { command, key, key_as_sent, payload, redacted_payload, secret_paths })
    }
}

fn journal(active: &mut ActiveRequest, request: Value) {
    let bodies = active.bodies();
    bodies.request = Some(request).filter(|_| bodies.request_bytes <= MAX_JOURNALLED_REQUEST_BYTES);
}
