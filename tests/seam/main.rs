//! Proves that a profile is one folder and one line in a list.
//!
//! `acme/` is a provider that exists only here, and that differs from the real ones in every way
//! that the seam allows. This program is also the `umavez` binary with that profile added, and the
//! provider's client: the tests run it again with other arguments. That takes a `main` of our own.

mod acme;
mod client;
#[path = "../harness/mod.rs"]
mod harness;
#[allow(dead_code)]
#[macro_use]
#[path = "../check/run.rs"]
mod run;

mod judged;
mod served;

use std::process::ExitCode;

use libtest_mimic::Arguments;

fn main() -> ExitCode {
    match std::env::args().nth(1).as_deref() {
        Some("serve" | "check" | umavez_supervisor::ARGUMENT) => {
            umavez::main(&[umavez_profiles::ALL, &[&acme::PROFILE]].concat())
        }
        Some("as-client") => client::main(),
        _ => {
            let trials = served::tests().into_iter().chain(judged::tests()).collect();
            let this_program = std::env::current_exe().unwrap().into_os_string();
            let variables = [("UMAVEZ_TEST_BINARY", Some(this_program))];
            temp_env::with_vars(variables, || libtest_mimic::run(&Arguments::from_args(), trials))
                .exit_code()
        }
    }
}
