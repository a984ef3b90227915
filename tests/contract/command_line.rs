//! Reports, exit codes, and what the command refuses to do.

use std::process::Stdio;
use std::sync::{Mutex, mpsc};

use super::front::{Front, answer, forward, header};
use super::wrong_servers::drop_key;
use super::*;

#[test]
fn a_difference_shows_its_exchange_without_the_api_key_or_the_card() {
    // It also repeats the request in its answer, as a careless mock might.
    let front = Front::start(|call| {
        let echo = json!({"key": header(&call, "api_key"), "note": "card 4242 4242 4242 4242 \u{1b}[2J<&>"});
        let (status, headers, body) = drop_key(call)?;
        Some((status, headers, body.replacen('{', &format!("{{\"echo\":{echo},"), 1)))
    });
    let (app, junit) = (TestApp::new(), scratch_dir().join("reports/contract.xml"));
    let options = format!("--profile charges --base-url {} --rule CH-1,CH-4,CH-5", front.url);
    let run = |more: &str| {
        let mut command = command(&format!("{options} {more}"));
        Run::of(command.env("UMAVEZ_API_KEY", &app.api_key).output().unwrap()).exits(1)
    };
    let (text, json) = (run(&format!("--junit {}", junit.display())).stdout, run("--json"));
    let xml = std::fs::read_to_string(junit).unwrap();

    for line in [
        "CH-1    documented  holds         With no key, or a blank one, a repeat pays again\n",
        "CH-4    documented  not testable  A key never expires (needs an admin token)\n",
        "CH-5    documented  differs       A replay has the first status and the current state\n",
        "CH-5 differs: a repeat gets the same resource and makes nothing (POST /charges): expected the id",
        &format!("  > POST {}/v1/charges\n", front.url),
        "  > Idempotency-Key: ",
        "\"cvv\":[hidden],\"exp_month\":[hidden]",
        "  < 201\n  < {\"echo\":{\"key\":\"[API key]\",\"note\":\"card [hidden] ",
        "charges: 1 hold, 1 differ, 1 not testable.\n",
    ] {
        assert!(text.contains(line), "no {line:?} in\n{text}");
    }
    json.report().has(json!({"result": "fail", "profiles": [{"profile": "charges"}]}));
    let rule = json.rule("CH-5");
    rule.has(json!({"evidence": ["documented"], "result": "differs"}));
    rule["checks"][1]
        .has(json!({"exchanges": [{"response": {"line": "201"}}, {"response": {"line": "201"}}]}));
    for part in [
        r#"<testsuite name="charges CH-1" tests="3" skipped="0" errors="0" failures="0""#,
        r#"<testsuite name="charges CH-5" tests="4" skipped="1" errors="0" failures="3""#,
        r#"<skipped message="needs an admin token""#,
        r#"<failure message="expected the id"#,
    ] {
        assert!(xml.contains(part), "no {part:?} in\n{xml}");
    }
    for report in [&text, &json.stdout, &xml] {
        for secret in [&app.api_key, body::APPROVED, "4242 4242", "\"123\"", "\u{1b}"] {
            assert!(!report.contains(secret), "{secret:?} in\n{report}");
        }
    }
}

#[test]
fn a_live_key_or_a_mistake_in_the_options_is_refused_before_anything_is_sent() {
    let front = Front::start(|_| answer(400, json!({})));
    let aimed = format!("--profile stripe --base-url {}", front.url);
    for (line, words) in [
        (format!("{aimed} --api-key sk_live_51abc"), "looks like a live one"),
        (format!("{aimed} --api-key nyx-PROD-7"), "looks like a live one"),
        (format!("{aimed} --api-key APP_USR-123-456"), "looks like a live one"),
        (format!("{aimed} --api-key chave-é"), "--api-key must be printable ASCII"),
        (
            format!("{aimed} --api-key sk_test_1 --rule CH-5"),
            "no rule of the chosen profiles is named \"CH-5\"",
        ),
        (format!("{aimed} --api-key sk_test_1 --skip STR,all"), "leaves no rule"),
        (aimed.clone(), "--api-key"),
        ("--profile stripe --api-key sk_test_1".into(), "--base-url"),
        (format!("--profile strip --base-url {} --api-key sk_test_1", front.url), "mercadopago"),
        (format!("{aimed}?a=b --api-key sk_test_1"), "no query"),
    ] {
        // The other commands' address is no default for this one.
        let run = Run::of(command(&line).env("UMAVEZ_URL", &front.url).output().unwrap()).exits(2);
        assert!(
            run.stderr.contains(words) && !run.stderr.contains("51abc"),
            "{line}: {}",
            run.stderr
        );
    }
    assert_eq!(front.requests(), [""; 0]);
}

