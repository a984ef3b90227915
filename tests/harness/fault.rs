//! A fault that a test has armed.

use super::{Json, TestApp};

const WAIT_SECONDS: u32 = 60;

pub struct Fault<'a> {
    app: &'a TestApp,
    pub id: String,
    pub path: String,
}

impl<'a> Fault<'a> {
    pub(super) fn new(app: &'a TestApp, id: String) -> Self {
        Self { app, path: format!("/sandbox/v1/faults/{id}"), id }
    }

    #[track_caller]
    pub fn fired(&self) -> i64 {
        self.app.get(&self.path).expect(200).int("/fired")
    }

    /// Returns once the fault has hit this many times.
    #[track_caller]
    pub fn wait(&self, hits: i64) {
        let fault = self.app.get(&format!("{}?wait={WAIT_SECONDS}&fired={hits}", self.path));
        assert!(fault.expect(200).int("/fired") >= hits, "expected {hits} hits: {fault:?}");
    }

    #[track_caller]
    pub fn release(&self) {
        self.app.call("POST", &format!("{}/release", self.path)).send().expect(200);
    }

    #[track_caller]
    pub fn delete(&self) {
        self.app.call("DELETE", &self.path).send().expect(204);
    }
}
