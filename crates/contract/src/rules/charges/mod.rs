//! The key in `charges`: an optional UUID that never expires and is spent by a failure.

mod failures;
pub mod input;
mod keys;
pub mod routes;

use routes::{CHARGE, PAY_CHARGE, PAY_TRANSACTION};

use super::prelude::*;
use super::shared;

pub static PROFILE: Profile = Profile {
    name: "charges",
    our_prefix: "/v1",
    provider_prefix: "/v1",
    credential: ("api_key", ""),
    key_header: "Idempotency-Key",
    has_our_bodies: true,
    replays_first_answer: false,
    amount: Value::from,
    error_code: &["/parameter"],
    error_message: &["/message"],
    error_type: "application/json",
    error_envelope: |_| json!({}),
    payouts: &[],
    routes: &[&CHARGE, &PAY_CHARGE, &PAY_TRANSACTION],
    own_rules: rules,
};

#[rustfmt::skip]
fn rules() -> Vec<Rule> {
    let with_a_body = [&CHARGE, &PAY_CHARGE];
    vec![
        Rule::new("CH-1", &[Documented], "With no key, or a blank one, a repeat pays again", [
            check!(Runs, keys::an_absent_or_blank_key_gives_no_protection).on(&with_a_body),
            check!(Runs, keys::a_transaction_is_paid_without_a_key).on(&[&PAY_TRANSACTION]),
        ]),
        Rule::new("CH-2", &[Documented, Assumed], "The key is a UUID, however it is spelt", [
            check!(Replays, keys::any_other_key_is_refused).on_every_route(),
            check!(Replays, keys::spellings_of_one_uuid_are_one_key).on_every_route(),
            shared::takes_a_key().on_every_route(),
        ]),
        Rule::new("CH-3", &[Documented], "A key belongs to one operation and one target", [
            check!(Replays, keys::one_key_serves_each_operation_and_each_target),
            check!(Replays, keys::the_target_is_the_same_however_its_id_is_spelt).on(&[&PAY_CHARGE]),
        ]),
        Rule::new("CH-4", &[Documented], "A key never expires", [
            check!(Replays, shared::the_key_outlives_twenty_years).on_every_route().admin(),
        ]),
        Rule::new("CH-5", &[Documented], "A replay has the first status and the current state", [
            check!(Replays, keys::a_replay_has_the_current_state),
            shared::replays().on_every_route(),
        ]),
        Rule::new("CH-6", &[Documented, Assumed], "Only the first answer has the 3DS and form links", [
            check!(Replays, keys::only_the_first_answer_has_the_form_link),
            check!(Replays, keys::only_the_first_answer_has_the_3ds_link),
        ]),
        Rule::new("CH-7", &[Documented, Assumed], "A key in flight is 409, with no wait stated", [
            check!(Replays, keys::a_key_in_flight_is_409_with_no_wait_stated).on_every_route(),
        ]),
        Rule::new("CH-8", &[Documented, Assumed], "A failure spends the key", [
            check!(Replays, failures::a_422_spends_the_key_even_when_the_request_would_now_pass),
            check!(Replays, failures::a_decline_spends_the_key).on(&[&PAY_CHARGE]),
            check!(Replays, failures::a_charge_created_with_a_decline_is_no_failure),
            check!(Replays, failures::an_error_that_committed_nothing_spends_the_key).on_every_route().admin(),
        ]),
        Rule::new("CH-9", &[Documented], "Another payload is 409", [
            shared::compares().on(&with_a_body),
            check!(Compares, keys::every_field_is_compared),
        ]),
        Rule::new("CH-10", &[Documented], "A completed key whose result is gone is 409", [
            check!(Replays, failures::a_completed_key_whose_result_is_gone_is_409).on_every_route().admin(),
        ]),
        Rule::new("CH-11", &[Documented], "An attempt that cannot be stored or read is 400", [
            check!(Replays, failures::an_attempt_that_cannot_be_stored_or_read_is_400).on_every_route().admin(),
        ]),
        Rule::new("CH-12", &[Documented], "A validation error leaves the key unused", [
            check!(Replays, shared::a_validation_error_leaves_the_key_free).on(&with_a_body),
        ]),
        Rule::new("CH-13", &[Documented, Assumed], "Other routes ignore the key", [
            check!(Replays, keys::a_repeated_partial_refund_refunds_twice),
            check!(Replays, keys::other_routes_do_not_even_read_the_key),
        ]),
    ]
}
