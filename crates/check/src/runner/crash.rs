//! Killing the client. An application is started again at once, as its supervisor would do.
//!
//! The run goes on with nobody placing the order again, so it shows what the application recovers
//! by itself.

use super::ScenarioRunner;

impl ScenarioRunner<'_> {
    /// Returns once every command and the application have gone.
    pub(super) async fn kill_client(&mut self) {
        self.client.crash().await;
        while let Some(Ok(exit)) = self.commands.join_next().await {
            self.note_exit(exit);
        }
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
