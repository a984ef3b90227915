//! `mercadopago`: a required key that all routes share, and that is kept for 24 hours.

mod cards;
mod keys;
mod orders;
mod payments;
mod refusals;
pub mod routes;
mod search;

use routes::{ORDER, ORDERS, PAYMENT, REFUND};

use super::prelude::*;
use super::shared;

pub static PROFILE: Profile = Profile {
    name: "mercadopago",
    our_prefix: "/mercadopago/v1",
    provider_prefix: "/v1",
    credential: ("Authorization", "Bearer "),
    key_header: "X-Idempotency-Key",
    has_our_bodies: false,
    replays_first_answer: true,
    amount: reais,
    error_code: &["/errors/0/code", "/error"],
    error_message: &["/errors/0/message", "/message"],
    error_type: "application/json",
    error_envelope: |reply| match reply.line.contains(ORDERS) {
        true => json!({"errors": [{"code": reply.code()}]}),
        false => json!({"status": reply.status, "error": reply.code()}),
    },
    payouts: &[],
    routes: &[&PAYMENT, &REFUND, &ORDER],
    own_rules: rules,
};

#[rustfmt::skip]
fn rules() -> Vec<Rule> {
    let (both, all_three) = (&[Documented, Assumed], &[Documented, Recorded, Assumed]);
    let (payments, orders) = ([&PAYMENT, &REFUND], [&ORDER]);
    vec![
        Rule::new("MP-1", both, "A payment and a refund need a key", [
            check!(Runs, keys::a_key_is_needed_and_need_not_be_a_uuid).on(&payments),
            shared::takes_a_key().on(&payments),
        ]),
        Rule::new("MP-2", both, "Each POST of Orders needs a key of up to 128 characters", [
            check!(Runs, keys::each_change_to_an_order_needs_a_key_of_up_to_128_characters).on(&orders),
            shared::takes_a_key().on(&orders),
        ]),
        Rule::new("MP-3", both, "A replay is the first answer", [
            check!(Replays, keys::a_replay_is_the_first_answer_after_the_payment_has_changed),
            check!(Replays, keys::each_change_to_an_order_replays).on(&orders),
            check!(Replays, keys::a_replay_is_pending_after_the_pix_was_paid_or_its_date_has_passed).admin(),
            shared::replays().on_every_route(),
        ]),
        Rule::new("MP-4", both, "A key in flight is 423", [
            check!(Replays, keys::a_key_in_flight_is_locked_with_no_wait_stated).on_every_route(),
            check!(Replays, keys::each_change_to_an_order_locks_its_key).on(&orders).admin(),
        ]),
        Rule::new("MP-5", both, "Another request under a used key is 409", [
            shared::compares().on_every_route(),
            check!(Compares, keys::a_key_is_refused_with_another_target_or_on_another_route).on(&[&REFUND]),
            check!(Compares, keys::a_key_that_processed_one_order_does_not_answer_for_another).on(&orders),
        ]),
        Rule::new("MP-6", both, "A key is kept for 24 hours", [
            check!(Replays, shared::after_24_hours_the_key_pays_again).on(&[&REFUND, &ORDER]).admin(),
            check!(Replays, keys::a_payments_key_pays_again_after_24_hours).admin(),
        ]),
        Rule::new("MP-7", &[Assumed], "A decline replays, and any other error frees the key", [
            check!(Compares, keys::a_decline_replays_and_an_error_leaves_the_key_free).on(&[&PAYMENT, &ORDER]),
        ]),
        Rule::new("MP-8", both, "Card tokens and updates ignore the key", [
            check!(Replays, keys::card_tokens_and_updates_ignore_the_key),
        ]),
        Rule::new("MP-9", both, "A key that cannot be recorded is a server error", [
            check!(Replays, shared::an_unavailable_store_pays_nothing_and_the_key_works_later).on_every_route().admin(),
        ]),
        Rule::new("MP-10", both, "A card token works once, within 7 days", [
            check!(Runs, cards::a_token_serves_one_attempt),
            check!(Runs, cards::a_token_lasts_7_days_in_its_own_account).admin(),
            check!(Runs, cards::rivals_for_one_token_pay_once).admin(),
        ]),
        Rule::new("MP-11", all_three, "The holder's name chooses the outcome", [
            check!(Runs, cards::the_holders_first_name_chooses_a_payments_outcome),
            check!(Runs, cards::the_holders_first_name_chooses_an_orders_outcome).on(&orders),
            check!(Runs, cards::cont_is_undecided_for_five_minutes_unless_the_mode_is_binary).admin(),
        ]),
        Rule::new("MP-12", all_three, "A card is challenged only where that is allowed", [
            check!(Runs, cards::a_payment_is_challenged_only_if_it_allows_that),
        ]),
        Rule::new("MP-13", both, "An authorization is captured once, or cancelled", [
            check!(Runs, payments::an_authorization_is_captured_whole_or_in_part_once),
            check!(Runs, payments::only_a_payment_that_has_not_ended_can_be_cancelled),
        ]),
        Rule::new("MP-14", all_three, "A Pix or boleto expires on its date, and a boleto needs its payer", [
            check!(Runs, payments::a_date_of_expiration_needs_its_milliseconds),
            check!(Runs, refusals::a_boleto_needs_each_part_of_its_payers_address),
            check!(Runs, payments::a_pix_expires_on_its_date_within_30_days),
            check!(Runs, payments::a_pix_is_payable_for_a_day_or_until_its_date).admin(),
        ]),
        Rule::new("MP-15", all_three, "An approved payment is refunded up to its amount", [
            check!(Runs, payments::refunds_are_approved_at_once_up_to_the_amount_paid).on(&[&REFUND]),
            check!(Runs, payments::a_refund_needs_an_approved_payment_and_the_balance_for_it).on(&[&REFUND]),
        ]),
        Rule::new("MP-16", all_three, "Payments and orders can be searched", [
            check!(Runs, search::payments_are_found_oldest_first_by_filters_and_offsets).admin(),
            check!(Runs, search::payments_are_found_by_id_and_by_when_they_changed_or_were_approved).admin(),
            check!(Runs, search::orders_are_found_newest_first_between_two_dates).on(&orders).admin(),
        ]),
        Rule::new("MP-17", all_three, "An order is processed once", [
            check!(Runs, orders::an_order_is_processed_at_once_or_when_asked_and_only_once).on(&orders),
            check!(Runs, orders::a_declined_order_is_a_402_that_holds_it_and_is_final).on(&orders),
            check!(Runs, orders::a_pix_or_boleto_order_waits_for_its_payer_until_it_expires).on(&orders).admin(),
        ]),
        Rule::new("MP-18", both, "An order is captured, cancelled and refunded by its state", [
            check!(Runs, orders::an_order_is_captured_whole_and_canceled_only_while_it_waits).on(&orders),
            check!(Runs, orders::an_order_is_refunded_in_part_by_its_payments_id_or_whole).on(&orders),
        ]),
        Rule::new("MP-19", both, "Notifications are signed in x-signature, and acknowledged by 200 or 201", []),
        Rule::new("MP-20", both, "An unknown field is 400", [
            check!(Runs, refusals::an_unknown_field_is_refused),
            check!(Runs, refusals::what_umavez_lacks_is_refused_in_each_apis_own_form).admin(),
        ]),
        Rule::new("MP-21", both, "Amounts are exact, and mistakes get the provider's codes", [
            check!(Runs, refusals::amounts_are_exact_numbers_in_payments_and_exact_strings_in_orders),
            check!(Runs, refusals::a_bad_field_gets_the_providers_code),
            check!(Runs, refusals::a_card_pays_in_up_to_36_instalments),
        ]),
        Rule::new("MP-22", &[Recorded, Assumed], "Metadata keys come back in snake_case", [
            check!(Runs, payments::metadata_keys_come_back_in_snake_case_at_every_depth),
        ]),
        Rule::new("MP-23", all_three, "An order's reference is plain, and only a card needs no e-mail", [
            check!(Runs, orders::an_orders_reference_has_at_most_64_plain_characters).on(&orders),
            check!(Runs, orders::only_an_order_by_card_needs_no_email).on(&orders),
        ]),
    ]
}
