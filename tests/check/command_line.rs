//! What `umavez check` and `umavez verdict` say, and what they leave behind.

use std::fs;
use std::path::Path;

use rustix::process::{Pid, Signal, kill_process};

use crate::harness::{Json, Receiver, Target, TestApp, binary, body, eventually};
use crate::run::{Check, Checked, this_program};

/// Notes its own id and a child's, then waits for ever.
const LINGER: &str = "sleep 600 & echo $$ $! > pids.tmp; mv pids.tmp pids; wait";

tests! {
    fn a_failure_shows_the_requests_the_cause_the_fix_and_a_command_that_repeats_it() {
        let check = Check::shop("pix new-key-per-try").only("response_lost");
        let checked = check.text();
        checked.exits(1).says("FAIL response_lost on POST /pix/v1/transactions").says("1. POST /pix/v1/transactions, key");
        checked.says("made Pix charge").says("got no answer").says("Cause duplicate_payment").says("Fix Send one key");
        assert!(!checked.stdout.contains('\x1b'), "a pipe gets no colours: {checked:?}");

        let token = Target::shared().admin_token;
        let repeat = checked.stdout.lines().find_map(|line| line.trim().strip_prefix("Repeat")).unwrap();
        assert!(!repeat.contains(&token), "a log must not get the token: {repeat}");
        let again = check.program("sh").args(["-c", repeat]).env("UMAVEZ_ADMIN_TOKEN", token).output().unwrap();
        Checked::from(again).exits(1).says("FAIL response_lost");
    }

    fn junit_has_a_case_for_each_trial() {
        let check = Check::shop("charge no-key").only("response_lost,store_unavailable").with(&["--junit", "out/check.xml"]);
        check.text().exits(1);
        let xml = fs::read_to_string(check.home.join("out/check.xml")).unwrap();
        for part in [r#"tests="3""#, r#"name="response_lost /v1/charges""#, r#"type="duplicate_payment""#, "<skipped"] {
            assert!(xml.contains(part), "expected {part} in {xml}");
        }
    }

    fn a_check_that_could_only_skip_is_inconclusive() {
        Check::shop("charge no-key").only("store_unavailable").text().exits(2).says("skipped: the request has no key");
    }

    fn a_missing_command_is_named() {
        Check::of("pix", &["./no-such-shop"]).text().exits(2).says(r#""./no-such-shop" could not be started"#);
        Check::of("pix", &["python3 buy.py"]).text().exits(2).says("separate words");
    }

    fn a_command_that_never_calls_is_told_what_to_call_and_its_output_is_shown_as_text() {
        let checked = Check::of("pix", &["sh", "-c", r"printf 'no \033[2Jdatabase' >&2"]).text();
        checked.exits(2).says("never called the gateway").says("$UMAVEZ_BASE_URL").says("Output no database");
    }

    fn long_output_is_shown_by_its_two_ends() {
        Check::of("pix", &["seq", "100000"]).text().exits(2).says("Output 1 2 3 4 5 ... 99996 99997");
    }

    fn a_command_for_another_profile_is_told_which() {
        let script = r#"UMAVEZ_BASE_URL=$UMAVEZ_URL/v1 exec "$0" as-shop charge"#;
        Check::of("pix", &["sh", "-c", script, &this_program()]).text().exits(2).says("Use --profile charges");
        Check::shop("pix").claiming("intents").text().exits(2).says("made no operation").says("got 404");
    }

    fn a_command_that_pays_and_reports_failure_is_no_baseline() {
        let check = Check::of("pix", &["sh", "-c", r#""$0" as-shop pix; exit 3"#, &this_program()]);
        check.text().exits(2).says("exited 3").says("did not exit 0");
    }

    fn a_command_that_hangs_is_stopped_with_its_children() {
        let check = Check::of("pix", &["sh", "-c", LINGER]).with(&["--timeout", "5"]);
        check.text().exits(2).says("had not exited after 5 seconds");
        assert_all_gone(&pids(&check.home));
    }

    fn a_check_needs_nothing_running_and_leaves_no_file() {
        let check = Check::shop("pix").only("response_lost").reaching(&[]);
        check.text().exits(0).says("PASS: 2 passed");
        assert_eq!(files(&check.home), [""; 0]);
    }

    fn ctrl_c_leaves_no_process_and_no_file() {
        let check = Check::of("pix", &["sh", "-c", LINGER]).reaching(&[]);
        let process = check.process().spawn().unwrap();
        eventually("the command runs", || check.home.join("pids").exists().then_some(()));
        let mut started = pids(&check.home);
        started.push(postmaster(&check.home).expect("a private PostgreSQL"));

        kill_process(Pid::from_child(&process), Signal::INT).unwrap();
        Checked::from(process.wait_with_output().unwrap()).exits(130);
        assert_all_gone(&started);
        assert_eq!(files(&check.home), ["pids"]);
    }

    fn a_check_that_is_killed_outright_takes_its_command_with_it() {
        let check = Check::of("pix", &["sh", "-c", &format!("trap '' TERM; {LINGER}")]);
        let mut process = check.process().spawn().unwrap();
        eventually("the command runs", || check.home.join("pids").exists().then_some(()));
        process.kill().unwrap();
        process.wait().unwrap();
        assert_all_gone(&pids(&check.home));
    }

    fn a_command_that_times_out_may_tidy_up_even_behind_a_shell() {
        let script = r#"sh -c 'trap "sleep 0.5; touch tidied; exit" TERM; sleep 600 & wait'; true"#;
        let check = Check::of("pix", &["sh", "-c", script]).with(&["--timeout", "2"]);
        check.text().exits(2);
        assert_eq!(files(&check.home), ["tidied"]);
    }

    fn a_proxy_in_the_environment_is_not_used_for_the_gateway() {
        let script = r#"curl -sSf "$UMAVEZ_BASE_URL/transactions" -H "Authorization: Bearer $UMAVEZ_API_KEY"; echo "[$NO_PROXY]""#;
        let proxy = Receiver::start();
        let mut process = Check::of("pix", &["sh", "-c", script]).process();
        process.env("http_proxy", &proxy.url).env("no_proxy", "shop.test");
        Checked::from(process.output().unwrap()).says("called the gateway but made no operation").says("[shop.test,");
    }

    fn junit_holds_no_character_that_xml_forbids() {
        let check = Check::of("pix", &["printf", r"a\357\277\277b\357\277\276c\001d"]).with(&["--junit", "check.xml"]);
        check.text().exits(2);
        let xml = fs::read_to_string(check.home.join("check.xml")).unwrap();
        assert!(xml.contains("a\u{fffd}b\u{fffd}c") && !xml.contains('\x01'), "{xml:?}");
    }

    fn plain_http_needs_no_certificates() {
        let (app, check) = (TestApp::new(), Check::shop("pix").only("clean").reaching(&[]));
        fs::write(check.home.join("none.pem"), "").unwrap();
        let mut verdict = check.program(binary());
        verdict.args(["verdict", "--url", &app.target.urls[0], "--api-key", &app.api_key]);
        for (mut process, phrase) in [(check.process(), "PASS"), (verdict, "No payment was attempted")] {
            process.env("SSL_CERT_FILE", "none.pem").env("SSL_CERT_DIR", &check.home);
            Checked::from(process.output().unwrap()).says(phrase);
        }
    }

    fn a_borrowed_account_is_judged_only_on_what_the_check_adds_and_keeps_no_fault() {
        let app = TestApp::new();
        for key in ["old-t1", "old-t2"] {
            app.post(body::PIX_CHARGES, body::pix_charge(5990)).key(key).send().expect(201);
        }
        let check = Check::shop("pix").only("response_lost,in_flight,gateway_crash,client_killed,two_orders");
        check.reaching(&["--url", &app.target.urls[0], "--api-key", &app.api_key, "--settle", "0"]).json().is_spotless(&[]);
        assert_eq!(app.operations("pix_charge").len(), 2 + 1 + 4 + 2);
        assert!(app.list("/sandbox/v1/faults").is_empty());
    }

    fn the_command_gets_the_address_that_it_is_told_to_and_its_account_goes_afterwards() {
        let script = r#"echo "$UMAVEZ_API_KEY" > key; echo "$UMAVEZ_URL $UMAVEZ_BASE_URL""#;
        let check = Check::of("intents", &["sh", "-c", script]).with(&["--client-url", "http://gateway:9000/"]);
        check.text().says("http://gateway:9000 http://gateway:9000/api/v1");
        let key = fs::read_to_string(check.home.join("key")).unwrap();
        Target::shared().call("GET", "/sandbox/v1/account").api_key(key.trim()).send().expect(401);
    }

    fn a_wrong_credential_address_or_scenario_is_named() {
        let url = &Target::shared().urls[0];
        Check::shop("pix").reaching(&["--url", url, "--admin-token", "wrong"]).text().exits(2).says("--admin-token");
        Check::shop("pix").reaching(&["--url", url, "--api-key", "wrong"]).text().exits(2).says("--api-key");
        Check::shop("pix").reaching(&["--url", &format!("{url}/pix/v1")]).text().exits(2).says("no profile's prefix");
        Check::shop("pix").only("lost").text().exits(2).says("response_lost");
    }

    fn the_verdict_command_exits_by_the_result() {
        let (app, surroundings) = (TestApp::new(), Check::shop("pix"));
        let verdict = || -> Checked {
            let mut command = surroundings.program("umavez");
            command.args(["verdict", "--url", &app.target.urls[0], "--api-key", &app.api_key, "--junit", "verdict.xml"]);
            command.output().unwrap().into()
        };
        verdict().exits(2).says("No payment was attempted");
        let first = app.post(body::PIX_CHARGES, body::pix_charge(5990)).key("order-t1").send().data(201);
        verdict().exits(0).says("PASS");
        app.post(body::PIX_CHARGES, body::pix_charge(5990)).key("order-t2").send().expect(201);
        verdict().exits(1).says("duplicate_payment").says(&first.string("/id"));
        let xml = fs::read_to_string(surroundings.home.join("verdict.xml")).unwrap();
        assert!(xml.contains(r#"failures="1""#), "{xml}");
    }
}

fn files(folder: &Path) -> Vec<String> {
    fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect()
}

fn pids(home: &Path) -> Vec<String> {
    fs::read_to_string(home.join("pids")).unwrap().split_whitespace().map(String::from).collect()
}

fn postmaster(folder: &Path) -> Option<String> {
    match fs::read_to_string(folder.join("postmaster.pid")) {
        Ok(file) => file.lines().next().map(String::from),
        Err(_) => fs::read_dir(folder).ok()?.find_map(|entry| postmaster(&entry.ok()?.path())),
    }
}

/// A zombie has ended, and only waits for whoever adopted it to notice.
fn assert_all_gone(pids: &[String]) {
    for pid in pids {
        eventually(&format!("process {pid} ends"), || {
            let state = std::process::Command::new("ps")
                .args(["-o", "stat=", "-p", pid])
                .output()
                .unwrap()
                .stdout;
            matches!(state.trim_ascii().first(), None | Some(b'Z')).then_some(())
        });
    }
}
