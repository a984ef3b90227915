//! A database with everything in every state, beside what its release answered. record.py makes both.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::harness::*;

const RELEASES: [&str; 2] = ["0.1.0", "0.2.0"];
const API_KEY: &str = "sk_test_stored";

/// A release's database and answers. Its webhooks now go to `receiver`.
struct Recording {
    database: Database,
    receiver: Receiver,
    answers: Value,
    old_receiver_url: String,
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn unzip(release: &str, extension: &str) -> String {
    let path = repository().join(format!("tests/stored/{release}-whole.{extension}.gz"));
    String::from_utf8(Command::new("gzip").arg("-dc").arg(path).output().unwrap().stdout).unwrap()
}

/// Whether CHANGELOG.md says that this field has another word in `now` than it had.
fn is_renamed(name: &str, then: &Value, now: &Value) -> bool {
    match (name, then.as_str(), now[name].as_str()) {
        ("status_detail", Some("canceled"), Some("canceled_transaction"))
        | ("cancellation_reason", Some("automatic"), Some("expired")) => true,
        // The control API gives these profiles' own words. An operation's `standing` must still be the same.
        ("status", ..) => {
            now.get("standing").is_some()
                && (now["profile"] == "stripe" || now["profile"] == "mercadopago")
        }
        _ => false,
    }
}

/// Where `now` first lacks something that `then` had. A new field is no difference.
fn difference(then: &Value, now: Option<&Value>) -> Option<String> {
    match (then, now) {
        (Value::Object(fields), Some(now @ Value::Object(_))) => fields
            .iter()
            .filter(|(name, then)| !is_renamed(name, then, now))
            .find_map(|(name, then)| Some(format!("/{name}{}", difference(then, now.get(name))?))),
        (Value::Array(then), Some(Value::Array(now))) if then.len() == now.len() => (0..then.len())
            .find_map(|at| Some(format!("/{at}{}", difference(&then[at], now.get(at))?))),
        (_, Some(now)) if now.includes(then) => None,
        (_, Some(now)) => Some(format!(" was {then}, and is {now}")),
        (_, None) => Some(format!(" was {then}, and is missing")),
    }
}

impl Recording {
    fn restore(release: &str) -> Self {
        let (database, receiver) = (Database::start(), Receiver::start());
        let answers = unzip(release, "json");
        let old = serde_json::from_str::<Value>(&answers).unwrap().string("/receiverUrl");
        database.restore(&unzip(release, "sql").replace(&old, &receiver.url));
        let answers = serde_json::from_str(&answers.replace(&old, &receiver.url)).unwrap();
        Self { database, receiver, answers, old_receiver_url: old }
    }

    fn serve(&self) -> Serve {
        self.database.serve().args(&["--public-url", &self.answers.string("/publicUrl")])
    }

    /// Sends one list of recorded requests again, and fails on every answer that has changed.
    fn repeat(&self, app: &TestApp, list: &str) {
        let changed = |then: &Value| {
            let path = then.string("/path");
            let mut call = match then["body"].as_str() {
                // A fingerprint covers the address that the request had then.
                Some(body) => app
                    .call("POST", &path)
                    .raw(body.replace(&self.receiver.url, &self.old_receiver_url)),
                None => app.call("GET", &path),
            };
            if Profile::of(&path) == Some(Profile::Stripe) {
                call = call.header("Content-Type", "application/x-www-form-urlencoded");
            }
            if let Some(key) = then["key"].as_str() {
                call = call.key(key);
            }
            let reply = call.send();
            let change = match &then["answer"] {
                _ if then["status"] != reply.status => format!("was {}: {reply:?}", then["status"]),
                Value::Null => return None,
                // An error keeps its code, and may be worded anew.
                error if reply.status >= 400 => {
                    let code = [
                        "/parameter",
                        "/error/code",
                        "/error/type",
                        "/errors/0/code",
                        "/error",
                        "/type",
                    ]
                    .iter()
                    .find_map(|at| error.pointer(at));
                    difference(code.unwrap(), Some(&json!(reply.error().0)))?
                }
                answer => difference(answer, Some(&reply.json))?,
            };
            Some(format!("{} {path}: {change:.600}", call.method))
        };
        let requests = self.answers.list(list);
        let changes = Vec::from_iter(requests.iter().filter_map(changed));
        assert!(!requests.is_empty() && changes.is_empty(), "{list}:\n{}", changes.join("\n"));
    }

