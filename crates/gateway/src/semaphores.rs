//! A semaphore for each account, which exists only while someone holds it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

use tokio::sync::Semaphore;

pub struct Semaphores<Owner> {
    permits: usize,
    in_use: Mutex<BTreeMap<Owner, Weak<Semaphore>>>,
}

impl<Owner: Ord> Semaphores<Owner> {
    /// Each owner has this many permits.
    pub const fn new(permits: usize) -> Self {
        Self { permits, in_use: Mutex::new(BTreeMap::new()) }
    }

    pub fn of(&self, owner: Owner) -> Arc<Semaphore> {
        let mut in_use = self.in_use.lock().expect("never poisoned");
        in_use.retain(|_, semaphore| semaphore.strong_count() > 0);
        in_use.get(&owner).and_then(Weak::upgrade).unwrap_or_else(|| {
            let semaphore = Arc::new(Semaphore::new(self.permits));
            in_use.insert(owner, Arc::downgrade(&semaphore));
            semaphore
        })
    }
}
