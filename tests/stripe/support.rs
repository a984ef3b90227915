//! Calls in Stripe's forms.

use crate::harness::*;

pub const INTENTS: &str = "/payment_intents";
/// With a `payment_method` after it, this pays 20 dollars at once.
pub const PAYMENT: &str = "amount=2000&currency=usd&confirm=true";
pub const PIX: &str = "amount=5990&currency=brl&confirm=true&payment_method_data[type]=pix";

/// Paths are under `/stripe/v1`, and forms are written as they are sent.
pub trait Stripe {
    fn submit(&self, path: &str, form: &str) -> Call;
    fn make(&self, path: &str, form: &str) -> Value;
    fn read(&self, path: &str) -> Value;
    /// `card` follows `pm_card_`, and may go on with more of the form.
    fn pay(&self, card: &str) -> Call;
    fn act(&self, intent: &Value, action: &str, form: &str) -> Reply;
    fn reread(&self, object: &Value) -> Value;
    fn dollars(&self) -> i64;
}

impl Stripe for TestApp {
    fn submit(&self, path: &str, form: &str) -> Call {
        let call = self.call("POST", &format!("/stripe/v1{path}")).raw(form);
        call.header("Content-Type", "application/x-www-form-urlencoded")
    }

    #[track_caller]
    fn make(&self, path: &str, form: &str) -> Value {
        self.submit(path, form).send().expect(200)
    }

    #[track_caller]
    fn read(&self, path: &str) -> Value {
        self.get(&format!("/stripe/v1{path}")).expect(200)
    }

    fn pay(&self, card: &str) -> Call {
        self.submit(INTENTS, &format!("{PAYMENT}&payment_method=pm_card_{card}"))
    }

    #[track_caller]
    fn act(&self, intent: &Value, action: &str, form: &str) -> Reply {
        self.submit(&format!("{INTENTS}/{}{action}", id(intent)), form).send()
    }

    #[track_caller]
    fn reread(&self, object: &Value) -> Value {
        self.read(&format!("/{}s/{}", object.string("/object"), id(object)))
    }

    #[track_caller]
    fn dollars(&self) -> i64 {
        let balances = self.read("/balance").list("/available");
        balances.iter().find(|each| each["currency"] == "usd").map_or(0, |usd| usd.int("/amount"))
    }
}

#[track_caller]
pub fn id(object: &Value) -> String {
    object.string("/id")
}

#[track_caller]
pub fn ids(list: &Value) -> Vec<String> {
    list.list("/data").iter().map(id).collect()
}
