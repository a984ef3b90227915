//! What a kill reaches, what is read of the user's programs, and what of theirs may reach a report.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::harness::{Json, Stack, TestApp, eventually};
use crate::run::{Check, Checked, this_program};

/// It saves its order only after the answer. The lock makes a rerun wait for a run that was not killed.
const SAVES_TOO_LATE: &str = r#"exec 9> "lock-$UMAVEZ_ORDER_ID"; flock 9
    [ -e "paid-$UMAVEZ_ORDER_ID" ] || { "$1" as-shop pix new-key-per-run && touch "paid-$UMAVEZ_ORDER_ID"; }"#;

/// It starts a daemon that ignores SIGTERM, and goes on once the daemon has noted its id.
const STARTS_A_DAEMON: &str = r#"(setsid sh -c 'trap "" TERM; ln -s $$ daemon; exec sleep 60' > /dev/null 2>&1 &)
    until [ -L daemon ]; do sleep 0.05; done"#;

const PAYS: &str = r#"pay() { curl -fsS "$@" "$UMAVEZ_BASE_URL/transactions" -H "Authorization: Bearer $UMAVEZ_API_KEY" \
    -H "Idempotency-Key: $UMAVEZ_ORDER_ID" --json '{"amount": 25.5, "payer": {"name": "Cliente Teste", "document": "12345678909"}}'; }"#;

const NOT_TESTED: &str = "a killed client not tested";

