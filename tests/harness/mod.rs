//! Drives the real `umavez` binary over real sockets, on real PostgreSQL.
//!
//! A test starts with [`TestApp::new`], which makes an account of its own on a pair of gateways
//! that the whole run shares. Calls alternate between the two, every response is checked against
//! the gateway's OpenAPI documents, and the ledger is audited when the app is dropped.
//!
//! Tests are plain blocking functions. Sockets live on one background runtime, so a call can also
//! be left running with [`Call::start`].
//!
//! Another test target includes this with `#[path = "../harness/mod.rs"] mod harness;`.

// Each target that includes the harness uses a different part of it.
#![allow(dead_code, unused_imports, unused_macros)]

mod app;
pub mod body;
mod call;
mod database;
mod digests;
mod fault;
mod gateway;
mod ledger;
mod openapi;
mod profile;
mod proxy;
mod purchase;
mod receiver;
mod reply;
mod route;
mod scratch;
mod stack;
mod wire;

use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub use app::{OPENING_BALANCE, TestApp};
pub use call::{Call, Pending, all_at_once};
pub use database::Database;
pub use digests::{crc16, hmac_sha256};
pub use fault::Fault;
pub use gateway::{Gateway, Refusal, Serve, binary};
pub use ledger::ledger_problems;
pub use openapi::{Document, Operation};
pub use profile::Profile;
pub use proxy::Proxy;
pub use purchase::Purchase;
pub use receiver::{Delivery, Receiver};
pub use reply::{Json, Reply};
pub use route::Route;
pub(crate) use route::each_route;
pub use rustix::process::Signal;
pub use scratch::scratch_dir;
pub use serde_json::{Value, json};
pub use stack::{Stack, Target};
pub use wire::{Received, Wire};

/// How long a test waits for anything before it fails. A passing test never waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// The default `--lease-seconds`.
pub const LEASE: u64 = 30;
pub const MINUTE: u64 = 60;
pub const HOUR: u64 = 60 * MINUTE;
pub const DAY: u64 = 24 * HOUR;
/// Of one that is issued after [`TestApp::advance_to_monday_noon`]: to the end of that Thursday.
pub const BOLETO_LIFETIME: u64 = 3 * DAY + 12 * HOUR;

pub static RUNTIME: LazyLock<tokio::runtime::Runtime> =
    LazyLock::new(|| tokio::runtime::Runtime::new().expect("a runtime"));

/// A fresh UUID, which every route accepts as a key.
pub fn new_key() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// Polls for a state that the gateway gives no signal for.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
