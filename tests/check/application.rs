//! The example shop, with its worker and webhooks, as it is and with one bug planted in it.

use std::fs;
use std::path::Path;
use std::process::Child;

use crate::harness::{Json, Target, TestApp, eventually, json};
use crate::run::{Check, Checked};

const INTENTS: &str = "POST:/api/v1/paymentintents";

/// The handler pays the seller their share, under the key that `KEY` stands for.
const PAYS_THE_SELLER: (&str, &str) = (
    r#"orders.record(event["data"])"#,
    r#"orders.record(event["data"]); event["type"].endswith("succeeded") and worker.call("/withdrawals", KEY, {"amount": 500, "pixKey": "loja@example.com"})"#,
);

/// A copy of the shop in a folder of its own.
struct Shop(Check);

impl Shop {
    /// Each edit replaces text that is in exactly one of its files.
    fn with(edits: &[(&str, &str)]) -> Self {
        let check = Check::shop("intent");
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/shop");
        let mut files = ["app.py", "orders.py", "worker.py", "umavez.toml"]
            .map(|name| (name, fs::read_to_string(source.join(name)).unwrap()));
        for (old, new) in edits {
            let [(_, text)] =
                &mut Vec::from_iter(files.iter_mut().filter(|(_, text)| text.contains(old)))[..]
            else {
                panic!("{old}")
            };
            *text = text.replace(old, new);
        }
        files.iter().for_each(|(name, text)| fs::write(check.home.join(name), text).unwrap());
        Self(check)
    }

    fn check(&self, scenario: &str) -> Checked {
        self.check_with(scenario, &["--admin-token", &Target::shared().admin_token])
    }

    fn check_with(&self, scenario: &str, options: &[&str]) -> Checked {
        self.run(&[&["--scenario", scenario], options].concat())
    }

    fn run(&self, options: &[&str]) -> Checked {
        let mut command = self.0.program("umavez");
        command.args(["check", "--json", "--url", &Target::shared().urls[0]]);
        command.args(options).output().unwrap().into()
    }
}

/// Kills the application that a test started itself.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Checks a shop that is already running, whose worker backs off for 3 seconds.
fn check_running(edits: &[(&str, &str)], scenario: &str, options: &[&str]) -> Checked {
    let slower = [
        ("PAUSE_SECONDS = 1", "PAUSE_SECONDS = 3"),
        ("    ThreadingHTTPServer((", "    server = ThreadingHTTPServer(("),
        (
            ".serve_forever()",
            "; os.symlink(str(server.server_port), 'port'); server.serve_forever()",
        ),
    ];
    let (shop, app) = (Shop::with(&[edits, &slower].concat()), TestApp::new());
    fs::remove_file(shop.0.home.join("umavez.toml")).unwrap();
    let mut start = shop.0.program("python3");
    start
        .arg("app.py")
        .env("UMAVEZ_APP_PORT", "0")
        .env("UMAVEZ_API_KEY", &app.api_key)
        .env("UMAVEZ_BASE_URL", format!("{}/api/v1", app.target.urls[0]));
    let _running = Running(start.spawn().unwrap());
    let port = eventually("the shop listens", || fs::read_link(shop.0.home.join("port")).ok());
    let order =
        format!("curl -fsS -X POST http://127.0.0.1:{}/orders/$UMAVEZ_ORDER_ID", port.display());
    shop.check_with(
        scenario,
        &[options, &["--profile", "intents", "--api-key", &app.api_key, "--", "sh", "-c", &order]]
            .concat(),
    )
}

