//! The verdict, and the evidence that it is drawn from.

use std::io::{self, BufWriter, Write};
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::VariantNames;
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use umavez_gateway::{Evidence, InTurn};
use umavez_verdict::{Criteria, Denial, Expectation, Rule, Verdict};
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Control;
use super::extract::{Owner, Params};
use crate::errors::Error;
use crate::wire::{Id, field};

const CHUNK_BYTES: usize = 64 * 1024;

/// How long a client may keep an answer waiting, in all. Other large accounts wait meanwhile.
const SLOWEST_READER: Duration = Duration::from_secs(30);

pub fn add_routes(api: Control) -> Control {
    api.route(routes!(get_verdict), &[]).route(routes!(get_evidence), &[])
}

/// Get the verdict
///
/// Whether this account's client can pay twice, judged from the journal as it stands. Each finding
/// says what the client did, what it should do, and which requests show it.
#[utoipa::path(
    get, path = "/verdict", tag = "verdict", params(VerdictQuery),
    responses((status = 200, body = Verdict, description = "The verdict."))
)]
async fn get_verdict(
    Owner(gateway, account): Owner,
    Params(query): Params<VerdictQuery>,
) -> Result<Response, Error> {
    let criteria = Criteria {
        expected: query.expect.map(|field| field.0).unwrap_or_default(),
        deny: query.deny.map(|field| field.0).unwrap_or_default(),
        allow: query.allow.map(|field| field.0).unwrap_or_default(),
    };
    Ok(stream_json(gateway.judge(&account, None, criteria).await?))
}

/// Get the evidence
///
/// The requests, operations, acknowledged webhooks and faults that the verdict reads, from one
/// snapshot. `umavez check` follows a client through it.
#[utoipa::path(
    get, path = "/evidence", tag = "verdict", params(EvidenceQuery),
    responses((status = 200, body = Evidence, description = "The evidence."))
)]
async fn get_evidence(
    Owner(gateway, account): Owner,
    Params(query): Params<EvidenceQuery>,
) -> Result<Response, Error> {
    Ok(stream_json(gateway.evidence(&account, query.after.map(|id| id.0)).await?))
}

const MAX_LIST_ITEMS: usize = 100;

field!(Expectations(Vec<Expectation>), {
    "type": "string",
    "pattern": list_pattern("(payment|refund|payout)=[1-9][0-9]{0,17}"),
    "examples": ["payment=5000,payment=5000"]
}, |json| {
    comma_list(json, |item| item.parse().map_err(String::from))
});

field!(Denials(Vec<Denial>), {
    "type": "string",
    "pattern": list_pattern(&format!("warnings|{}", Rule::VARIANTS.join("|"))),
    "examples": ["warnings"]
}, |json| comma_list(json, str::parse));

field!(Rules(Vec<Rule>), {
    "type": "string",
    "pattern": list_pattern(&Rule::VARIANTS.join("|")),
    "examples": ["key_reused"]
}, |json| comma_list(json, Rule::named));

fn list_pattern(item: &str) -> String {
    format!("^[ ,]*(({item})( *,[ ,]*({item})){{0,{}}}[ ,]*)?$", MAX_LIST_ITEMS - 1)
}

fn comma_list<T>(json: &Value, parse: fn(&str) -> Result<T, String>) -> Result<Vec<T>, String> {
    let items = json
        .as_str()
        .unwrap_or_default()
        .split(',')
        .filter(|item| item.bytes().any(|byte| byte != b' '));
    if items.clone().count() > MAX_LIST_ITEMS {
        return Err(format!("must have at most {MAX_LIST_ITEMS} items"));
    }
    items.map(parse).collect()
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct VerdictQuery {
    /// The operations that each reference may have, separated by commas. Each is `payment`, `refund` or
    /// `payout`, then `=` and its centavos.
    #[param(inline)]
    expect: Option<Expectations>,
    /// The rules to make errors, separated by commas. `warnings` stands for all of them.
    #[param(inline)]
    deny: Option<Denials>,
    /// The rules to make warnings, separated by commas.
    #[param(inline)]
    allow: Option<Rules>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct EvidenceQuery {
    /// A request of the journal. It, those before it and their operations are left out.
    #[param(inline)]
    after: Option<Id>,
}

/// Sends a value as it is serialized, since its text can be several times its size in memory.
fn stream_json<T: Serialize + Send + 'static>(answer: InTurn<T>) -> Response {
    let (sender, mut chunks) = mpsc::channel(2);
    tokio::task::spawn_blocking(move || {
        // The closure must own the turn, and not only the value.
        let answer = answer;
        let writer = ChunkWriter { sender, patience: SLOWEST_READER };
        let mut writer = BufWriter::with_capacity(CHUNK_BYTES, writer);
        // It fails only when the client has left or stalled. What that client got is then not valid JSON.
        let _ = serde_json::to_writer(&mut writer, &answer.value);
    });
    let chunks = stream::poll_fn(move |context| chunks.poll_recv(context));
    ([(CONTENT_TYPE, "application/json")], Body::from_stream(chunks)).into_response()
}

struct ChunkWriter {
    sender: mpsc::Sender<io::Result<Vec<u8>>>,
    /// What is left of [`SLOWEST_READER`].
    patience: Duration,
}

impl Write for ChunkWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let began = Instant::now();
        let sent =
            Handle::current().block_on(self.sender.send_timeout(Ok(bytes.into()), self.patience));
        self.patience = self.patience.saturating_sub(began.elapsed());
        sent.map(|()| bytes.len()).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
