//! The use cases of Umavez: the idempotent runner, jobs, webhooks and faults.
