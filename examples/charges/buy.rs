//! Makes a charge and pays it by card, and cannot do either twice.
//!
//! ```text
//! cargo build --example buy
//! umavez check --profile charges -- target/debug/examples/buy
//! ```

use std::env;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use reqwest::{Client, StatusCode};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use uuid::{Builder, Uuid};

const TRIES: u32 = 5;

#[tokio::main(flavor = "current_thread")]
pub async fn main() -> Result<()> {
    let http = Client::builder().timeout(Duration::from_secs(10)).build()?;
    let order = env::var("UMAVEZ_ORDER_ID")?;

    let customer = json!({"name": "Cliente Teste", "document": "12345678909"});
    let sale = json!({"amount": 5990, "reference": order, "customer": customer});
    let charge = post(&http, "/charges", key(&order, "create"), &sale).await?;
    let charge = charge["uuid"].as_str().context("the charge has no uuid")?;

    // After a decline this key is spent. The buyer's next card goes out as "pay-2".
    let card = json!({
        "number": "4242424242424242", "holder_name": "CLIENTE TESTE", "exp_month": 12, "exp_year": 2060, "cvv": "123",
    });
    let payments = json!([{"method": "credit_card", "amount": 5990, "card": card}]);
    let charge =
        post(&http, &format!("/charges/{charge}/pay"), key(&order, "pay-1"), &payments).await?;
    // A decline is a 402. Here "pending" means that the card is still being decided: a webhook will tell.
    println!("{}", charge["status"]);
    Ok(())
}

/// Keys must be UUIDs here. One made from the order is the same on every retry and every rerun.
fn key(order: &str, step: &str) -> Uuid {
    let digest = Sha256::digest(format!("{order}/{step}"));
    Builder::from_custom_bytes(std::array::from_fn(|index| digest[index])).into_uuid()
}

/// Sends one key and one body until the gateway says what became of them.
async fn post(http: &Client, path: &str, key: Uuid, body: &Value) -> Result<Value> {
    let (url, api_key) = (env::var("UMAVEZ_BASE_URL")? + path, env::var("UMAVEZ_API_KEY")?);
    let mut wait = Duration::ZERO;
    for tried in 0..TRIES {
        tokio::time::sleep(wait).await;
        wait = Duration::from_millis(250 << tried);
        let request =
            http.post(&url).header("api_key", &api_key).header("Idempotency-Key", key.to_string());
        // No answer, half of one, or a proxy's page: the operation may exist.
        if let Ok(response) = request.json(body).send().await {
            let status = response.status();
            let retry_after = response
                .headers()
                .get("Retry-After")
                .and_then(|value| value.to_str().ok()?.parse().ok());
            wait = wait.max(Duration::from_secs(retry_after.unwrap_or(0)));
            if let Ok(answer) = response.json::<Value>().await {
                match answer["parameter"].as_str() {
                    _ if status.is_success() => return Ok(answer),
                    _ if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {}
                    // A 409 and a 400 that are not refusals.
                    Some("idempotency_key.processing" | "idempotency_key.create_error") => {}
                    _ => bail!("{path} was refused: {answer}"),
                }
            }
        }
    }
    bail!("The outcome is unknown. Keep the order open, and run this again later.")
}
