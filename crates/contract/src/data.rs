//! Test data. The cards and Pix keys that choose an outcome are Umavez's own.

use rand::distr::{Alphanumeric, SampleString};
use serde_json::{Value, json};

pub const APPROVED: &str = "4242424242424242";
pub const DECLINED: &str = "4000000000000002";
pub const CHALLENGED: &str = "4000000000003220";
pub const UNDECIDED: &str = "4000000000000119";
pub const EXPIRY_YEAR: u32 = 2060;

pub const CPF: &str = "12345678909";
pub const PIX_KEY: &str = "fornecedor@example.com";
pub const FAILING_KEY: &str = "fail@umavez.test";
pub const RECONCILING_KEY: &str = "reconcile@umavez.test";

/// No name under `.invalid` resolves, so a webhook to it reaches nobody.
pub const NOWHERE: &str = "https://shop.invalid";

pub fn buyer() -> Value {
    json!({"name": "Compradora de Teste", "document": CPF})
}

/// A fresh UUID, which every route accepts as a key.
pub fn new_key() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// Random, since an account that is not our own remembers the keys of earlier runs.
pub fn key_of(length: usize) -> String {
    Alphanumeric.sample_string(&mut rand::rng(), length)
}
