//! `umavez check --html`.

use std::process::Command;

use super::*;

/// Pays with at most two tries, under the key that `$1` gives for each.
const CLIENT: &str = r#"for try in 1 2; do
    curl -sf "$UMAVEZ_BASE_URL/paymentintents" -H "Authorization: Bearer $UMAVEZ_API_KEY" -H "Idempotency-Key: $(eval "echo \"$1\"")" \
        --json '{"amount": 5990, "paymentMethod": "Pix", "customer": {"name": "A", "document": "12345678909"}}' && exit
done; echo '</pre><u id=x>'; exit 1"#;

/// The exit code and the report.
fn check(key: &str, scenarios: &str) -> (Option<i32>, String) {
    let (target, home) = (Target::shared(), scratch_dir());
    let mut check = Command::new(binary());
    check.args(["check", "--url", &target.urls[0], "--admin-token", &target.admin_token]);
    check.args(["--profile", "intents", "--scenario", scenarios, "--html", "out/check.html"]);
    check.args(["--", "sh", "-c", CLIENT, "sh", key]).current_dir(&home).env_clear();
    let output = check.env("PATH", std::env::var_os("PATH").unwrap()).output().unwrap();
    let report = std::fs::read_to_string(home.join("out/check.html"));
    (output.status.code(), report.unwrap_or_else(|_| panic!("{output:?}")))
}

#[test]
fn a_failure_has_its_timeline_and_its_cell_in_one_file_where_text_stays_text() {
    let place = "@POST:/api/v1/paymentintents";
    let scenarios = format!("response_lost,declined,response_lost{place}+response_lost{place}#1.2");
    let (code, report) = check("<u id=x>$UMAVEZ_ORDER_ID-$try", &scenarios);

    assert_eq!(code, Some(1), "{report}");
    let cause = text_of(&purchase_cards(&report)[0]);
    for words in [
        DOUBLE,
        "Key <u id=x>",
        "drop_response",
        "got no answer",
        "got 201",
        "R$ 59,90",
        "Fix",
        "--scenario",
    ] {
        assert!(cause.contains(words), "no {words} in {cause}");
    }
    for cell in [
        "clean, the whole run: pass in 1 of 1",
        "response_lost, POST /api/v1/paymentintents: fail in 1 of 1",
        "response_lost, response_lost: fail in 1 of 1",
    ] {
        assert!(report.contains(cell), "no {cell} in {report}");
    }
    for outside in ["<u id", "<script", "<link", " src=", " href=", "url(", "@import"] {
        assert!(!report.contains(outside), "{outside} in {report}");
    }
}

#[test]
fn a_pass_has_no_cause_and_says_what_was_not_tested() {
    let (code, report) = check("$UMAVEZ_ORDER_ID", "response_lost");

    assert_eq!((code, purchase_cards(&report).len()), (Some(0), 0), "{report}");
    assert!(report.contains("<title>Pass") && report.contains("Other sequences not tested"));
}
