//! Clients that retry correctly, against gateways that are killed, paused and cut off from their
//! database. An auditor then holds what the clients saw against the public API.
//!
//! docs/torture.md describes the run and the variables that size it.

mod audit;
mod chaos;
mod client;
mod faults;
mod inbox;
mod orders;
mod request;
mod world;

use std::sync::Arc;
use std::time::Instant;

use rand::SeedableRng;
use rand::rngs::StdRng;
use tokio::task::JoinSet;

use crate::harness::RUNTIME;
use chaos::{Blow, Chaos};
use client::Client;
use request::Route;

/// What the clients must have met or done, or the run has proved less than it claims.
const MUST_HAPPEN: [&str; 6] = [
    "client disconnects",
    "double sends",
    "requests abandoned",
    "retries",
    "stale holders woken",
    "payouts refused for balance",
];

fn setting(name: &str, default: u64) -> u64 {
    let name = format!("UMAVEZ_TORTURE_{name}");
    std::env::var(&name).map_or(default, |text| {
        text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number, such as {default}"))
    })
}

#[test]
fn no_payment_is_doubled_or_lost_while_everything_crashes() {
    let (seed, clients) = (setting("SEED", 1), setting("CLIENTS", 12));
    let (operations, kills) = (setting("OPERATIONS", 400), setting("KILLS", 2));
    assert!(clients > 0 && kills > 0, "a run needs a client and a kill");
    let (mut rng, started) = (StdRng::seed_from_u64(seed), Instant::now());

    let mut chaos = Chaos::start(StdRng::from_rng(&mut rng));
    let world = Arc::clone(&chaos.world);
    let mut shopping = JoinSet::new();
    for _ in 0..clients {
        let client = Client::new(&world, &mut rng);
        shopping.spawn_on(client.shop(), RUNTIME.handle());
    }

    let blows = chaos.schedule(kills);
    for (dealt, blow) in (0..).zip(&blows) {
        world.wait_for_operations(operations * dealt / blows.len() as u64);
        chaos.deal(*blow);
        if dealt % 10 == 9 {
            let made = world.count(world::OPERATIONS);
            eprintln!("{} of {} blows, {made} operations", dealt + 1, blows.len());
        }
    }
    world.wait_for_operations(operations);

    // What happens depends on the machine's timing too, so the run goes on until all of it has.
    let missing = || {
        let routes = Route::ALL.map(Route::figure);
        let expected = MUST_HAPPEN.into_iter().chain(routes.iter().map(String::as_str));
        let unseen = expected.filter(|what| world.count(what) == 0).map(String::from);
        Vec::from_iter(unseen.chain(RUNTIME.block_on(faults::never_fired(&world))))
    };
    for _ in 0..10 {
        if missing().is_empty() || world.has_findings() {
            break;
        }
        chaos.deal(Blow::Pause);
        world.wait_for_operations(world.count(world::OPERATIONS) + 100);
    }
    let missing = missing();

    world.close_shops();
    RUNTIME.block_on(shopping.join_all());
    RUNTIME.block_on(faults::disarm(&world));
    chaos.drain();
    let traffic = started.elapsed();
    RUNTIME.block_on(audit::audit(&world));
    chaos.drain();

    let (traffic, audit) = (traffic.as_secs(), (started.elapsed() - traffic).as_secs());
    println!("seed {seed}, {clients} clients, {traffic} s of traffic, {audit} s of audit");
    world.report();
    assert!(missing.is_empty(), "these never happened: {missing:?}");
}
