//! The shops on Stripe and Mercado Pago that `tests/mutations` edits, each under the scenario that matters to it.

use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::run::{Check, Checked};

const INTENTS: &str = "POST:/stripe/v1/payment_intents";
const CAPTURE: &str = "POST:/stripe/v1/payment_intents/{id}/capture";
const PAYMENTS: &str = "POST:/mercadopago/v1/payments";

/// The order is in the shop's books only once it is paid.
const NO_ORDER_UNTIL_PAID: &str =
    r#"orders[0] if orders and orders[0][0] == "paid" else ("STATUS", 0)"#;

#[derive(Deserialize)]
struct Mutation {
    #[serde(default)]
    edits: Vec<[String; 3]>,
}

/// A copy of the shops, and the profile of the one to check.
struct Shop(Check, &'static str);

impl Shop {
    /// `name` is as `make mutations` prints it.
    fn named(name: &'static str) -> Self {
        let [profile, group, entry] = Vec::from_iter(name.split('/'))[..] else { panic!("{name}") };
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/mutations");
        let shop = Self(Check::of(profile, &[]), profile);
        for file in ["umavez.toml", "storefront.py", &format!("{profile}_shop.py")] {
            fs::copy(folder.join("shops").join(file), shop.0.home.join(file)).unwrap();
        }
        let list = fs::read_to_string(folder.join(format!("{profile}.toml"))).unwrap();
        let list: toml::Table = list.parse().unwrap();
        let mutation: Mutation = list[group][entry].clone().try_into().unwrap();
        mutation.edits.iter().fold(shop, |shop, [file, old, new]| shop.edit(file, old, new))
    }

    fn edit(self, file: &str, old: &str, new: &str) -> Self {
        let path = self.0.home.join(file);
        let text = fs::read_to_string(&path).unwrap();
        assert_eq!(text.matches(old).count(), 1, "{old}");
        fs::write(path, text.replace(old, new)).unwrap();
        self
    }

    fn check(self, scenario: &str) -> Checked {
        self.check_with(scenario, &[])
    }

    fn check_with(self, scenario: &str, options: &[&str]) -> Checked {
        let start = format!("python3 {}_shop.py", self.1);
        self.0.only(scenario).with(&["--start", &start]).with(options).json()
    }
}

tests! {
    fn the_shops_pass() {
        let steps = "response_lost,declined,late_approval,late_decline,webhook_forged";
        Shop::named("stripe/correct/shop").check(steps).exits(0);
        Shop::named("mercadopago/correct/shop").check(steps).exits(0);
    }

    fn a_handler_that_fails_on_one_type_of_event_fails_the_clean_run() {
        let shop = || Shop::named("stripe/broken/handler_fails_on_success");
        shop().check("clean").finds(&["handler_failed"]).says("never acknowledged payment_intent.succeeded");
        shop().check_with("clean", &["--webhook-events", "payment_intent.succeeded"]).finds(&["handler_failed"]);
    }

    fn a_handler_that_fails_only_on_a_decline_fails_there() {
        let fails = r#"    return 500 if event["type"] == "payment_intent.payment_failed" else 200"#;
        let shop = Shop::named("stripe/correct/shop").edit("stripe_shop.py", "    return 200", fails);
        shop.check(&format!("declined@{INTENTS}")).finds(&["handler_failed"]).says("1 failed, 1 passed");
    }

    fn a_handler_may_refuse_the_types_that_it_is_not_sent() {
        let refuses = r#"    return 200 if event["type"].startswith("payment_intent.") else 400"#;
        let shop = || Shop::named("stripe/correct/shop").edit("stripe_shop.py", "    return 200", refuses);
        shop().check("clean").finds(&["handler_failed"]).says("--webhook-events");
        let types = "payment_intent.succeeded, payment_intent.payment_failed";
        shop().check_with("clean", &["--webhook-events", types]).is_spotless(&[]);
        shop().check_with("clean", &["--webhook-events", "payment_intent.paid"]).exits(2).says("never sends");
    }

    fn an_answer_that_the_provider_does_not_count_is_no_acknowledgement() {
        Shop::named("mercadopago/broken/notifications_are_answered_with_204").check("clean").finds(&["handler_failed"]);
    }

    fn a_late_failure_is_held_until_the_next_attempt_has_paid() {
        let late = format!("declined@{INTENTS}+webhook_late@payment_intent.payment_failed");
        Shop::named("stripe/broken/old_failure_wins").check(&late).finds(&["paid_order_failed"]);
        Shop::named("stripe/correct/shop").check(&late).is_spotless(&[]);
        let late = format!("declined@{PAYMENTS}+webhook_late@payment.created");
        Shop::named("mercadopago/broken/old_rejection_wins").check(&late).finds(&["paid_order_failed"]);
        Shop::named("mercadopago/correct/shop").check(&late).is_spotless(&[]);
    }

    fn any_late_event_comes_after_all_the_others() {
        let reopens = r#"
    if event["type"] == "payment_intent.created":
        __import__("storefront").execute("UPDATE orders SET status = 'pending'")
    if event["type"].startswith("#;
        let shop = Shop::named("stripe/correct/shop").edit("stripe_shop.py", r#"    if event["type"].startswith("#, reopens);
        let counts_once = shop.edit("storefront.py", "shipped = shipped + 1", "shipped = 1");
        counts_once.check("webhook_late@payment_intent.created").finds(&["order_left_pending"]);
    }

    fn a_shop_is_not_told_by_an_event_that_it_does_not_listen_to() {
        let shop = || Shop::named("stripe/correct/shop_that_waits_for_the_event");
        shop().check("webhook_lost@payment_intent.succeeded").finds(&["outcome_never_learnt"]).exits(0);
        let drops_it = shop().edit("stripe_shop.py", r#"== "payment_intent.succeeded""#, r#"== "paid""#);
        drops_it.check("clean").finds(&["order_left_pending"]);
    }

    fn a_shop_that_has_no_order_until_it_is_paid_passes_a_forgery() {
        for status in ["pending", "none"] {
            let books = NO_ORDER_UNTIL_PAID.replace("STATUS", status);
            let shop = Shop::named("stripe/correct/shop").edit("storefront.py", r#"orders[0] if orders else ("none", 0)"#, &books);
            shop.check(&format!("webhook_forged@{INTENTS},late_decline@{INTENTS}")).is_spotless(&[]);
        }
    }

    fn only_a_shop_that_takes_a_forgery_is_told_to_check_signatures() {
        let forged = format!("webhook_forged@{INTENTS}");
        Shop::named("stripe/broken/signature_is_not_checked").check(&forged).exits(1).says("Check each event's signature");
        let is_stuck = Shop::named("stripe/correct/shop").edit("stripe_shop.py", "mark_failed(reference)", "pass");
        let checked = is_stuck.check(&forged);
        assert!(!checked.finds(&["order_left_pending"]).stderr.contains("Check each event"), "{checked:?}");
    }

    fn shipping_after_a_lost_capture_fails() {
        let lost = format!("request_lost@{CAPTURE}");
        Shop::named("stripe/broken/capture_errors_are_taken_for_success").check(&lost).finds(&["payment_missing"]);
    }

    fn a_running_shop_that_pays_again_under_an_expired_key_fails() {
        let lost = format!("outage_after_commit@{INTENTS}+key_expired");
        let shop = || Shop::named("stripe/correct/shop").edit("stripe_shop.py", r#"follow(event["data"]["object"])"#, "pass");
        let trusts_the_key = shop().edit("stripe_shop.py", r#"call("GET", "/v1/payment_intents?limit=100", {})["data"]"#, "[]");
        trusts_the_key.check(&lost).finds(&["expired_key_reused"]).exits(1);
        shop().check(&lost).is_spotless(&[]);
    }
}
