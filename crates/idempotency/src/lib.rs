//! Idempotency keys, payload fingerprints and the decision to run, replay or refuse.
