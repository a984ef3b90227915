//! Clients modelled on public bug reports, each beside its corrected twin. More are in `broken` and `application`.

use crate::run::Check;

const DUPLICATE: &str = "duplicate_payment";
const NEW_KEY: &str = "new_key_after_unknown_outcome";

tests! {
    /// ITISFoundation/osparc-simcore#8580
    fn a_new_key_after_the_clients_own_timeout_pays_twice() {
        Check::shop("intent times-out new-key-after-timeout").only("response_late").json().finds(&[DUPLICATE, NEW_KEY]);
        Check::shop("intent times-out").only("response_late,request_slow").json().is_spotless(&[]);
    }

    /// akash-network/console#3449
    fn charging_again_after_polling_for_a_while_pays_twice() {
        Check::shop("intent new-key-after-polling").only("late_approval").json().finds(&[DUPLICATE, NEW_KEY]);
        let twin = Check::shop("intent polls-until-decided").only("late_approval").with(&["--patience", "5"]);
        twin.json().is_spotless(&[]).says("giving up not tested in late_approval");
    }

    /// dimagi/commcare-hq#33509
    fn a_retry_on_the_next_day_is_a_warning_until_it_is_denied() {
        let sequence = "outage_after_commit@POST:/api/v1/paymentintents+key_expired";
        let shop = || Check::shop("intent gives-up-at-once").only(sequence);
        shop().json().finds(&["expired_key_reused"]).exits(0);
        shop().with(&["--deny", "expired_key_reused"]).json().exits(1);
        let twin = Check::shop("intent looks-up-first gives-up-at-once").only(sequence).with(&["--deny", "warnings"]);
        twin.json().is_spotless(&[]);
    }

    /// pagarme/pagarme-magento#258
    fn taking_a_replay_for_a_failure_fails() {
        Check::shop("pix fails-on-replay").only("response_lost").json().finds(&["paid_order_failed"]);
        Check::shop("pix").only("response_lost,reload").json().is_spotless(&[]);
    }

    /// anolilab/lunora#435
    fn two_refunds_under_one_key_are_one_fewer_than_expected() {
        let check = |shop| Check::shop(shop).only("clean").with(&["--expect", "refund=1000", "--expect", "refund=1000"]);
        check("intent-then-two-refunds one-key-for-all-steps").json().finds(&["payment_missing"]);
        check("intent-then-two-refunds").json().is_spotless(&[]);
    }

    fn a_new_card_token_does_no_harm_if_the_mismatch_is_looked_up() {
        let twin = Check::shop("intent new-token-per-run looks-up-on-mismatch").only("double_click,reload,client_killed");
        twin.json().exits(0).says("body_changed_on_retry");
        let next_day = "key_expired+declined@POST:/api/v1/paymentintents#2.1";
        Check::shop("intent new-token-per-run looks-up-on-mismatch").only(next_day).json().exits(0);
        let stuck = Check::shop("intent new-token-per-run").only("client_killed");
        stuck.json().finds(&["body_changed_on_retry", "outcome_never_learnt"]).exits(1);
    }
}
