//! Each operation's whole life, as its profile shows it.

mod cards;
mod charges;
mod intents;
mod payer_links;
mod pix;
mod shops;
mod wire_formats;
