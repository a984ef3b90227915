//! A client that keeps to each profile's rules for retries, and has every bad habit that they allow.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::faults;
use super::request::{Answer, Errand, Route, Shown};
use super::world::{LEASE, Role, World};
use crate::harness::Json;

const RIVAL_PAYOUTS: [Route; 4] =
    [Route::Withdrawal, Route::Transfer, Route::Withdrawal, Route::Transfer];

pub struct Client {
    pub world: Arc<World>,
    pub rng: StdRng,
}

impl Client {
    pub fn new(world: &Arc<World>, rng: &mut StdRng) -> Self {
        Self { world: world.clone(), rng: StdRng::from_rng(rng) }
    }

    pub async fn shop(mut self) {
        let shops = self.world.with_role(Role::Shop);
        while self.world.shops_are_open() {
            if self.rng.random_ratio(1, 25) {
                self.empty_the_till().await;
            }
            let shop = shops.choose(&mut self.rng).unwrap();
            if self.rng.random_ratio(1, 6) {
                faults::arm_next(&self.world, shop, &mut self.rng).await;
            }
            let route = *Route::ALL.choose(&mut self.rng).unwrap();
            if let Some(errand) = self.lead_up_to(route, shop).await {
                self.run(errand).await;
            }
        }
    }

    pub async fn run(&mut self, errand: Errand) -> Option<Shown> {
        let answers = match self.rng.random_range(0..100) {
            // With no key, sending it again could move the money again.
            _ if !errand.request.route.takes_key() => vec![errand.attempt(None, 2 * LEASE).await],
            0..8 => {
                self.world.add("double sends", 1);
                join_all([errand.insist(Some(0)), errand.insist(Some(1))]).await
            }
            8..20 => vec![self.disconnect(&errand).await],
            _ => vec![errand.insist(None).await],
        };
        errand.record(answers)
    }

    async fn disconnect(&mut self, errand: &Errand) -> Answer {
        let patience = Duration::from_micros(self.rng.random_range(0..20_000));
        let (abandons, attempt) = (self.rng.random_ratio(1, 4), errand.attempt(None, 2 * LEASE));
        if let Ok(answer) = tokio::time::timeout(patience, attempt).await {
            let Some(wait) = answer.retry_after() else { return answer };
            tokio::time::sleep(wait).await;
        } else {
            self.world.add("client disconnects", 1);
            if abandons {
                self.world.add("requests abandoned", 1);
                return Answer::Unknown(Duration::ZERO);
            }
        }
        errand.insist(None).await
    }

    /// Takes a payment, then races payouts of which the balance can cover only one.
    async fn empty_the_till(&mut self) {
        let till = self.world.with_role(Role::Till).remove(0);
        let sale = self.lead_up_to(Route::Intent, &till).await.unwrap();
        self.run(sale).await;
        for _ in 0..2 {
            let balance = self.world.get(&till, "/account").await.int("/balanceCents");
            self.world.check(balance >= 0, "the balance is never negative", || balance.to_string());
            let rivals =
                RIVAL_PAYOUTS.map(|route| self.payout(route, &till, (balance * 3 / 5).max(100)));
            join_all(rivals.map(async |errand| {
                let answer = errand.insist(None).await;
                errand.record(vec![answer]);
            }))
            .await;
        }
    }
}
