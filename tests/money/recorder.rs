//! A processor that remembers what it was told, behind a gateway inside the test's own process.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, watch};
use umavez_domain::brazil::DeclineReason;
use umavez_domain::{Amount, Card, PayoutSchedule, VaultedCard};
use umavez_gateway::{
    Authorization, AuthorizationRequest, Config, Gateway, Processor, ProcessorError, Recipient,
    Simulator,
};
use umavez_http::profile::Profiles;
use umavez_postgres::{DatabaseAddress, Store};
use uuid::Uuid;

use crate::harness::*;

const ADMIN_TOKEN: &str = "admin_test_recorder";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Vault,
    Authorize,
    Capture,
    Void,
    Send,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// The call never arrives.
    RequestLost,
    /// The call takes effect, and its answer never arrives.
    AnswerLost,
    /// The call takes effect, and its answer waits for [`Recorder::resume`].
    Pause,
}

/// What has become of one key, or of one payout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Declined,
    /// Money is held, or may be.
    Authorized,
    Captured,
    Voided,
    Sent,
}

#[derive(Clone)]
pub struct Recorder(Arc<State>);

struct State {
    /// Every call that had an effect, by key. A repeat has none, as the seam requires.
    effects: Mutex<BTreeMap<String, Vec<Effect>>>,
    /// How many calls of each kind the gateway saw succeed.
    answered: Mutex<HashMap<Step, usize>>,
    troubles: Mutex<Vec<(Step, Option<Trouble>)>>,
    paused: watch::Sender<bool>,
    resumed: Semaphore,
}

impl Recorder {
    /// A gateway with a new recorder, and an account on it.
    pub fn start() -> (Self, Running, TestApp) {
        let recorder = Self(Arc::new(State {
            effects: Mutex::default(),
            answered: Mutex::default(),
            troubles: Mutex::default(),
            paused: watch::Sender::new(false),
            resumed: Semaphore::new(0),
        }));
        let database = Database::start();
        let gateway = RUNTIME.block_on(serve(&database, recorder.clone()));
        let target = Target::new(vec![gateway.public_url().into()], ADMIN_TOKEN);
        (recorder, Running { gateway, _database: database }, TestApp::on(target, json!({})))
    }

    /// The next calls of this kind meet these in turn, where `None` lets one through.
    pub fn expect(&self, step: Step, troubles: &[Option<Trouble>]) {
        self.0.troubles.lock().unwrap().extend(troubles.iter().map(|trouble| (step, *trouble)));
    }

    pub fn wait_until_paused(&self) {
        let mut paused = self.0.paused.subscribe();
        let wait = async { tokio::time::timeout(PATIENCE, paused.wait_for(|is| *is)).await };
        RUNTIME.block_on(wait).expect("a call pauses").unwrap();
    }

    pub fn resume(&self) {
        self.0.resumed.add_permits(1);
    }

    /// The effects on each key, oldest key first.
    pub fn effects(&self) -> Vec<Vec<Effect>> {
        self.0.effects.lock().unwrap().values().cloned().collect()
    }

    pub fn answered(&self, step: Step) -> usize {
        self.0.answered.lock().unwrap().get(&step).copied().unwrap_or(0)
    }

    async fn call<T>(&self, step: Step, act: impl FnOnce() -> T) -> Result<T, ProcessorError> {
        let trouble = {
            let mut troubles = self.0.troubles.lock().unwrap();
            let next = troubles.iter().position(|(each, _)| *each == step);
            next.and_then(|index| troubles.remove(index).1)
        };
        let lost = || Err(ProcessorError(format!("{step:?} was lost")));
        if trouble == Some(Trouble::RequestLost) {
            return lost();
        }
        let answer = act();
        if trouble == Some(Trouble::AnswerLost) {
            return lost();
        }
        if trouble == Some(Trouble::Pause) {
            self.0.paused.send_replace(true);
            self.0.resumed.acquire().await.unwrap().forget();
        }
        *self.0.answered.lock().unwrap().entry(step).or_default() += 1;
        Ok(answer)
    }

