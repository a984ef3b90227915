//! The providers' APIs. A profile is one folder, with its wire types, its errors and a key policy
//! for each route. No business rule lives here.

mod charges;
mod intents;
mod mercadopago;
mod pix;
mod stripe;

use umavez_http::profile::HttpProfile;

/// The one list of profiles. Everything else reads it, or asks a running gateway.
pub static ALL: &[&HttpProfile] =
    &[&charges::PROFILE, &intents::PROFILE, &pix::PROFILE, &stripe::PROFILE, &mercadopago::PROFILE];
