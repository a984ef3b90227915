//! What `umavez contract` cannot test of the `mercadopago` profile, such as webhooks and the payer's pages.

mod cards;
mod keys;
mod payments;
mod sandbox;
mod support;
mod webhooks;
