//! Black-box tests: the real binary, real sockets and real PostgreSQL.

mod harness;

mod contract;
mod documented_rules;
mod documents;
mod faults;
mod field_bugs;
mod hosts;
mod mercadopago;
mod model;
mod money;
mod neighbours;
mod pages;
mod process;
mod profiles;
mod races;
mod rules;
mod sandbox;
mod stored;
mod strangers;
mod stripe;
mod torture;
mod verdict;
mod webhooks;