const BY_PIX: [(&str, &str); 2] =
    [(r#""CreditCard""#, r#""Pix""#), (r#""cardToken": token["id"],"#, "")];
const ALWAYS_CHARGES: (&str, &str) = ("return dict(intent)", "pass");
const RANDOM_KEY: (&str, &str) = (
    r#"call("/paymentintents", order.reference"#,
    r#"call("/paymentintents", os.urandom(8).hex()"#,
);

tests! {
    fn the_example_shop_passes() {
        let steps = "client_killed,late_decline,outage_after_commit,lookup_outage,reload_while_open,webhook_duplicate,\
                     webhook_early,webhook_forged,webhook_lost,killed_after_webhook,webhook_after_restart";
        let overtaken = format!("declined@{INTENTS}+webhook_late@payment_intent.failed");
        Shop::with(&[]).check(&format!("{steps},{overtaken}")).is_spotless(&[]);
    }

    /// pagarme/pagarme-magento#229
    fn shipping_on_an_undecided_payment_fails() {
        let shop = Shop::with(&[(r#"== "Succeeded""#, r#"in ("Succeeded", "Processing")"#)]);
        shop.check("late_decline").finds(&["payment_missing"]).says("-- shop: paid, fulfilled 1 -- the payment intent fails");
    }

    /// paghiper/whmcs#54
    fn shipping_on_each_delivery_fails() {
        let shop = Shop::with(&[("if paid.rowcount == 1:", "if 'event' in intent:"), (r#"(event["data"])"#, r#"(event["data"] | {"event": 1})"#)]);
        shop.check("webhook_repeated").finds(&["fulfilled_twice"]).says("-- webhook payment_intent.succeeded: 200");
    }

    /// r-martins/PagSeguro-Magento-Transparente#215
    fn paying_the_seller_on_each_delivery_pays_twice() {
        let shop = |key| Shop::with(&[PAYS_THE_SELLER, (", KEY,", key)]);
        shop(", worker.os.urandom(8).hex(),").check("webhook_repeated").exits(1).says("Fix An event comes at least once");
        shop(r#", event["data"]["reference"],"#).check("webhook_repeated").is_spotless(&[]);
    }

    /// pagarme/pagarme-js#362
    fn letting_a_stale_event_undo_a_payment_fails() {
        let shop = Shop::with(&[("AND attempt = ? AND status = 'pending'", "AND ?")]);
        shop.check(&format!("declined@{INTENTS}+webhook_late@payment_intent.failed")).finds(&["paid_order_failed"]);
    }

    fn a_timely_event_does_not_hide_an_order_that_is_failed_while_in_doubt() {
        let fails = r#"orders.record({"reference": order.reference, "status": "Failed"})"#;
        let shop = Shop::with(&[(r#"print(f"order {order.id}: {error}", flush=True)"#, fails)]);
        let lost = format!("response_lost@{INTENTS}");
        let searched = shop.run(&["--depth", "1", "--admin-token", &Target::shared().admin_token]);
        let free = format!("{lost}+webhook_lost@payment_intent.succeeded");
        let found = searched.exits(1).scenarios().into_iter().find(|each| each["sequence"] == free.as_str());
        found.expect("losing the event costs no depth").has(json!({"result": "fail"}));
    }

    fn paying_the_seller_before_the_payment_is_decided_fails() {
        let pays = r#"orders.record(charge(order)); call("/withdrawals", order.id, {"amount": 500, "pixKey": "loja@example.com"})"#;
        let shop = Shop::with(&[("orders.record(charge(order))", pays)]);
        shop.check("late_decline@POST:/api/v1/paymentintents").finds(&["payment_missing"]).says("paid out R$ 5,00");
    }

    fn believing_a_forged_event_fails() {
        let shop = Shop::with(&[("elif self.is_signed(body):", "elif True:")]);
        shop.check("webhook_forged").finds(&["payment_missing"]).says("Fix Check each event's signature");
    }

    fn acknowledging_an_event_and_dropping_it_fails() {
        Shop::with(&[(r#"orders.record(event["data"])"#, "pass")]).check("late_approval").finds(&["order_left_pending"]);
    }

    fn the_payer_pays_a_pix_or_lets_it_expire() {
        Shop::with(&BY_PIX).check("payment_expired,reload_while_open,webhook_early,webhook_forged").is_spotless(&[]);
    }

    fn a_second_pix_on_a_reload_before_the_payer_pays_fails() {
        let shop = Shop::with(&[BY_PIX[0], BY_PIX[1], ("attempt + (status = 'failed')", "attempt + 1")]);
        shop.check("reload").exits(0);
        shop.check("reload_while_open").finds(&["duplicate_payment"]).says("Fix An operation that is undecided or unpaid");
    }

    /// duncanmcclean/statamic-cargo#190
    fn dropping_an_event_that_comes_before_the_payment_is_saved_fails() {
        let saves = ("orders.record(charge(order))", r#"intent = charge(order); os.mkdir(intent["id"]); return orders.record(intent)"#);
        let looks = (r#".startswith("payment_intent.")"#, r#" and os.path.exists(event["data"]["id"])"#);
        Shop::with(&[BY_PIX[0], BY_PIX[1], saves, looks]).check("webhook_early").finds(&["order_left_pending"]);
    }

    fn believing_an_event_with_no_signature_fails() {
        let shop = Shop::with(&[("elif self.is_signed(body):", r#"elif "webhook-signature" not in self.headers or self.is_signed(body):"#)]);
        shop.check("webhook_forged").finds(&["payment_missing"]).says("forged webhooks say paid: 401 and 200");
    }

    fn what_a_handler_keeps_only_in_memory_is_lost_in_a_crash() {
        let queues = Shop::with(&[(r#"orders.record(event["data"])"#, "pass")]);
        let killed = format!("late_approval@{INTENTS}+killed_after_webhook@payment_intent.succeeded");
        queues.check(&killed).finds(&["order_left_pending"]).says("succeeded: 200 -- the application was killed");
        let remembers = Shop::with(&[("if paid.rowcount == 1:", "if not hasattr(record, 'shipped') and not setattr(record, 'shipped', 1):")]);
        remembers.check("webhook_repeated,webhook_after_restart").finds(&["fulfilled_twice"]).says("1 failed, 2 passed");
    }

    fn a_job_that_a_crash_loses_is_a_warning_that_hides_no_error() {
        let loses = ("work_on(order)\n            orders.end_job(order)", "orders.end_job(order); work_on(order)");
        let killed = format!("killed_at_request@{INTENTS}");
        Shop::with(&[loses]).check(&killed).finds(&["payment_missing"]).exits(0).says("never got its payment intent");
        let ships = ("orders.shipments(order.id)", "orders.shipments(order.id) or int(order.status == 'pending')");
        Shop::with(&[loses, ships]).check(&killed).finds(&["payment_missing"]).exits(1);
    }

    fn an_old_decline_that_ends_the_open_attempt_fails() {
        let sequence = format!("declined@{INTENTS}+webhook_late@payment_intent.failed+reload_while_open@{INTENTS}#2.1");
        Shop::with(&[]).check(&sequence).is_spotless(&[]);
        Shop::with(&[("AND attempt = ? AND status", "AND attempt >= ? AND status")]).check(&sequence).exits(1).says("Fix Tie each event");
    }

    fn a_crash_restarts_the_application() {
        let shop = Shop::with(&[ALWAYS_CHARGES, RANDOM_KEY, (r#"event["data"])"#, r#"event["data"] | {"status": ""})"#)]);
        shop.check("client_killed").exits(1).says("-- the application was killed").says("duplicate_payment");
    }

    fn an_application_or_a_state_that_does_not_work_is_named() {
        Shop::with(&[("python3 app.py", "echo no such shop")]).check("clean").exits(2).says("before it listened").says("App no such shop");
        Shop::with(&[(r#""status": order.status"#, r#""status": "new""#)]).check("clean").exits(2).says("paid, pending or failed");
    }

    fn a_late_retry_is_laid_to_its_own_scenario() {
        let scenarios = "request_lost,response_lost,declined";
        check_running(&[], scenarios, &[]).is_spotless(&[]);
        let broken = check_running(&[ALWAYS_CHARGES, RANDOM_KEY], scenarios, &["--settle", "1"]);
        let results = Vec::from_iter(broken.says("Starting again").scenarios().iter().map(|each| each.string("/result")));
        assert_eq!(results, ["pass", "pass", "fail", "pass"]);
    }
}