    fn assert_opens_whole(&self) {
        let gateway = self.serve().start();
        let app = TestApp::existing(Target::of(&gateway), API_KEY);
        let accounts = app.target.admin("GET", "/sandbox/v1/accounts").send();
        assert_eq!(accounts.expect(200), self.answers["accounts"]);
        let findings = |verdict: &Value| {
            let essence = |finding: &Value| json!([finding["rule"], finding["requestIds"]]);
            // Release 0.1.0 did not have this warning.
            let is_comparable = |finding: &&Value| finding["rule"] != "reference_reused";
            let findings = verdict.list("/findings");
            let findings = findings.iter().filter(is_comparable);
            (verdict.string("/result"), Vec::from_iter(findings.map(essence)))
        };
        let verdict = app.get("/sandbox/v1/verdict").expect(200);
        assert_eq!(findings(&verdict), findings(&self.answers["verdict"]));
        let mut unsent = app.events();
        unsent.retain(|event| event["status"] == "pending" || event["status"] == "held");

        self.repeat(&app, "/lookups");
        let operations = app.list("/sandbox/v1/operations");
        self.repeat(&app, "/replays");
        assert_eq!(app.list("/sandbox/v1/operations"), operations, "a replay changes nothing");
        for link in operations.iter().filter_map(|operation| operation["payerUrl"].as_str()) {
            assert_eq!(app.visit("GET", link).send().status, 200, "{link}");
        }

        app.advance(LEASE);
        self.repeat(&app, "/sequels");
        app.advance(30 * DAY);
        let ending = json!(app.list("/sandbox/v1/operations"));
        assert_eq!(difference(&self.answers["ending"], Some(&ending)), None);
        for operation in ending.list("") {
            let is_open =
                operation["standing"] == "payable" || operation["standing"] == "undecided";
            assert!(!is_open || operation["kind"] == "charge", "{operation}");
        }
        assert_eq!(app.balance(), self.answers.int("/balanceCents"));
        let delivered = self.receiver.deliveries();
        assert!(unsent.len() >= 2, "one that is being retried, and one that is held");
        for event in unsent {
            assert!(delivered.iter().any(|delivery| delivery.json == event["body"]), "{event}");
        }
        assert_eq!(self.database.query("SELECT count(*) FROM umavez.jobs"), "0");
    }
}

#[test]
fn after_an_upgrade_every_answer_is_the_same_every_key_replays_and_every_open_payment_ends() {
    for release in RELEASES {
        Recording::restore(release).assert_opens_whole();
    }
}

#[test]
fn an_upgrade_that_is_killed_in_each_migration_loses_nothing() {
    let recording = Recording::restore(RELEASES[0]);
    let database = &recording.database;
    let applied = || database.query("SELECT max(version) FROM umavez._sqlx_migrations");
    let contents =
        || database.dump().lines().filter(|line| !line.contains("restrict ")).collect::<String>();
    let files = repository().join("migrations").read_dir().unwrap();
    let mut versions = Vec::from_iter(
        files.map(|file| file.unwrap().file_name().to_str().unwrap()[..4].parse::<u32>().unwrap()),
    );
    versions.sort();
    let (released, before) = (applied().parse().unwrap(), contents());
    versions.retain(|version| *version >= released);
    assert!(versions.len() > 1);

    for pair in versions.windows(2) {
        // A migration records itself last, so this stops it with all of its work done and none committed.
        let rival = database.session(&format!(
            "BEGIN; INSERT INTO _sqlx_migrations VALUES ({}, '', now(), true, '', 0) RETURNING 1;",
            pair[1]
        ));
        let mut gateway = recording.serve().spawn();
        database.wait_for_blocked_gateway();
        gateway.kill();
        drop(rival);
        eventually("PostgreSQL notices", || (database.open_transactions() == 0).then_some(()));

        assert_eq!(applied(), pair[0].to_string());
        assert!(pair[0] != released || contents() == before, "the first migration left a trace");
    }
    recording.assert_opens_whole();
}

#[test]
fn an_upgraded_default_account_takes_a_new_key() {
    let recording = Recording::restore(RELEASES[0]);
    let gateway = recording.serve().args(&["--api-key", "sk_test_new"]).start();
    let account = Target::of(&gateway).call("GET", "/sandbox/v1/account");

    let oldest = recording.answers.list("/accounts/data").pop().unwrap();
    account.api_key("sk_test_new").send().expect(200).has(json!({"id": oldest["id"]}));
    account.api_key("sk_test_demo").send().refused(401);
    account.api_key(API_KEY).send().expect(200);
}
