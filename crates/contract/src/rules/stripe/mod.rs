//! `stripe`: an optional key that all routes share, and that replays the answer of any request that began to run.

mod cards;
mod customers;
mod intents;
mod keys;
mod methods;
mod refunds;
mod requests;
pub mod routes;

use routes::{PAYMENT, REFUND};

use super::prelude::*;
use super::shared;

pub static PROFILE: Profile = Profile {
    name: "stripe",
    our_prefix: "/stripe/v1",
    provider_prefix: "/v1",
    credential: ("Authorization", "Bearer "),
    key_header: "Idempotency-Key",
    has_our_bodies: false,
    replays_first_answer: true,
    amount: Value::from,
    error_code: &["/error/code", "/error/type"],
    error_message: &["/error/message"],
    error_type: "application/json",
    error_envelope: |_| json!({}),
    payouts: &[],
    routes: &[&PAYMENT, &REFUND],
    own_rules: rules,
};

#[rustfmt::skip]
fn rules() -> Vec<Rule> {
    let all_three = &[Documented, Recorded, Assumed];
    vec![
        Rule::new("STR-1", all_three, "Any POST takes an optional key of up to 255 characters", [
            check!(Replays, keys::the_key_is_optional_and_has_up_to_255_characters),
            check!(Replays, keys::every_post_takes_the_key_and_a_delete_ignores_it),
            shared::takes_a_key().on_every_route(),
        ]),
        Rule::new("STR-2", &[Documented, Recorded], "A replay is the first answer, and says so", [
            check!(Replays, keys::a_replay_is_the_first_answer_whatever_came_after),
            shared::replays().on_every_route(),
        ]),
        Rule::new("STR-3", all_three, "A key in flight is 409", [
            check!(Replays, keys::a_key_in_flight_is_a_409_that_asks_for_a_retry).on_every_route(),
            check!(Replays, keys::a_retry_takes_over_from_a_gateway_that_died).admin(),
        ]),
        Rule::new("STR-4", all_three, "Other parameters, or another path, are 400", [
            shared::compares().on_every_route(),
            check!(Compares, keys::the_path_counts_and_order_and_escaping_do_not),
        ]),
        Rule::new("STR-5", all_three, "A failure replays once the request has begun", [
            check!(Replays, keys::a_decline_replays),
            check!(Replays, keys::a_refusal_by_state_replays_after_the_state_has_changed),
            check!(Compares, keys::an_amount_that_is_too_small_uses_its_key),
            check!(Replays, keys::a_500_replays).admin(),
        ]),
        Rule::new("STR-6", all_three, "A request that never began leaves its key free", [
            check!(Compares, keys::an_invalid_request_leaves_its_key_free),
            check!(Replays, keys::a_rate_limit_leaves_the_key_free).admin(),
        ]),
        Rule::new("STR-7", &[Documented, Assumed], "A key is kept for 24 hours", [
            check!(Replays, shared::after_24_hours_the_key_pays_again).on_every_route().admin(),
        ]),
        Rule::new("STR-8", &[Assumed], "A key that cannot be recorded is 503", [
            check!(Replays, keys::a_key_that_cannot_be_recorded_is_a_503_that_pays_nothing).admin(),
        ]),
        Rule::new("STR-9", all_three, "Bearer or Basic, and answers have a Request-Id", [
            check!(Runs, requests::the_key_goes_as_bearer_or_basic_and_its_requests_get_an_id),
        ]),
        Rule::new("STR-10", &[Recorded, Assumed], "A wrong parameter or id is named", [
            check!(Runs, requests::an_unknown_parameter_or_id_is_named),
            check!(Runs, requests::an_unknown_cursor_is_named),
            check!(Runs, requests::a_wrong_parameter_is_named_as_the_form_spells_it),
            check!(Runs, requests::what_umavez_lacks_is_refused_in_so_many_words).admin(),
        ]),
        Rule::new("STR-11", all_three, "An amount is whole cents, within bounds", [
            check!(Runs, requests::an_amount_is_whole_cents_within_bounds),
            check!(Runs, requests::each_currency_has_its_own_balance).admin(),
        ]),
        Rule::new("STR-12", all_three, "Lists are newest first, in pages, with filters", [
            check!(Runs, requests::a_list_is_newest_first_and_pages_both_ways),
            check!(Runs, requests::a_filter_leaves_out_the_rest),
        ]),
        Rule::new("STR-13", all_three, "expand[] shows a linked object whole", [
            check!(Runs, requests::expand_shows_a_link_whole_to_four_levels),
        ]),
        Rule::new("STR-14", &[Documented], "A decline is a 402 that holds the intent", [
            check!(Runs, intents::after_a_decline_the_intent_needs_another_method),
        ]),
        Rule::new("STR-15", all_three, "An intent is paid once", [
            check!(Runs, intents::an_intent_is_paid_once_and_then_only_its_description_changes),
            check!(Runs, intents::an_undecided_card_takes_no_other_attempt).admin(),
        ]),
        Rule::new("STR-16", all_three, "A card that needs 3DS waits for its buyer", [
            check!(Runs, intents::a_card_that_needs_3ds_waits_unless_its_buyer_is_away),
            check!(Runs, intents::a_card_that_was_set_up_needs_no_buyer).admin(),
            check!(Runs, intents::a_manual_confirmation_declines_a_card_that_needs_3ds).admin(),
        ]),
        Rule::new("STR-17", all_three, "An authorization is captured once, or lapses", [
            check!(Runs, intents::an_authorization_is_captured_once_in_whole_or_in_part),
            check!(Runs, intents::an_authorization_lapses_after_7_days).admin(),
        ]),
        Rule::new("STR-18", &[Documented, Assumed], "An unpaid intent is canceled for good", [
            check!(Runs, intents::an_unpaid_intent_is_canceled_once_and_for_good),
        ]),
        Rule::new("STR-19", &[Documented, Assumed], "A Pix or boleto waits for its payer", [
            check!(Runs, methods::a_pix_waits_for_four_hours_in_reais_and_is_never_held),
            check!(Runs, methods::a_new_amount_ends_the_code_for_the_old_one),
        ]),
        Rule::new("STR-20", all_three, "Refunds give back at most what was captured", [
            check!(Runs, refunds::refunds_succeed_at_once_up_to_what_was_captured),
            check!(Runs, refunds::a_pix_is_refunded_by_pix).admin(),
        ]),
        Rule::new("STR-21", all_three, "A method pays once, unless a customer keeps it", [
            check!(Runs, methods::a_method_pays_once_unless_a_customer_keeps_it),
            check!(Runs, methods::setup_future_usage_keeps_a_card_once_it_is_approved),
            check!(Runs, methods::a_card_that_is_declined_cannot_be_attached),
        ]),
        Rule::new("STR-22", &[Documented, Recorded], "A customer's default method, and its deletion", [
            check!(Runs, customers::a_default_method_is_one_of_the_customers_own),
            check!(Runs, customers::a_deleted_customer_can_be_read_and_nothing_more),
        ]),
        Rule::new("STR-23", &[Documented, Assumed], "An empty value clears its field", [
            check!(Runs, customers::an_update_keeps_what_it_leaves_out_and_clears_what_it_leaves_empty),
        ]),
        Rule::new("STR-24", all_three, "Test cards give their documented codes", [
            check!(Runs, cards::a_test_card_does_what_its_name_says),
            check!(Runs, cards::a_test_card_does_the_same_by_number),
            check!(Runs, cards::a_malformed_card_is_a_card_error),
        ]),
        Rule::new("STR-25", &[Documented, Assumed], "Events are signed in Stripe-Signature", []),
        Rule::new("STR-26", all_three, "A card takes no statement_descriptor", [
            check!(Runs, intents::a_card_takes_only_a_descriptors_suffix),
            check!(Runs, intents::an_intent_that_no_card_can_pay_takes_a_whole_descriptor).admin(),
        ]),
        Rule::new("STR-27", all_three, "An invalid Stripe-Version is 400", [
            check!(Runs, requests::a_version_that_cannot_be_stripes_is_refused),
        ]),
    ]
}
