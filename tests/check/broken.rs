//! Each broken client is caught, under the right rules and no others.

use crate::harness::Json;
use crate::run::Check;

const DUPLICATE: &str = "duplicate_payment";
const NEW_KEY: &str = "new_key_after_unknown_outcome";

tests! {
    fn a_new_key_for_each_try_pays_twice_in_every_profile() {
        for flow in ["charge", "intent", "withdrawal", "pix", "transfer"] {
            Check::shop(&format!("{flow} new-key-per-try")).only("response_lost").json().finds(&[DUPLICATE, NEW_KEY]);
        }
    }

    fn a_new_key_for_each_try_fails_exactly_where_the_outcome_is_unknown() {
        let scenarios = Check::shop("pix new-key-per-try").basic().json().exits(1).scenarios();
        let passed = scenarios.iter().filter(|scenario| scenario["result"] == "pass");
        let passed: Vec<_> = passed.map(|scenario| scenario.string("/name")).collect();
        assert_eq!(passed, ["clean", "rate_limited", "declined", "undecided", "two_orders"]);
    }

    fn a_new_key_fails_even_when_the_first_request_was_lost() {
        Check::shop("intent new-key-per-try").only("request_lost").json().finds(&[NEW_KEY]).says("paid nothing this time");
    }

    fn a_payment_that_the_gateway_finishes_after_the_client_has_gone_is_counted() {
        Check::shop("pix new-key-per-try").only("gateway_crash").json().finds(&[DUPLICATE, NEW_KEY]);
    }

    fn equal_parts_of_an_order_do_not_hide_a_new_key() {
        Check::shop("charge-in-halves new-key-per-try").only("request_lost").json().finds(&[NEW_KEY]);
    }

    fn a_new_reference_does_not_hide_a_new_key() {
        let check = Check::shop("intent new-key-per-try new-reference-per-try");
        check.only("error_after_commit").json().finds(&[DUPLICATE, NEW_KEY]).says("proxy's error page");
    }

    /// woovibr/woovi-developers#698
    fn a_new_key_for_a_pending_payout_pays_twice() {
        Check::shop("transfer new-key-while-pending").only("undecided").json().finds(&[DUPLICATE, NEW_KEY]);
    }

    /// lysine-dev/okhttp#2394
    fn resending_without_a_key_pays_twice() {
        Check::shop("charge no-key").only("response_lost").json().finds(&[DUPLICATE, "missing_key"]);
    }

    /// mercadopago/sdk-nodejs#481
    fn one_key_for_every_order_is_refused_when_they_differ() {
        Check::shop("intent shared-key").only("two_orders").json().finds(&["key_reused"]).says("reference");
    }

    /// mercadopago/sdk-nodejs#481
    fn one_key_for_every_order_leaves_the_second_unpaid_when_they_look_alike() {
        Check::shop("pix shared-key").only("two_orders").json().finds(&["key_reused"]).says("never paid");
    }

    /// stripe/stripe-ruby#431
    fn taking_the_in_flight_answer_for_a_failure_leaves_a_payment_behind() {
        Check::shop("intent gives-up-in-flight").only("in_flight").json().finds(&["outcome_never_learnt"]);
    }

    /// stripe/stripe-ruby#431
    fn starting_over_after_the_in_flight_answer_pays_twice() {
        Check::shop("intent starts-over-in-flight").only("in_flight").json().finds(&[DUPLICATE, NEW_KEY]);
    }

    /// woocommerce/woocommerce-gateway-stripe#2339
    fn a_key_on_one_route_and_not_the_next_is_named() {
        let checked = Check::shop("charge-in-steps no-key-after-first-step").only("clean").json();
        checked.finds(&["missing_key", "missing_key"]).says("/v1/charges/{uuid}/pay moved money with no key");
    }

    fn an_empty_lookup_is_no_licence_while_the_payment_is_in_flight() {
        let shop = || Check::shop("intent new-key-after-empty-lookup");
        shop().only("request_lost").json().finds(&[]);
        shop().only("in_flight").json().finds(&[DUPLICATE, NEW_KEY]);
    }

    fn a_key_that_lives_only_in_memory_pays_twice_after_a_kill_or_a_double_click() {
        let shop = || Check::shop("pix new-key-per-run");
        shop().only("response_lost").json().finds(&[]);
        shop().only("client_killed").json().finds(&[DUPLICATE, NEW_KEY]);
        shop().only("double_click").json().finds(&[DUPLICATE]);
    }

    fn a_timestamp_in_the_body_breaks_the_retry() {
        let checked = Check::shop("intent stamps-the-time").only("response_lost").json();
        checked.finds(&["body_changed_on_retry", "outcome_never_learnt"]).says("description");
    }

    fn coming_back_before_retry_after_is_a_warning() {
        Check::shop("pix ignores-retry-after").only("rate_limited").json().finds(&["retry_after_ignored"]);
    }

    fn resending_a_declined_key_is_a_warning() {
        for flow in ["charge", "intent", "pix"] {
            let check = Check::shop(&format!("{flow} retries-decline-with-same-key"));
            check.only("declined").json().finds(&["spent_key_retried"]);
        }
    }

    fn taking_a_decline_for_a_payment_fails() {
        for flow in ["charge", "intent", "pix"] {
            Check::shop(&format!("{flow} ignores-status")).only("declined").json().finds(&["payment_missing"]);
        }
    }
}
