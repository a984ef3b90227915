//! The crate's rules, through its public interface.

mod decisions;
mod keys;
mod payloads;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
