//! The rules for all profiles. A check that needs a profile's own fields is in its `input.rs`.

mod keys;
mod leases;
pub mod limits;
pub mod mistakes;
pub mod order;

use super::charges::routes::{CHARGE, PAY_CHARGE};
use super::intents::routes::{INTENT, REFUND, WITHDRAWAL};
use super::mercadopago::routes::PAYMENT as MP_PAYMENT;
use super::pix::routes::{CHARGE as PIX_CHARGE, TRANSFER};
use super::prelude::*;
use super::stripe::routes::PAYMENT as STRIPE_PAYMENT;
use super::{charges, intents, pix, shared};
use crate::rule::Mark;

fn with_a_body(_: &Profile, route: &Route) -> bool {
    route.id_at.is_some()
}

fn with_our_body(profile: &Profile, route: &Route) -> bool {
    profile.has_our_bodies && with_a_body(profile, route)
}

fn with_a_json_object(_: &Profile, route: &Route) -> bool {
    route.amount_at.is_some() && route != &PAY_CHARGE
}

fn with_a_text_key(profile: &Profile, _: &Route) -> bool {
    profile.name != charges::PROFILE.name
}

#[rustfmt::skip]
pub fn rules(profile: &Profile) -> Vec<Rule> {
    let mark_in = |one: &Profile, marks: &'static [Mark]| if profile.name == one.name { marks } else { &[Assumed] };
    let our_main = [&CHARGE, &INTENT, &PIX_CHARGE];
    vec![
        Rule::new("ALL-1", &[Assumed], "The API key, key, body and target are checked in turn", [
            check!(Replays, charges::input::authentication_then_key_then_body_then_target).on(&[&CHARGE]),
            check!(Replays, order::authentication_then_key_then_body).on(&[&INTENT, &WITHDRAWAL, &PIX_CHARGE, &TRANSFER]),
            check!(Replays, intents::input::a_card_tokens_key_is_checked_before_its_body).on(&[&INTENT]),
            check!(Runs, order::a_401_comes_first_and_says_which_credential_to_send),
            check!(Replays, charges::input::a_missing_transaction_claims_no_key).on(&[&CHARGE]),
            check!(Replays, intents::input::a_missing_intent_claims_no_key).on(&[&REFUND]),
            check!(Replays, order::a_replay_works_after_the_balance_is_spent).on(&[&REFUND, &WITHDRAWAL, &TRANSFER]).admin(),
            check!(Replays, charges::input::a_replay_works_after_the_card_expires).on(&[&CHARGE]).admin(),
        ]),
        Rule::new("ALL-2", mark_in(&charges::PROFILE, &[Documented]), "A mismatch comes before in flight or spent", [
            check!(Compares, charges::input::a_mismatch_is_reported_before_a_spent_key).on(&[&PAY_CHARGE]),
            check!(Compares, order::a_mismatch_is_reported_before_a_key_in_flight).on_each(with_a_body).admin(),
        ]),
        Rule::new("ALL-3", mark_in(&intents::PROFILE, &[Documented, Assumed]), "Payloads are equal when their JSON values are", [
            check!(Compares, shared::another_layout_of_the_body_is_a_replay).on_each(with_a_json_object),
            check!(Compares, keys::another_spelling_of_the_same_json_is_a_replay).on(&our_main),
            check!(Compares, charges::input::the_order_of_an_array_counts).on(&[&PAY_CHARGE]),
        ]),
        Rule::new("ALL-4", &[Assumed], "A key belongs to one account, and its case counts", [
            check!(Replays, keys::a_keys_case_counts).on_each(|profile, route| with_a_text_key(profile, route) && route != &MP_PAYMENT),
            check!(Replays, keys::accounts_do_not_share_keys).on_every_route().admin(),
            check!(Replays, keys::a_keys_length_counts_characters).on(&[&INTENT, &REFUND, &WITHDRAWAL]),
        ]),
        Rule::new("ALL-5", &[Assumed], "An abandoned key runs once when its lease ends", [
            check!(Replays, leases::an_abandoned_key_runs_once_when_its_lease_ends).on_every_route().admin(),
            check!(Replays, leases::only_one_of_many_retries_takes_over).on(&[&CHARGE, &INTENT, &WITHDRAWAL, &STRIPE_PAYMENT, &MP_PAYMENT]).admin(),
            check!(Replays, leases::a_former_holder_commits_nothing_and_answers_with_the_result).on_every_route().admin(),
            check!(Replays, leases::a_former_holder_finds_its_successor_in_flight).on(&[&CHARGE, &INTENT]).admin(),
            check!(Replays, leases::a_former_holder_never_claims_again).on(&[&CHARGE, &INTENT]).admin(),
        ]),
        Rule::new("ALL-6", &[Assumed], "An operation goes on when its client disconnects", [
            check!(Replays, leases::a_disconnect_does_not_cancel_the_operation).on_every_route().admin(),
        ]),
        Rule::new("ALL-7", &[Assumed], "Unknown fields are accepted, and misspelt ones refused", [
            check!(Compares, keys::unknown_fields_are_accepted_and_compared).on(&[&CHARGE, &INTENT, &REFUND, &WITHDRAWAL]),
            check!(Compares, pix::input::unknown_fields_are_accepted_and_not_compared).on(&[&PIX_CHARGE, &TRANSFER]),
            check!(Runs, charges::input::a_misspelt_field_that_decides_money_is_refused).on(&[&CHARGE]),
            check!(Runs, intents::input::a_misspelt_field_that_decides_money_or_the_key_is_refused).on(&[&REFUND]),
            check!(Runs, intents::input::a_misspelt_field_of_a_withdrawal_is_refused).on(&[&WITHDRAWAL]),
            check!(Runs, pix::input::a_misspelt_field_that_decides_money_is_refused).on(&[&PIX_CHARGE]),
            check!(Runs, pix::input::a_misspelt_key_field_is_refused).on(&[&TRANSFER]),
        ]),
        Rule::new("ALL-8", &[Assumed], "What buyers type is cleaned up", [
            check!(Runs, mistakes::a_document_is_accepted_as_people_type_it).on(&our_main),
            check!(Replays, charges::input::a_card_number_may_have_spaces_or_hyphens).on(&[&CHARGE]),
            check!(Replays, intents::input::a_card_number_may_have_spaces_or_hyphens).on(&[&INTENT]),
            check!(Runs, intents::input::a_pix_key_may_have_capitals_or_outer_spaces).on(&[&WITHDRAWAL]).admin(),
            check!(Compares, pix::input::a_pix_key_may_have_punctuation_capitals_or_outer_spaces).on(&[&TRANSFER]),
            check!(Replays, mistakes::a_byte_order_mark_and_crlf_read_the_same).on_each(with_our_body),
        ]),
        Rule::new("ALL-9", &[Assumed], "A programming mistake gets an error that names it", [
            check!(Runs, mistakes::a_malformed_amount_is_refused_and_never_rounded).on_each(with_our_body),
            check!(Runs, mistakes::a_bad_buyer_is_refused_by_field).on(&our_main),
            check!(Runs, mistakes::a_body_that_is_not_one_json_value_is_refused).on_each(with_our_body),
            check!(Runs, mistakes::a_nul_is_refused_even_in_an_unknown_field).on(&our_main),
            check!(Replays, mistakes::two_different_key_headers_are_refused).on(&our_main),
            check!(Runs, mistakes::a_wrong_content_type_or_encoding_is_415).on_each(with_our_body),
            check!(Runs, mistakes::a_wrong_method_or_path_gets_the_profiles_error).on(&our_main),
            check!(Runs, charges::input::a_bad_payment_is_refused_by_its_path).on(&[&CHARGE]),
            check!(Replays, intents::input::a_bad_intent_or_token_is_refused_by_field).on(&[&INTENT]),
            check!(Runs, intents::input::a_bad_withdrawal_is_refused_by_field).on(&[&WITHDRAWAL]),
            check!(Runs, pix::input::a_bad_charge_is_refused_by_field).on(&[&PIX_CHARGE]),
            check!(Runs, pix::input::a_bad_transfer_is_refused_by_field).on(&[&TRANSFER]),
            check!(Runs, pix::input::a_refusal_names_its_real_cause).on(&[&PIX_CHARGE]),
        ]),
        Rule::new("ALL-10", &[Assumed], "Bodies, amounts and lists have limits", [
            check!(Runs, limits::json_may_nest_32_deep).on(&our_main),
            check!(Runs, charges::input::a_body_may_have_10_000_values).on(&[&CHARGE]),
            check!(Runs, charges::input::a_charge_may_have_100_payments).on(&[&CHARGE]),
            check!(Runs, pix::input::a_split_may_have_100_entries).on(&[&PIX_CHARGE]),
            check!(Runs, charges::input::amounts_run_from_a_centavo_to_a_hundred_million_reais).on(&[&CHARGE]),
            check!(Runs, intents::input::amounts_run_from_a_centavo_to_a_hundred_million_reais).on(&[&INTENT]),
            check!(Runs, pix::input::amounts_run_from_a_centavo_to_a_hundred_million_reais).on(&[&PIX_CHARGE]),
            check!(Runs, limits::a_list_comes_newest_first_in_pages).on(&[&CHARGE, &INTENT, &WITHDRAWAL, &PIX_CHARGE]).admin(),
            check!(Runs, charges::input::a_list_filters_by_status_and_reference).on(&[&CHARGE]).admin(),
            check!(Runs, intents::input::a_list_filters_by_status_and_reference).on(&[&INTENT]).admin(),
            check!(Runs, pix::input::a_list_filters_by_status).on(&[&PIX_CHARGE]).admin(),
        ]),
        Rule::new("ALL-11", &[Assumed], "An unreachable store gets the profile's own answer", [
            check!(Replays, shared::an_unavailable_store_pays_nothing_and_the_key_works_later).on_every_route().admin(),
        ]),
        Rule::new("ALL-12", &[Assumed], "The sandbox explains itself in its journal", [
            check!(Runs, keys::every_answer_has_a_request_id_of_its_own).admin(),
            check!(Compares, keys::explanations_go_in_the_journal_and_not_in_the_body).admin(),
        ]),
    ]
}
