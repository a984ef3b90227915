//! Killing the client. An application is started again at once, as its supervisor would do.
//!
//! The run goes on with nobody placing the order again, so it shows what the application recovers
//! by itself.
//!
//! A kill reaches only what descends from the user's commands. A client in a container, on another
//! machine or in an application that was already running lives on, and the step has then tested no crash.

use std::time::Duration;

use tokio::time::sleep;
use uuid::Uuid;

use super::ScenarioRunner;
use crate::ControlError;

/// The waits below are counted in these pauses between looks, so a busy gateway makes them longer.
const PAUSE: Duration = Duration::from_millis(20);
/// The system closes a killed client's connections at once.
const PAUSES_TO_CLOSE: usize = 10;
/// A client that lives on, and has given up on its request, gets this long to send another.
const PAUSES_TO_RETRY: usize = 75;

impl ScenarioRunner<'_> {
    /// Returns once every command and the application have gone.
    pub(super) async fn kill_client(&mut self) {
        self.client.crash().await;
        while let Some(Ok(exit)) = self.commands.join_next().await {
            self.note_exit(exit);
        }
        if self.client.application_listens().await {
            self.note_survivor();
        }
    }

    /// Kills the client while the gateway holds one of its requests, and sees whether it died.
    pub(super) async fn kill_client_at(&mut self, request: Uuid) -> Result<(), ControlError> {
        let has_target = !self.commands.is_empty() || self.plan.start.is_some();
        let was_connected = self.is_held(request);
        self.kill_client().await;
        if !self.record.outlived_a_kill
            && (!has_target || self.lives_on(request, was_connected).await?)
        {
            self.note_survivor();
        }
        Ok(())
    }

    /// The gateway lets go of a held request when its connection closes. A client that keeps the
    /// connection open is alive, and so is one that sends more while nothing of ours is running.
    async fn lives_on(&mut self, request: Uuid, was_connected: bool) -> Result<bool, ControlError> {
        for _ in 0..PAUSES_TO_CLOSE {
            self.look_again().await?;
            if was_connected && !self.is_held(request) {
                return Ok(false);
            }
        }
        let requests = self.watch.evidence.requests.len();
        let mut pauses_left = PAUSES_TO_RETRY;
        while pauses_left > 0 && self.watch.evidence.requests.len() == requests {
            let was_held = self.is_held(request);
            self.look_again().await?;
            let has_just_given_up = was_held && !self.is_held(request);
            pauses_left = if has_just_given_up { PAUSES_TO_RETRY } else { pauses_left - 1 };
        }
        Ok(self.is_held(request) || self.watch.evidence.requests.len() > requests)
    }

    async fn look_again(&mut self) -> Result<(), ControlError> {
        sleep(PAUSE).await;
        self.look().await
    }

    fn is_held(&self, request: Uuid) -> bool {
        self.watch
            .evidence
            .requests
            .iter()
            .any(|each| each.id == request && (each.answered_at.is_none() || each.stalled))
    }

    fn note_survivor(&mut self) {
        self.record.outlived_a_kill = true;
        self.note("the kill did not reach the client".to_owned());
    }

    pub(super) async fn restart_application(&mut self) {
        if self.plan.start.is_some() {
            self.note("the application was killed, and starts again".to_owned());
            if let Err(problem) = self.client.start_application().await {
                self.record.problem = Some(problem);
            }
        }
        self.watch.restart();
    }
}
