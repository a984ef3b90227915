//! Commands whose harm, or whose innocence, is in how far a payment got and at what price.

use crate::run::{Check, this_program};

const INTENTS: &str = "POST:/stripe/v1/payment_intents";
const CHARGES: &str = "POST:/v1/charges";

/// `post PATH KEY FIELD...` sends one form to the `stripe` profile, and `id` reads an intent's id from its answer.
const STRIPE: &str = r#"
post() {
    path=$1 key=$2; shift 2
    curl -sS --fail-with-body -u "$UMAVEZ_API_KEY:" -H "Idempotency-Key: $UMAVEZ_ORDER_ID-$key" \
        "$UMAVEZ_BASE_URL/v1/payment_intents$path" -d "$(IFS='&'; echo "$*")"
}
id() { grep -o 'pi_[0-9a-zA-Z]*' | head -n 1; }
card='payment_method=pm_card_visa&confirm=true'
pix='payment_method_data[type]=pix&confirm=true'
"#;

fn on_stripe(script: &str) -> Check {
    Check::of("stripe", &["sh", "-c", &format!("{STRIPE}{script}")])
}

tests! {
    fn a_command_that_loses_its_capture_and_exits_0_fails() {
        let buys = |ending: &str| {
            let authorizes = "intent=$(post '' 1 amount=5990 currency=usd capture_method=manual $card | id)";
            let check = on_stripe(&format!("{authorizes}; post /$intent/capture 2 amount_to_capture=5000 {ending}"));
            check.only(&format!("request_lost@{INTENTS}/{{id}}/capture")).json()
        };
        buys("|| true").finds(&["payment_missing"]).says("is only authorized");
        buys("").exits(0);
    }

    fn another_currency_on_a_later_try_fails_even_if_each_order_has_its_own_amount() {
        for amount in ["5990", "$(echo $UMAVEZ_ORDER_ID | cksum | cut -c 1-6)"] {
            let script = format!("post '' 1 amount={amount} currency=usd $card || post '' 2 amount={amount} currency=eur $card");
            on_stripe(&script).only("declined").json().finds(&["wrong_amount"]).says("EUR");
        }
    }

    fn another_method_may_have_a_price_of_its_own_within_reason() {
        let offers_pix = |cents: u32| {
            on_stripe(&format!("post '' 1 amount=10000 currency=brl $card || post '' 2 amount={cents} currency=brl $pix")).only("declined")
        };
        offers_pix(9500).json().is_spotless(&[]).says("the exact price by another method of payment not tested");
        offers_pix(100).json().finds(&["wrong_amount"]);
        offers_pix(9500).with(&["--expect", "payment=10000"]).json().finds(&["wrong_amount"]);
    }

    fn a_changed_body_is_an_error_while_the_client_never_learns_of_its_charge() {
        let stamped = Check::shop("charge-in-steps stamps-the-time").only(&format!("response_lost@{CHARGES}"));
        stamped.json().finds(&["body_changed_on_retry", "outcome_never_learnt"]).exits(1);
        let after_a_decline = "declined@POST:/api/v1/paymentintents+response_lost@POST:/api/v1/paymentintents";
        Check::shop("intent stamps-the-time").only(after_a_decline).json().finds(&["body_changed_on_retry"]).exits(1);
        Check::shop("charge stamps-the-time").only("request_lost").json().finds(&["body_changed_on_retry"]).exits(0);
    }

    fn a_command_may_report_a_refund_that_was_stopped() {
        let stopped = "gateway_crash@POST:/v1/transactions/{uuid}/refund";
        Check::shop("charge-then-refund looks-up").only(stopped).json().exits(0);
    }

    /// In the clean run it waits for the payout's event. In later runs its time is up before that comes.
    fn a_command_may_give_up_on_a_payout_whose_event_is_late() {
        let script = r#"
import http.server, os, subprocess, sys
class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()
server = http.server.HTTPServer(("127.0.0.1", int(os.environ["UMAVEZ_APP_PORT"])), Handler)
subprocess.run([sys.argv[1], "as-shop", "withdrawal"], check=True)
if os.path.exists("clean"):
    sys.exit(1)
os.mkdir("clean")
server.handle_request()
"#;
        let check = Check::of("intents", &["python3", "-c", script, &this_program()]).only("rate_limited");
        check.with(&["--webhook-url", "http://127.0.0.1:$UMAVEZ_APP_PORT"]).json().finds(&["outcome_never_learnt"]);
    }

    fn an_error_that_holds_the_paid_intent_tells_the_outcome() {
        let script = r#"
            intent=$(post '' 1 amount=5990 currency=usd | id)
            post /$intent/confirm $$-a payment_method=pm_card_visa ||
                post /$intent/confirm $$-b payment_method=pm_card_visa | grep -q 'already succeeded'"#;
        on_stripe(script).only(&format!("response_lost@{INTENTS}/{{id}}/confirm")).json().is_spotless(&[]);
    }
}