tests! {
    fn a_kill_reaches_a_client_that_has_left_its_process_group() {
        for wrapped in ["timeout 50 CLIENT", "setsid CLIENT; exit", "(setsid CLIENT &) | cat"] {
            let script = wrapped.replace("CLIENT", r#"sh client.sh "$0""#);
            let check = Check::of("pix", &["sh", "-c", &format!("{script}; exit"), &this_program()]).only("client_killed");
            fs::write(check.home.join("client.sh"), SAVES_TOO_LATE).unwrap();
            check.text().exits(1).says("FAIL client_killed").says("duplicate_payment");
        }
    }

    fn a_client_that_keeps_its_connection_after_the_kill_is_untested() {
        let check = in_a_container(&format!("{PAYS}; pay")).only("client_killed,killed_at_request,double_click");
        let checked = check.json();
        checked.is_spotless(&["client_killed /pix/v1/transactions", "killed_at_request /pix/v1/transactions"]).says(NOT_TESTED);
    }

    /// With `--settle`, the kill comes a second after the hit, when this client has closed its connection.
    fn a_client_that_goes_on_asking_after_the_kill_is_untested() {
        let asks = r#"for _ in $(seq 50); do
            curl -s "$UMAVEZ_BASE_URL/transactions" -H "Authorization: Bearer $UMAVEZ_API_KEY"; sleep 0.1; done"#;
        let check = in_a_container(&format!("{PAYS}; pay --max-time 0.5 || {{ {asks}; pay; }}"));
        check.only("client_killed").with(&["--settle", "1"]).text().exits(2).says("skipped: the kill did not reach the client");
    }

    fn a_client_that_the_kill_reaches_is_tested() {
        let checked = Check::shop("pix").only("client_killed,killed_at_request").json();
        assert!(!checked.is_spotless(&[]).stdout.contains(NOT_TESTED), "{checked:?}");
    }

    fn a_daemon_outlives_neither_its_command_nor_the_timeout() {
        for (rest, options) in [("exit", &[][..]), ("sleep 60", &["--timeout", "5"])] {
            let check = Check::of("pix", &["sh", "-c", &format!("{STARTS_A_DAEMON}; {rest}")]).with(options);
            check.text().exits(2);
            assert!(!daemon_runs(&check), "{rest}");
        }
    }

    fn a_daemon_does_not_outlive_a_killed_check() {
        let check = Check::of("pix", &["sh", "-c", &format!("{STARTS_A_DAEMON}; sleep 60")]);
        let mut process = check.process().spawn().unwrap();
        eventually("the daemon runs", || check.home.join("daemon").is_symlink().then_some(()));
        process.kill().unwrap();
        process.wait().unwrap();
        eventually("the daemon ends", || (!daemon_runs(&check)).then_some(()));
    }

    fn a_long_state_is_read_whole_and_apart_from_standard_error() {
        let state = r#"printf '{"status": "paid", "fulfilled": 2, "log": "%0500000d' 0; echo '100%' >&2
            echo '", "shipment": {"status": "paid"}}'"#;
        with_state(state).json().finds(&["fulfilled_twice"]);
    }

    fn a_state_that_is_too_long_cut_short_or_malformed_is_refused() {
        for (state, says) in [
            (r#"printf '{"status": "paid"}'; yes ' '"#, "longer than the limit of 4 MiB"),
            (r#"printf '{"fulfilled": 2, "shipment": {"status": "paid"}, "sta'"#, "is cut short"),
            (r#"echo '{"fulfilled": 2, "total": NaN, "shipment": {"status": "paid"}}'"#, "is not valid JSON"),
        ] {
            with_state(state).with(&["--timeout", "20"]).text().exits(2).says(says);
        }
    }

    fn no_report_holds_the_key_or_the_webhook_secret() {
        let app = TestApp::new();
        let key = &app.api_key;
        let secret = app.get("/sandbox/v1/account").expect(200).string("/webhookSecret");
        let prints = r#"echo "key $UMAVEZ_API_KEY, secret $UMAVEZ_WEBHOOK_SECRET"; printf '%s:' "$UMAVEZ_API_KEY" | base64
            echo "$UMAVEZ_API_KEY" | grep --color=always test; exit 1"#;
        // The key lies across each of the two places where long output is cut.
        let at_the_cuts = r#"printf '%04076d%s%09000d%s%04076d' 0 "$UMAVEZ_API_KEY" 0 "$UMAVEZ_API_KEY" 0"#;
        let in_words = format!("KEY={key} SECRET='{secret}' true");
        for check in [
            Check::of("pix", &["sh", "-c", prints]),
            Check::of("pix", &["sh", "-c", at_the_cuts]),
            Check::of("pix", &["sh", "-c", &in_words]),
            Check::of("pix", &[&in_words]),
            Check::shop("pix").with(&["--start", &format!("{prints}; {in_words}")]),
            Check::shop("pix").with(&["--state", &format!("printf '%0270d' 0; {prints}")]),
        ] {
            let check = check.reaching(&["--url", &app.target.urls[0], "--api-key", key, "--settle", "0"]);
            let in_base64 = BASE64_STANDARD.encode(key);
            assert_no_report_holds(check, &[&key[..18], &key[key.len() - 16..], &in_base64[..24], &secret]);
        }
    }

    fn the_repeat_line_reads_a_credential_in_the_command_from_its_variable() {
        let token = "a_token_of_our_own";
        let gateway = Stack::shared().database.serve().args(&["--admin-token", token]).start();
        let options = ["--url", &gateway.url, "--admin-token", token];
        let words = ["sh", "-c", r#"printf %s "$0" | tee given"#, &format!("it's {token}!")];
        assert_no_report_holds(Check::of("pix", &words).reaching(&options), &[token]);

        let check = Check::of("pix", &words).reaching(&options);
        let report = check.text().stdout;
        let repeat = report.lines().find_map(|line| line.trim().strip_prefix("Repeat")).unwrap();
        fs::remove_file(check.home.join("given")).unwrap();
        check.program("sh").args(["-c", repeat]).env("UMAVEZ_ADMIN_TOKEN", token).output().unwrap();
        assert_eq!(fs::read_to_string(check.home.join("given")).unwrap(), words[3]);
    }

    fn a_file_saved_with_crlf_runs_its_lines_and_writes_to_the_home_folder() {
        let check = Check::of("pix", &[]).only("clean");
        let file = format!("junit = '~/x.xml'\nhtml = '~/out/x.html'\ncommand = '''\ncd .\n\"{}\" as-shop \\\n  pix\n'''\n", this_program());
        fs::write(check.home.join("umavez.toml"), file.replace('\n', "\r\n")).unwrap();
        check.text().exits(0);
        assert!(check.home.join("x.xml").exists() && check.home.join("out/x.html").exists());
    }

    fn every_option_that_takes_a_path_reads_a_tilde_as_the_home_folder() {
        let (app, check) = (TestApp::new(), Check::shop("pix"));
        let (url, key) = (&app.target.urls[0], &app.api_key);
        let run = |words: &str| Checked::from(check.program("umavez").args(words.split(' ')).output().unwrap());
        run(&format!("verdict --url {url} --api-key {key} --junit ~/verdict.xml"));
        run(&format!("verdict --url {url} --api-key {key} --junit ~other/verdict.xml")).exits(2).says("only ~/ stands for");
        run(&format!("contract --profile pix --base-url {url} --api-key {key} --junit ~other/x.xml")).says("only ~/ stands for");

        let mut serve = check.program("umavez");
        serve.args(["serve", "--listen=127.0.0.1:0", "--tls-listen=127.0.0.1:0", "--tls-dir=~/tls"]);
        let mut serve = serve.env("UMAVEZ_DATA_DIR", "~/data").spawn().unwrap();
        BufReader::new(serve.stdout.as_mut().unwrap()).lines().next();
        rustix::process::kill_process(rustix::process::Pid::from_child(&serve), rustix::process::Signal::TERM).unwrap();
        serve.wait().unwrap();
        let made = ["verdict.xml", "tls/ca.pem", "data", "~", "~other"].map(|name| check.home.join(name).exists());
        assert_eq!(made, [true, true, true, false, false]);
    }
}

fn with_state(state: &str) -> Check {
    Check::shop("intent").only("clean").with(&["--settle", "0", "--state", state])
}

/// As with `docker run`, the command only asks an engine to run the script, and waits for its end.
fn in_a_container(script: &str) -> Check {
    let (engine, script) = (TcpListener::bind("127.0.0.1:0").unwrap(), script.to_owned());
    let address = engine.local_addr().unwrap();
    std::thread::spawn(move || {
        for stream in engine.incoming().flatten() {
            let mut client = Command::new("sh");
            client.args(["-c", &script]);
            std::thread::spawn(move || {
                let head = BufReader::new(&stream).lines().map_while(Result::ok);
                for line in head.take_while(|line| !line.is_empty()) {
                    client.envs(
                        line.split_once(": ").filter(|(name, _)| name.starts_with("UMAVEZ_")),
                    );
                }
                let status = if client.output().unwrap().status.success() { 204 } else { 500 };
                let _ = write!(&stream, "HTTP/1.1 {status} Done\r\nContent-Length: 0\r\n\r\n");
            });
        }
    });
    let variables = ["BASE_URL", "API_KEY", "ORDER_ID"]
        .map(|name| format!(r#"-H "UMAVEZ_{name}: $UMAVEZ_{name}""#));
    Check::of("pix", &["sh", "-c", &format!("curl -fsS {} http://{address}/", variables.join(" "))])
}

fn daemon_runs(check: &Check) -> bool {
    let id = fs::read_link(check.home.join("daemon")).unwrap();
    Command::new("ps").arg("-p").arg(id).output().unwrap().status.success()
}

#[track_caller]
fn assert_no_report_holds(check: Check, secrets: &[&str]) {
    let check = check.with(&["--json", "--junit", "report.xml", "--html", "report.html"]);
    let checked = check.text();
    checked.exits(2).says("Repeat");
    let [xml, html] = ["report.xml", "report.html"]
        .map(|name| fs::read_to_string(check.home.join(name)).unwrap());
    for report in [&checked.stderr, &checked.stdout, &xml, &html] {
        assert!(
            !secrets.iter().any(|secret| report.contains(secret)),
            "one of {secrets:?} is in {report}"
        );
    }
}
