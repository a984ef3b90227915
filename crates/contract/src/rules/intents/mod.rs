//! The key in `intents`: free text that keeps a snapshot of a 201 for 24 hours.

pub mod input;
mod other_routes;
mod payments;
pub mod routes;

use routes::{INTENT, REFUND, WITHDRAWAL, WITHDRAWALS};

use super::prelude::*;
use super::shared;

pub static PROFILE: Profile = Profile {
    name: "intents",
    our_prefix: "/api/v1",
    provider_prefix: "/api/v1",
    credential: ("Authorization", "Bearer "),
    key_header: "Idempotency-Key",
    has_our_bodies: true,
    replays_first_answer: true,
    amount: Value::from,
    error_code: &["/type"],
    error_message: &["/detail"],
    error_type: "application/problem+json",
    error_envelope: |reply| json!({"status": reply.status}),
    payouts: &[WITHDRAWALS],
    routes: &[&INTENT, &REFUND, &WITHDRAWAL],
    own_rules: rules,
};

#[rustfmt::skip]
fn rules() -> Vec<Rule> {
    let others = [&REFUND, &WITHDRAWAL];
    vec![
        Rule::new("IN-1", &[Documented], "The key is optional, trimmed, and 1 to 200 characters", [
            check!(Replays, payments::the_key_is_trimmed_and_has_1_to_200_characters),
            check!(Runs, shared::with_no_key_a_repeat_pays_again),
            shared::takes_a_key(),
        ]),
        Rule::new("IN-2", &[Documented, Assumed], "A replay is the first answer", [
            check!(Replays, payments::a_replay_is_the_first_answer_after_the_intent_has_changed),
            check!(Replays, payments::a_replay_is_the_first_answer_whatever_its_status).admin(),
            shared::replays(),
        ]),
        Rule::new("IN-3", &[Documented, Assumed], "A key in flight is 409, with Retry-After", [
            check!(Replays, payments::a_key_in_flight_is_409_with_retry_after).on_every_route(),
        ]),
        Rule::new("IN-4", &[Documented], "Another body is 409, and another layout is not", [
            shared::compares().on_every_route(),
            check!(Compares, shared::another_layout_of_the_body_is_a_replay).on_every_route(),
        ]),
        Rule::new("IN-5", &[Documented, Assumed], "An unavailable store is 503, with Retry-After", [
            check!(Replays, payments::an_unavailable_store_is_503_with_retry_after).on_every_route().admin(),
        ]),
        Rule::new("IN-6", &[Documented, Assumed], "A key is kept for 24 hours", [
            check!(Replays, shared::after_24_hours_the_key_pays_again).on_every_route().admin(),
            check!(Compares, payments::the_24_hours_start_at_the_finish_and_end_the_comparison).admin(),
        ]),
        Rule::new("IN-7", &[Documented, Assumed], "Only a 201 is kept, so an error frees the key", [
            check!(Replays, shared::a_validation_error_leaves_the_key_free),
            check!(Replays, shared::an_error_that_made_nothing_leaves_the_key_free).on_every_route().admin(),
            check!(Replays, payments::a_422_leaves_the_key_free).on(&[&WITHDRAWAL]).admin(),
            check!(Replays, payments::the_journal_notes_a_key_that_outlived_a_400).admin(),
        ]),
        Rule::new("IN-8", &[Documented], "A card token needs a key of 8 to 255 characters", [
            check!(Replays, other_routes::a_card_token_needs_a_key_of_8_to_255_characters),
        ]),
        Rule::new("IN-9", &[Documented, Assumed], "A refund's key is optional, and is in its body", [
            shared::replays().on(&[&REFUND]),
            check!(Replays, other_routes::a_refunds_header_is_ignored).on(&[&REFUND]),
            check!(Replays, other_routes::a_refunds_key_has_1_to_200_characters_within_its_intent).on(&[&REFUND]),
            shared::takes_a_key().on(&[&REFUND]),
        ]),
        Rule::new("IN-10", &[Documented], "A withdrawal needs a key of 10 to 200 characters", [
            check!(Replays, other_routes::a_withdrawal_needs_a_key_of_10_to_200_characters).on(&[&WITHDRAWAL]),
            shared::takes_a_key().on(&[&WITHDRAWAL]),
            shared::replays().on(&[&WITHDRAWAL]),
        ]),
        Rule::new("IN-11", &[Documented, Assumed], "An attempt after a decline needs a new 3DS session", [
            check!(Replays, payments::a_new_attempt_after_a_decline_needs_a_new_3ds_session),
        ]),
        Rule::new("IN-12", &[Assumed], "The other routes follow these rules, with keys of their own", [
            check!(Compares, other_routes::a_card_token_replays_and_compares),
            check!(Replays, other_routes::a_card_tokens_key_may_move_between_header_and_field),
            check!(Replays, other_routes::a_withdrawals_key_may_move_between_header_and_field).on(&[&WITHDRAWAL]),
            check!(Replays, other_routes::each_route_has_keys_of_its_own).on(&others),
            check!(Replays, other_routes::a_payout_replays_its_first_answer).on(&others).admin(),
            check!(Replays, other_routes::a_card_token_meets_faults_and_time_as_an_intent_does).admin(),
        ]),
    ]
}
