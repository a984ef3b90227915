//! The search, and the options that say what an order should be.

use std::fs;

use crate::harness::{Json, Target, binary, json};
use crate::run::{Check, Checked, this_program};

tests! {
    fn a_bug_that_takes_two_faults_is_found_once_in_its_shortest_form_and_repeats() {
        let check = Check::shop("pix ignores-retry-after new-key-after-refusal").with(&["--patience", "1", "--json"]);
        let checked = check.text();
        let report = checked.exits(1).says("Fix A refusal of a retry").report();
        let sequence = "response_lost@POST:/pix/v1/transactions+proxy_401@POST:/pix/v1/transactions#1.2";
        report.has(json!({"depth": 2, "causes": [{"sequence": sequence}]}));
        assert!(report.int("/causes/0/others") > 10 && report.int("/sequences") > 200, "{report}");

        let grown = |step: &str| report.list("/scenarios").iter().any(|each| each.string("/name").starts_with(step));
        assert!(grown("proxy_403+"), "this client goes on after a refusal");

        let repeat = format!("{} 2>&1", report.string("/causes/0/repeat"));
        let again = check.program("sh").args(["-c", &repeat]).env("UMAVEZ_ADMIN_TOKEN", Target::shared().admin_token).output();
        Checked::from(again.unwrap()).exits(1).says("1 failed, 1 passed");
    }

    fn a_sample_of_the_mutations_is_caught() {
        let check = Check::shop("pix");
        let mut runner = check.program("python3");
        runner.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/mutations/run.py"));
        runner.arg("--umavez").arg(binary()).args(["--logs", ".", "*/card_counts_an_undecided*", "*/payout_key_names*"]);
        // PostgreSQL may run as another user, who cannot enter this test's folder.
        Checked::from(runner.env_remove("TMPDIR").output().unwrap()).exits(0).says("Mutations: 2 caught");
    }

    fn fail_fast_starts_nothing_after_a_failure() {
        let checked = Check::shop("pix new-key-per-try").with(&["--fail-fast", "--jobs", "1"]).only("request_lost,response_lost").json();
        checked.exits(1).report().has(json!({"sequences": 2}));
        assert!(checked.report()["untested"].to_string().contains("--fail-fast"), "{checked:?}");
    }

    fn a_pass_says_what_was_not_tested() {
        let checked = Check::shop("pix new-key-after-refusal").with(&["--depth", "1", "--patience", "1"]).json();
        let untested = checked.exits(0).says("sequences to depth 1").report()["untested"].to_string();
        for phrase in ["webhooks not tested, since no receiver was given", "--depth 2", "--state", "response_late"] {
            assert!(untested.contains(phrase), "{untested}");
        }
    }

    fn equal_parts_under_one_reference_pass_once_they_are_declared() {
        Check::shop("two-intents").only("clean").json().finds(&["duplicate_payment"]);
        let declared = |shop| Check::shop(shop).with(&["--expect", "payment=5990,payment=5990"]);
        declared("two-intents").only("response_lost,undecided,double_click").json().is_spotless(&[]);
        declared("two-intents new-key-per-try").only("response_lost").json().exits(1);
        Check::shop("intent").only("clean").with(&["--expect", "payment=599"]).json().finds(&["wrong_amount"]);
    }

    fn another_amount_fails_unless_every_order_has_its_own() {
        Check::shop("intent tries-again-after-decline adds-fee-after-decline").only("declined").json().finds(&["wrong_amount"]);
        Check::shop("intent amount-from-order").only("response_lost").json().is_spotless(&[]).says("amounts not tested");
    }

    /// The third run is the one that asks whether every order has its own amount.
    fn a_second_clean_run_that_pays_nothing_excuses_no_amount() {
        let script = r#"echo >> runs; [ $(wc -l < runs) -lt 3 ] && exec "$0" as-shop intent tries-again-after-decline adds-fee-after-decline"#;
        Check::of("intents", &["sh", "-c", script, &this_program()]).only("declined").json().finds(&["wrong_amount"]);
    }

    fn an_unknown_field_is_named_with_the_nearest_known_one() {
        let check = Check::shop("pix misspells-description").only("clean").json();
        check.finds(&["unknown_field"]).says(r#"The nearest that it has is "description""#);
    }

    fn the_file_gives_what_the_command_line_leaves_out() {
        let check = Check::shop("pix");
        let run = |file: &str, arguments: &[&str]| -> Checked {
            fs::write(check.home.join("umavez.toml"), file).unwrap();
            let mut command = check.program("umavez");
            command.arg("check").args(arguments).env("UMAVEZ_ADMIN_TOKEN", Target::shared().admin_token);
            command.output().unwrap().into()
        };
        let file = format!(
            "profile = 'pix'\nurl = '{}'\nscenario = ['response_lost']\ncommand = ['{}', 'as-shop', 'pix', 'new-key-per-try']",
            Target::shared().urls[0],
            this_program(),
        );
        run(&file, &[]).exits(1).says("Repeat umavez check --scenario response_lost@POST:/pix/v1/transactions");
        run(&file, &["--scenario", "declined"]).exits(0);
        run(&file, &["--allow", "duplicate_payment,new_key_after_unknown_outcome"]).exits(0).says("WARNING response_lost");
        run("dept = 1", &[]).exits(2).says("umavez.toml").says("--depth");
        run("expect = ['payment=59.90']", &[]).exits(2).says("whole centavos");
    }
}
