//! The `mercadopago` profile. A test named `mp_NN_...` holds rule MP-NN of docs/mercadopago.md.

mod cards;
mod keys;
mod orders;
mod payments;
mod refusals;
mod sandbox;
mod search;
mod support;
mod webhooks;
