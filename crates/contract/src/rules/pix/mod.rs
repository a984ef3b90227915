//! The key in `pix`: required, and the transaction's own `externalId` for as long as it exists.

mod comparison;
pub mod input;
mod keys;
mod lifetime;
pub mod routes;

use routes::{CHARGE, TRANSFER, TRANSFERS};

use super::prelude::*;
use super::shared;

pub static PROFILE: Profile = Profile {
    name: "pix",
    our_prefix: "/pix/v1",
    provider_prefix: "/v1",
    credential: ("Authorization", "Bearer "),
    key_header: "Idempotency-Key",
    has_our_bodies: true,
    replays_first_answer: false,
    amount: reais,
    error_code: &["/error/code"],
    error_message: &["/error/message"],
    error_type: "application/json",
    error_envelope: |_| json!({"success": false}),
    payouts: &[TRANSFERS],
    routes: &[&CHARGE, &TRANSFER],
    own_rules: rules,
};

#[rustfmt::skip]
fn rules() -> Vec<Rule> {
    vec![
        Rule::new("PX-1", &[Documented], "A key is required, in the header or in externalId", [
            check!(Replays, keys::a_key_is_required_in_the_header_or_the_body).on_every_route(),
            shared::takes_a_key().on_every_route(),
        ]),
        Rule::new("PX-2", &[Documented, Assumed], "A key has up to 100 plain characters", [
            check!(Runs, keys::the_key_has_at_most_100_plain_characters).on_every_route(),
        ]),
        Rule::new("PX-3", &[Documented], "A header and an externalId that differ are 409", [
            check!(Runs, keys::header_and_field_must_agree).on_every_route(),
        ]),
        Rule::new("PX-4", &[Documented, Assumed], "The key is the externalId, and finds the transaction", [
            check!(Runs, keys::the_key_is_the_external_id_and_finds_the_transaction).on_every_route(),
            check!(Runs, keys::a_key_with_a_slash_is_found_raw_or_encoded).on_every_route(),
            check!(Runs, keys::an_id_wins_over_a_key),
        ]),
        Rule::new("PX-5", &[Documented], "A new key is 201, and a replay is 200", [
            check!(Replays, keys::a_replay_says_that_it_is_one).on_every_route(),
            shared::replays().on_every_route(),
        ]),
        Rule::new("PX-6", &[Documented, Assumed], "A charge's listed fields are compared", [
            shared::compares(),
            check!(Compares, comparison::a_charge_compares_amount_payer_description_and_fee),
            check!(Compares, comparison::a_charge_compares_its_split),
            check!(Compares, comparison::the_comparison_comes_after_normalising_and_defaults),
        ]),
        Rule::new("PX-7", &[Documented, Assumed], "A transfer's listed fields are compared", [
            shared::compares().on(&[&TRANSFER]),
            check!(Compares, comparison::a_transfer_compares_amount_destination_description_and_fee).on(&[&TRANSFER]),
            check!(Compares, comparison::the_key_type_is_compared_with_a_br_code_too).on(&[&TRANSFER]).admin(),
        ]),
        Rule::new("PX-8", &[Documented, Assumed], "webhookUrl is not compared", [
            check!(Compares, comparison::the_webhook_url_is_not_compared_and_the_first_stays).on_every_route(),
            check!(Compares, comparison::the_expiry_is_not_compared_either),
        ]),
        Rule::new("PX-9", &[Documented, Assumed], "What is undecided or in flight is 202", [
            check!(Replays, lifetime::a_key_in_flight_is_202_with_the_id_to_come).on_every_route(),
            check!(Replays, lifetime::a_lookup_finds_a_key_in_flight).on_every_route().admin(),
            check!(Replays, lifetime::a_client_that_only_polls_gets_its_answer).on_every_route().admin(),
            check!(Replays, lifetime::a_202_is_no_confirmation).on(&[&TRANSFER]).admin(),
        ]),
        Rule::new("PX-10", &[Documented], "The key of an ended operation returns it", [
            check!(Replays, lifetime::the_key_of_an_ended_operation_returns_it).on_every_route().admin(),
        ]),
        Rule::new("PX-11", &[Documented, Assumed], "A key never expires", [
            check!(Replays, shared::the_key_outlives_twenty_years).on_every_route().admin(),
            check!(Compares, lifetime::charges_and_transfers_share_their_keys).on(&[&TRANSFER]),
        ]),
        Rule::new("PX-12", &[Assumed], "A refusal that recorded nothing leaves the key free", [
            check!(Replays, shared::a_validation_error_leaves_the_key_free),
            check!(Replays, lifetime::no_refusal_leaves_anything_to_look_up).on(&[&TRANSFER]).admin(),
        ]),
    ]
}
