//! A client of the invented provider, as `umavez check` runs it. With `--new-key` it has the classic
//! fault: each try gets a key of its own.

use std::process::ExitCode;
use std::time::Duration;

use reqwest::header::RETRY_AFTER;
use reqwest::{Client, RequestBuilder};
use serde_json::Value;

use crate::harness::{RUNTIME, body, new_key};

const TRIES: usize = 100;
const PAUSE: Duration = Duration::from_millis(100);

pub fn main() -> ExitCode {
    let variable = |name| std::env::var(name).unwrap();
    let (url, order) = (variable("UMAVEZ_BASE_URL"), variable("UMAVEZ_ORDER_ID"));
    let takes_new_key = std::env::args().any(|argument| argument == "--new-key");
    let client = Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let form = [
        ("cents", "4990"),
        ("source[pan]", body::APPROVED),
        ("source[cvc]", "123"),
        ("source[month]", "03"),
        ("source[year]", "2060"),
    ];
    let mut payment = Value::Null;
    for _ in 0..TRIES {
        let request = match &payment["id"] {
            Value::Null => {
                let ticket = if takes_new_key { new_key() } else { order.clone() };
                client.put(format!("{url}/tickets/{ticket}")).form(&form)
            }
            id => client.get(format!("{url}/payments/{id}")),
        };
        match RUNTIME.block_on(send(request.basic_auth(variable("UMAVEZ_API_KEY"), Some("")))) {
            Ok(answer) if answer["state"] == "paid" => return ExitCode::SUCCESS,
            Ok(answer) if answer["state"] != "processing" => break,
            Ok(answer) => {
                payment = answer;
                std::thread::sleep(PAUSE);
            }
            Err(wait) => std::thread::sleep(wait),
        }
    }
    ExitCode::FAILURE
}

/// Fails with how long to wait before the next try.
async fn send(request: RequestBuilder) -> Result<Value, Duration> {
    let response = request.send().await.map_err(|_| PAUSE)?;
    if response.status().is_success() {
        return response.json().await.map_err(|_| PAUSE);
    }
    let seconds =
        response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    Err(seconds.map_or(PAUSE, Duration::from_secs))
}
