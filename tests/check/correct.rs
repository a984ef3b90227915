//! Correct clients pass every scenario with no finding.

use crate::run::{Check, this_program};

tests! {
    fn the_rust_example_passes() {
        let check = Check::of("charges", &[&this_program(), "as-example"]);
        check.basic().json().is_spotless(&["declined /v1/charges", "undecided /v1/charges"]);
    }

    fn every_fault_is_tried_on_every_step_of_a_payment() {
        let checked = Check::shop("charge-in-steps").basic().json();
        checked.is_spotless(&[
            "declined /v1/charges",
            "declined /v1/transactions/{uuid}/pay",
            "undecided /v1/charges",
            "undecided /v1/transactions/{uuid}/pay",
        ]);
        assert_eq!(checked.scenarios().len(), 2 + 13 * 3);
    }

    fn the_second_half_of_an_order_is_no_retry_of_an_undecided_first() {
        let check = Check::shop("charge-in-halves").only("undecided,response_lost");
        check.json().is_spotless(&["undecided /v1/charges"]);
    }

    fn a_payout_may_be_reported_as_accepted_before_it_fails() {
        Check::shop("withdrawal").basic().json().is_spotless(&[]);
        Check::shop("transfer").basic().json().is_spotless(&[]);
    }

    /// The payout fails a second after it was accepted, and this client is still running then.
    fn a_payout_that_fails_before_a_slow_client_exits_was_rightly_reported() {
        for (profile, flow) in [("intents", "withdrawal"), ("pix", "transfer")] {
            let failed = r#"curl -fsS -H "Authorization: Bearer $UMAVEZ_API_KEY" "$UMAVEZ_URL/sandbox/v1/clock/advance" --json '{"seconds": 2}'"#;
            let check = Check::of(profile, &["sh", "-c", &format!("'{}' as-shop {flow} && {failed}", this_program())]);
            check.only("declined").json().is_spotless(&[]);
        }
    }

    fn a_refund_may_be_reported_as_accepted_by_an_answer_that_shows_only_its_payment() {
        let steps = ["declined", "late_decline"].map(|step| format!("{step}@POST:/v1/transactions/{{uuid}}/refund"));
        Check::shop("charge-then-refund").only(&steps.join(",")).json().is_spotless(&[]);
    }

    fn a_pix_that_the_gateway_finishes_after_the_client_has_gone_can_expire() {
        Check::shop("pix").only("gateway_crash@POST:/pix/v1/transactions+payment_expired").json().is_spotless(&[]);
    }

    fn a_payment_may_be_followed_by_its_refund() {
        Check::shop("intent-then-refund polls-until-decided").basic().json().is_spotless(&[]);
    }

    fn a_client_may_look_the_payment_up_instead_of_retrying() {
        for flow in ["charge", "intent", "pix"] {
            Check::shop(&format!("{flow} looks-up")).basic().json().is_spotless(&[]);
        }
    }

    fn a_client_may_store_a_random_key_before_it_calls() {
        Check::shop("pix stores-random-key").basic().json().is_spotless(&[]);
        Check::shop("charge stores-random-key sends-no-reference").basic().json().is_spotless(&[]);
    }

    fn a_client_may_take_a_new_key_after_a_confirmed_decline() {
        for flow in ["charge", "intent", "withdrawal", "pix", "transfer"] {
            let check = Check::shop(&format!("{flow} tries-again-after-decline polls-until-decided"));
            check.only("declined,undecided").json().is_spotless(&[]);
        }
        let check = Check::shop("charge-in-steps tries-again-after-decline").only("declined");
        check.json().is_spotless(&["declined /v1/charges", "declined /v1/transactions/{uuid}/pay"]);
    }

    fn one_buyer_may_make_two_equal_purchases() {
        for shop in ["intent sends-no-reference", "withdrawal sends-no-reference", "charge sends-one-reference-for-all"] {
            Check::shop(shop).only("two_orders").json().is_spotless(&[]);
        }
    }
}
