//! Starting a gateway and its background work.

use std::sync::Arc;

use umavez_postgres::Store;

use crate::{Config, Gateway, Processor, Profile, jobs};

impl Gateway {
    /// The background work runs until [`Gateway::stop`].
    pub fn start(
        config: Config,
        store: Store,
        processor: Box<dyn Processor>,
        profiles: Vec<&'static dyn Profile>,
    ) -> Arc<Self> {
        let gateway = Arc::new(Self::new(config, store, processor, profiles));
        let this = gateway.clone();
        gateway.detach(async move {
            let background = async {
                tokio::join!(
                    this.signals.relay(&this.store),
                    this.store.watch(),
                    jobs::work(&this),
                    jobs::sweep(&this)
                )
            };
            this.stopping.run_until_cancelled(background).await;
        });
        gateway
    }
}
