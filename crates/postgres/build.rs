//! The query macros check against the data in `.sqlx`, never against a `DATABASE_URL` that happens
//! to be in the builder's shell. `make sqlx` sets `UMAVEZ_PREPARE_URL` to write that data again.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=../../migrations");
    println!("cargo::rerun-if-env-changed=UMAVEZ_PREPARE_URL");
    let url = env::var("UMAVEZ_PREPARE_URL");
    println!("cargo::rustc-env=SQLX_OFFLINE={}", url.is_err());
    println!(
        "cargo::rustc-env=SQLX_OFFLINE_DIR={}/.sqlx",
        env::var("CARGO_MANIFEST_DIR").expect("set by Cargo")
    );
    if let Ok(url) = url {
        println!("cargo::rustc-env=DATABASE_URL={url}");
    }
}
