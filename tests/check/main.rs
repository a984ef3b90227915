//! `umavez check` against real clients, correct and broken.
//!
//! The clients are this same program, run again with `as-shop` or `as-example` as its first argument, so
//! they are never stale and need nothing but Rust. That takes a `main` of our own.

#[path = "../../examples/charges/buy.rs"]
mod example;
#[path = "../harness/mod.rs"]
mod harness;
#[macro_use]
mod run;

mod application;
mod broken;
mod command_line;
mod containment;
mod correct;
mod field_bugs;
mod money;
mod providers;
mod reports;
mod search;
mod shop;

use clap::Parser;

fn main() -> anyhow::Result<()> {
    match std::env::args().nth(1).as_deref() {
        Some("as-shop") => shop::Shop::parse_from(std::env::args().skip(1)).buy(),
        Some("as-example") => example::main(),
        _ => {
            let tests = [
                application::tests(),
                field_bugs::tests(),
                money::tests(),
                providers::tests(),
                reports::tests(),
                search::tests(),
                broken::tests(),
                correct::tests(),
                containment::tests(),
                command_line::tests(),
            ]
            .into_iter()
            .flatten()
            .collect();
            libtest_mimic::run(&libtest_mimic::Arguments::from_args(), tests).exit()
        }
    }
}