    fn record(&self, key: &str, effect: Effect) {
        let mut effects = self.0.effects.lock().unwrap();
        let effects = effects.entry(key.into()).or_default();
        if !effects.contains(&effect) {
            effects.push(effect);
        }
    }

    fn has(&self, key: &str, wanted: impl Fn(&Effect) -> bool) -> bool {
        self.0.effects.lock().unwrap().get(key).is_some_and(|effects| effects.iter().any(wanted))
    }

    fn take(&self, request: &AuthorizationRequest<'_>, answer: Authorization) -> Authorization {
        if self.has(request.key, |effect| *effect == Effect::Voided) {
            return Authorization::Declined(DeclineReason::Generic);
        }
        let declined = matches!(answer, Authorization::Declined(_));
        self.record(request.key, if declined { Effect::Declined } else { Effect::Authorized });
        if answer == Authorization::Approved && request.capture {
            self.record(request.key, Effect::Captured);
        }
        answer
    }
}

/// Stops the gateway, and then its database, when it is dropped.
pub struct Running {
    gateway: Arc<Gateway>,
    _database: Database,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.gateway.stop();
    }
}

async fn serve(database: &Database, recorder: Recorder) -> Arc<Gateway> {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let config = Config {
        public_url: format!("http://{}", listener.local_addr().unwrap()),
        admin_token: ADMIN_TOKEN.into(),
        refused_credentials: Vec::new(),
        lease: Duration::from_secs(LEASE),
    };
    let address = DatabaseAddress::of_users_server(&database.url()).unwrap();
    let store = Store::open(address, config.lease).await.unwrap();
    let profiles = Profiles::new(umavez_profiles::ALL);
    let gateway = Gateway::start(config, store, Box::new(recorder), profiles.for_gateway());
    let hosts = umavez_http::Hosts::new(profiles);
    let router = umavez_http::router(gateway.clone(), &hosts, umavez_console::router(&gateway));
    gateway.detach(umavez_http::serve(
        vec![listener.into()],
        usize::MAX,
        gateway.clone(),
        hosts,
        router,
    ));
    gateway
}

#[async_trait]
impl Processor for Recorder {
    async fn vault(&self, card: &Card) -> Result<VaultedCard, ProcessorError> {
        self.call(Step::Vault, || ()).await?;
        Simulator.vault(card).await
    }

    async fn verify(&self, card: &VaultedCard) -> Result<Option<DeclineReason>, ProcessorError> {
        Simulator.verify(card).await
    }

    async fn authorize(
        &self,
        request: &AuthorizationRequest<'_>,
    ) -> Result<Authorization, ProcessorError> {
        let answer = Simulator.authorize(request).await?;
        self.call(Step::Authorize, || self.take(request, answer)).await
    }

    async fn inquire(
        &self,
        request: &AuthorizationRequest<'_>,
        now: DateTime<Utc>,
    ) -> Result<Option<Authorization>, ProcessorError> {
        let answer = Simulator.inquire(request, now).await?;
        Ok(answer.filter(|_| self.has(request.key, |_| true)).map(|each| self.take(request, each)))
    }

    async fn capture(&self, key: &str, _: Option<Amount>) -> Result<(), ProcessorError> {
        self.call(Step::Capture, || self.record(key, Effect::Captured)).await
    }

    async fn void(&self, key: &str) -> Result<(), ProcessorError> {
        self.call(Step::Void, || self.record(key, Effect::Voided)).await
    }

    async fn schedule_payout(
        &self,
        recipient: Recipient<'_>,
        now: DateTime<Utc>,
    ) -> Result<PayoutSchedule, ProcessorError> {
        Simulator.schedule_payout(recipient, now).await
    }

    async fn send(&self, id: Uuid, _: Amount, _: Recipient<'_>) -> Result<bool, ProcessorError> {
        self.call(Step::Send, || self.record(&id.to_string(), Effect::Sent)).await.map(|()| true)
    }
}
