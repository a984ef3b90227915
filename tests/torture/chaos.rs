//! The blows. Each lands on whatever the clients are doing, and on one request of every keyed route
//! that is held just after its claim, so that none depends on luck to hit work in flight.

use std::os::unix::process::ExitStatusExt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use reqwest::Method;
use tokio::task::JoinHandle;

use super::client::Client;
use super::inbox::Inbox;
use super::request::{Answer, Errand, Route};
use super::world::{Account, LEASE, Role, World};
use crate::harness::{Database, Gateway, Json, PATIENCE, RUNTIME, Serve, Signal, Target, json};

const SHOPS: usize = 4;
const KILLS_PER_OTHER_BLOW: u64 = 5;

#[derive(Clone, Copy)]
pub enum Blow {
    Kill,
    Terminate,
    Pause,
    CrashDatabase,
}

pub struct Chaos {
    pub world: Arc<World>,
    witness: Client,
    serve: Serve,
    gateways: [Gateway; 2],
    database: Database,
}

/// Requests that one gateway has claimed, and cannot finish until the fault goes.
struct Held {
    fault: String,
    errands: Vec<Errand>,
    first_answers: Vec<JoinHandle<Answer>>,
    all_claimed: bool,
}

impl Chaos {
    pub fn start(mut rng: StdRng) -> Self {
        let database = Database::start();
        let lease = LEASE.as_secs().to_string();
        let serve = database.serve().args(&["--lease-seconds", &lease]).env("UMAVEZ_LOG", "error");
        let gateways = [serve.start(), serve.start()];
        let (target, inbox) = (Target::of(&gateways[0]), Inbox::start());
        let roles = [Role::Shop; SHOPS].into_iter().chain([Role::Till, Role::Witness]);
        let accounts = roles.map(|role| Account::open(role, &target, &inbox)).collect();
        let world = Arc::new(World::new(accounts, inbox));
        for (index, gateway) in gateways.iter().enumerate() {
            world.publish(index, Some(gateway.url.clone()));
        }
        Self { witness: Client::new(&world, &mut rng), world, serve, gateways, database }
    }

    pub fn schedule(&mut self, kills: u64) -> Vec<Blow> {
        let mut blows = vec![Blow::Kill; kills as usize];
        for _ in 0..kills.div_ceil(KILLS_PER_OTHER_BLOW) {
            blows.extend([Blow::Terminate, Blow::Pause, Blow::CrashDatabase]);
        }
        blows.shuffle(&mut self.witness.rng);
        blows
    }

    pub fn deal(&mut self, blow: Blow) {
        let victim = self.witness.rng.random_range(0..2);
        let extra = Duration::from_millis(self.witness.rng.random_range(0..1_000));
        let held = RUNTIME.block_on(self.hold(victim));
        let mut takeovers = Vec::new();
        let figure = match blow {
            Blow::Kill => {
                self.replace(victim, Signal::KILL);
                "gateways killed with SIGKILL"
            }
            Blow::Terminate => {
                self.replace(victim, Signal::TERM);
                "gateways stopped with SIGTERM"
            }
            Blow::Pause => {
                let until = Instant::now() + LEASE + extra;
                self.gateways[victim].signal(Signal::STOP);
                let retries =
                    held.errands.iter().map(|errand| errand.see_through(Some(1 - victim)));
                takeovers = RUNTIME.block_on(join_all(retries));
                std::thread::sleep(until.saturating_duration_since(Instant::now()));
                self.gateways[victim].signal(Signal::CONT);
                "gateways paused with SIGSTOP"
            }
            Blow::CrashDatabase => {
                self.database.crash();
                std::thread::sleep(extra);
                self.database.restart();
                "PostgreSQL crashes"
            }
        };
        self.world.add(figure, 1);
        RUNTIME.block_on(self.release(held, takeovers));
    }

    /// Replaces both gateways in good order, after which no earlier request is still running.
    pub fn drain(&mut self) {
        self.replace(0, Signal::TERM);
        self.replace(1, Signal::TERM);
    }

    fn replace(&mut self, index: usize, signal: Signal) {
        let (world, gateway) = (&self.world, &mut self.gateways[index]);
        world.publish(index, None);
        gateway.signal(signal);
        let exit = gateway.wait();
        let as_told = match signal {
            Signal::KILL => exit.signal() == Some(signal.as_raw()),
            _ => exit.success(),
        };
        world.check(as_told, "a gateway exits only as it is told to", || exit.to_string());
        let log = gateway.log();
        world.check(log.is_empty(), "no gateway logs an error or panics", || format!("{log:.600}"));
        // As a supervisor would: on a loaded machine the database can be too slow for one start.
        *gateway = self.serve.try_start().unwrap_or_else(|_| self.serve.start());
        world.publish(index, Some(gateway.url.clone()));
    }

    fn account(&self) -> Arc<Account> {
        self.world.with_role(Role::Witness).remove(0)
    }

    async fn hold(&mut self, victim: usize) -> Held {
        let (world, account) = (self.world.clone(), self.account());
        let orders = Route::ALL.into_iter().filter(|route| route.takes_key()).map(|route| {
            let (mut client, account) = (Client::new(&world, &mut self.witness.rng), &account);
            async move { client.lead_up_to(route, account).await }
        });
        let errands = Vec::from_iter(join_all(orders).await.into_iter().flatten());

        let fault = json!({"kind": "hold", "times": errands.len(), "ms": PATIENCE.as_millis()});
        let (_, fault) = world.control(&account, None, Method::POST, "/faults", Some(fault)).await;
        let fault = format!("/faults/{}", fault.string("/id"));
        let send = |errand: Errand| {
            RUNTIME.spawn(async move { errand.attempt(Some(victim), 2 * PATIENCE).await })
        };
        let first_answers = errands.iter().cloned().map(send).collect();
        let claims = world.get(&account, &format!("{fault}?wait=3&fired={}", errands.len())).await;
        Held { all_claimed: claims["fired"] == errands.len(), fault, errands, first_answers }
    }

    /// `takeovers` has what the other gateway answered while this one was paused, if it was.
    async fn release(&self, held: Held, takeovers: Vec<Answer>) {
        self.world.control(&self.account(), None, Method::DELETE, &held.fault, None).await;
        let mut takeovers = takeovers.into_iter();
        let endings = held.errands.into_iter().zip(held.first_answers).map(|(errand, first)| {
            let takeover = takeovers.next();
            async move {
                let first = first.await.unwrap();
                if let (true, Answer::Accepted(_), Some(Answer::Accepted(_))) =
                    (held.all_claimed, &first, &takeover)
                {
                    errand.world.add("stale holders woken", 1);
                }
                let last = errand.insist(None).await;
                errand.record(takeover.into_iter().chain([first, last]).collect());
            }
        });
        join_all(endings).await;
    }
}
