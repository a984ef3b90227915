//! What a test talks to: gateways of the run, or gateways of its own.

use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use super::{Call, Database, Document, Gateway, PATIENCE, Serve};

const DEMO_ADMIN_TOKEN: &str = "admin_test_demo";

/// One PostgreSQL server and the gateways on it.
pub struct Stack {
    pub gateways: Vec<Gateway>,
    pub database: Database,
}

impl Stack {
    /// For a test that kills, pauses or restarts something.
    pub fn dedicated(gateways: usize) -> Self {
        let database = Database::start();
        let gateways = (0..gateways).map(|_| database.serve().start()).collect();
        Self { gateways, database }
    }

    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Stack> = LazyLock::new(|| Stack::dedicated(2));
        &SHARED
    }

    pub fn target(&self) -> Target {
        Target::new(self.gateways.iter().map(|g| g.url.clone()).collect(), DEMO_ADMIN_TOKEN)
    }

    /// Starts a gateway on the address of one that has exited.
    pub fn revive(&mut self, index: usize) {
        let serve = self.database.serve().listen(self.gateways[index].address());
        self.gateways[index] = serve.start();
    }
}

/// The addresses of gateways that share a database, and their admin token.
#[derive(Clone)]
pub struct Target {
    pub urls: Vec<String>,
    pub admin_token: String,
    pub(super) client: reqwest::Client,
}

impl Target {
    pub fn new(urls: Vec<String>, admin_token: &str) -> Self {
        let client = reqwest::Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .timeout(2 * PATIENCE)
            // Well inside the gateway's own idle timeout, or a call could race its close.
            .pool_idle_timeout(Duration::from_secs(2))
            .build()
            .unwrap();
        Self { urls, admin_token: admin_token.into(), client }
    }

    pub fn of(gateway: &Gateway) -> Self {
        Self::new(vec![gateway.url.clone()], DEMO_ADMIN_TOKEN)
    }

    /// The pair of gateways that the run shares.
    pub fn shared() -> Self {
        static SHARED: LazyLock<Target> = LazyLock::new(|| Stack::shared().target());
        SHARED.clone()
    }

    /// A call with no credentials.
    pub fn call(&self, method: &str, path: &str) -> Call {
        Call::new(self.clone(), method, path)
    }

    pub fn admin(&self, method: &str, path: &str) -> Call {
        self.call(method, path).api_key(&self.admin_token)
    }

    /// Every gateway of a run is the same build, so the first one asked speaks for all.
    pub fn documents(&self) -> &'static [Document] {
        static DOCUMENTS: OnceLock<Vec<Document>> = OnceLock::new();
        DOCUMENTS.get_or_init(|| {
            let fetch = |path: &str| self.call("GET", path).unchecked().send().expect(200);
            let profiles = fetch("/profiles.json");
            let names = profiles.as_array().unwrap().iter();
            let names = names.map(|profile| profile["name"].as_str().unwrap());
            let names = names.chain(["sandbox"]);
            names.map(|name| Document::new(fetch(&format!("/openapi/{name}.json")))).collect()
        })
    }
}
