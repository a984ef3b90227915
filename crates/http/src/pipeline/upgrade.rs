//! Recognises the retry of a request that version 0.1.0 stored, where this version would key,
//! compare or refuse it differently. Such a retry must replay, or its client would pay again.

use serde_json::Value;
use umavez_gateway::{ActiveRequest, Failure, Request};
use umavez_idempotency::{Fingerprint, Key};

pub struct Validated {
    pub request: Request,
    /// Version 0.1.0 stored a key as it was sent, with any secret in it.
    pub sent_key: Option<Key>,
    /// What version 0.1.0 compared, where that differs.
    pub former_payload: Option<Value>,
    /// The handler's own, or that of a misspelt field, which version 0.1.0 ignored.
    pub refusal_if_new: Option<Failure>,
}

impl Validated {
    /// Nearly every request reads the same in both versions, and costs no query here.
    pub async fn into_request(self, active: &ActiveRequest) -> Result<Request, Failure> {
        let Self { mut request, sent_key, former_payload, refusal_if_new } = self;
        active.add_path(&mut request);
        if let Some(key) = sent_key.filter(|sent| Some(sent) != request.key.as_ref())
            && active.recorded(&key, &request.command).await?.is_some()
        {
            request.key = Some(key);
        }
        let recorded = match &request.key {
            Some(key) if former_payload.is_some() || refusal_if_new.is_some() => {
                active.recorded(key, &request.command).await?
            }
            _ => None,
        };
        let was_recorded =
            |payload: &Value| recorded == Some(Fingerprint::of(active.secret(), payload));
        if let Some(payload) = former_payload.filter(was_recorded) {
            request.payload = payload;
        }
        refusal_if_new.filter(|_| !was_recorded(&request.payload)).map_or(Ok(request), Err)
    }
}
