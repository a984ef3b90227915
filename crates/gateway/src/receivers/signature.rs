//! Webhook secrets, and the signature schemes that profiles choose from.

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::Message;

const PREFIX: &str = "whsec_";

pub(crate) fn random_secret() -> String {
    format!("{PREFIX}{}", BASE64_STANDARD.encode(rand::random::<[u8; 24]>()))
}

/// Returns the bytes that the secret encodes.
pub fn check_secret(secret: &str) -> Result<Vec<u8>, &'static str> {
    let bytes =
        secret.strip_prefix(PREFIX).and_then(|encoded| BASE64_STANDARD.decode(encoded).ok());
    bytes
        .filter(|bytes| (1..=128).contains(&bytes.len()))
        .ok_or("must be whsec_ followed by 1 to 128 bytes in base64")
}

/// Standard Webhooks: keyed by the decoded secret, over `ID.TIME.BODY`.
pub fn standard_headers(message: &Message<'_>) -> Vec<(&'static str, String)> {
    let key = check_secret(message.secret).expect("secrets are checked before they are stored");
    let (id, time) = (message.event_id.to_string(), message.unix_time.to_string());
    let signature = BASE64_STANDARD.encode(hmac(&key, &[&id, &time, message.body].join(".")));
    vec![
        ("webhook-id", id),
        ("webhook-timestamp", time),
        ("webhook-signature", format!("v1,{signature}")),
    ]
}

/// `t=TIME,v1=HEX`: keyed by the secret as it is written, over `TIME.BODY`.
pub fn hex_signature(message: &Message<'_>) -> String {
    let signature = message.sign(&format!("{}.{}", message.unix_time, message.body));
    format!("t={},v1={signature}", message.unix_time)
}

impl Message<'_> {
    /// The HMAC-SHA256 of `text` in hex, keyed by the secret as it is written.
    pub fn sign(&self, text: &str) -> String {
        hex::encode(hmac(self.secret.as_bytes(), text))
    }
}

fn hmac(key: &[u8], text: &str) -> [u8; 32] {
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.chain_update(text).finalize().into_bytes().into()
}