#[test]
fn a_run_that_cannot_begin_exits_2_and_says_why() {
    let url = &Target::shared().urls[0];
    let (silent, empty) = (Front::start(|_| None), Front::start(|_| answer(404, json!({}))));
    for (options, words) in [
        (format!("{url} --api-key sk_test_nobody"), "refused the API key"),
        (format!("{url} --admin-token admin_test_wrong"), "refused the admin token"),
        (format!("{} --api-key sk_test_1", silent.url), "got no answer"),
        (format!("{} --api-key sk_test_1", empty.url), "lacks this profile's routes"),
    ] {
        let run = contract(&format!("--profile pix --base-url {options}")).exits(2);
        assert!(run.stderr.contains(words), "{options}: {}", run.stderr);
    }
}

#[test]
fn a_server_that_takes_no_payment_is_inconclusive_and_no_rule_is_blamed() {
    let front = Front::start(|_| answer(400, json!({"parameter": "customer.phone"})));
    let junit = scratch_dir().join("contract.xml");
    let options = format!("--api-key sk_test_1 --junit {}", junit.display());
    let text =
        contract(&format!("--profile charges --base-url {} {options}", front.url)).exits(2).stdout;

    assert!(
        text.contains("Inconclusive") && text.contains("  < {\"parameter\":\"customer.phone\"}"),
        "{text}"
    );
    assert!(text.contains("charges: 0 hold, 0 differ"), "{text}");
    assert!(
        std::fs::read_to_string(junit)
            .unwrap()
            .contains("<error message=\"a check that the others rest on")
    );
}

#[test]
fn no_credential_goes_to_a_redirects_address_and_no_admin_token_to_a_stranger() {
    let elsewhere = Front::start(|_| answer(400, json!({})));
    let location = format!("{}/v1/charges", elsewhere.url);
    let front = Front::start(move |_| {
        Some((307, vec![("Location".into(), location.clone())], String::new()))
    });
    let run = contract(&format!("--profile charges --base-url {} --api-key sk_test_1", front.url))
        .exits(2);
    assert!(run.stderr.contains("a redirect is never followed"), "{}", run.stderr);
    assert_eq!(elsewhere.requests(), [""; 0]);

    let stranger = Front::start(|call| {
        assert_eq!(header(&call, "Authorization"), None);
        answer(200, json!([]))
    });
    let run = contract(&format!("--profile pix --base-url {} --admin-token admin_1", stranger.url))
        .exits(2);
    assert!(run.stderr.contains("the admin token was not sent"), "{}", run.stderr);
    assert_eq!(stranger.requests(), ["GET /profiles.json"]);
}

#[test]
fn an_answer_in_live_mode_ends_the_run_at_once() {
    let front = Front::start(|call| match call.method.as_str() {
        "POST" if call.body.is_empty() => answer(400, json!({})),
        "POST" => answer(200, json!({"id": "pi_1", "livemode": true})),
        _ => answer(200, json!({"data": []})),
    });
    let run = contract(&format!("--profile stripe --base-url {} --api-key opaque-key", front.url))
        .exits(2);

    assert!(run.stdout.contains("was answered in live mode"), "{}", run.stdout);
    assert_eq!(front.requests().iter().filter(|line| line.starts_with("POST")).count(), 2);
}

#[test]
fn an_api_key_on_the_command_line_outranks_an_admin_token_in_the_environment() {
    let (app, front) = (TestApp::new(), Front::start(|call| forward(&call)));
    let line = format!("--profile charges --rule CH-5 --base-url {}", front.url);
    let run = |mut command: Command| {
        Run::of(command.env("UMAVEZ_ADMIN_TOKEN", "admin_test_wrong").output().unwrap())
    };
    run(command(&format!("{line} --api-key {}", app.api_key))).exits(0);

    let mut both_in_environment = command(&line);
    both_in_environment.env("UMAVEZ_API_KEY", &app.api_key);
    assert!(run(both_in_environment).exits(2).stderr.contains("refused the admin token"));
}

#[test]
fn an_interrupted_run_deletes_its_accounts() {
    let (paying, has_begun) = mpsc::channel();
    let paying = Mutex::new(paying);
    let front = Front::start(move |call| {
        if call.path.ends_with("/pay") {
            let _ = paying.lock().unwrap().send(());
        }
        forward(&call)
    });
    let token = Target::shared().admin_token;
    let mut command =
        command(&format!("--profile charges --base-url {} --admin-token {token}", front.url));
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    has_begun.recv_timeout(PATIENCE).unwrap();
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), Signal::INT).unwrap();
    Run::of(child.wait_with_output().unwrap()).exits(130);

    let count =
        |start: &str| front.requests().iter().filter(|line| line.starts_with(start)).count();
    assert!(count("POST /sandbox/v1/accounts") > 1);
    assert_eq!(count("DELETE /sandbox/v1/accounts/"), count("POST /sandbox/v1/accounts"));
}
