//! The console and the payer's pages, without a browser. `tests/browser` has the rest.

mod access;
mod controls;
mod payer;
mod text;
mod timeline;

use crate::harness::body::*;
use crate::harness::*;

/// Someone who has signed in, and is looking at one account.
struct Visitor {
    target: Target,
    cookie: String,
    home: String,
}

impl Visitor {
    fn owner_of(app: &TestApp) -> Self {
        Self::with(&app.api_key, app)
    }

    #[track_caller]
    fn with(credential: &str, app: &TestApp) -> Self {
        let reply = app.target.call("POST", "/console/sign-in").form(&[("key", credential)]).send();
        reply.expect(303);
        let cookie = reply.header("Set-Cookie").unwrap().split(';').next().unwrap().into();
        Self { target: app.target.clone(), cookie, home: format!("/console/accounts/{}", app.id) }
    }

    fn call(&self, method: &str, path: &str) -> Call {
        self.target.call(method, path).header("Cookie", &self.cookie)
    }

    fn get(&self, rest: &str) -> Reply {
        self.call("GET", &format!("{}{rest}", self.home)).send()
    }

    #[track_caller]
    fn page(&self, rest: &str) -> String {
        let reply = self.get(rest);
        reply.expect(200);
        reply.text
    }

    fn form(&self, rest: &str, fields: &[(&str, &str)]) -> Call {
        self.call("POST", &format!("{}{rest}", self.home)).form(fields)
    }

    #[track_caller]
    fn search(&self, text: &str) -> Vec<String> {
        let text = String::from_iter(url::form_urlencoded::byte_serialize(text.as_bytes()));
        stories(&self.page(&format!("?q={text}")))
    }

    /// The address of a transaction's page for the payer, as the console links to it.
    #[track_caller]
    fn payer_path(&self, id: &str) -> String {
        format!(
            "/payer/{}",
            between(&self.page(&format!("/operations/{id}")), "href=\"/payer/", "\"")[0]
        )
    }
}

fn between(html: &str, start: &str, end: &str) -> Vec<String> {
    html.split(start).skip(1).map(|rest| rest.split(end).next().unwrap().into()).collect()
}

fn stories(html: &str) -> Vec<String> {
    between(html, "<article", "</article>")
}

/// What a browser would show of it.
fn text_of(html: &str) -> String {
    let text: String =
        html.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text)).collect();
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&")
}

fn card_charge(reference: Option<&str>, number: &str) -> Value {
    set(charge_paid_by(card(10_000, number)), "/reference", reference)
}

/// Every page of an account that has made a payment, by the rest of its address.
fn every_page(app: &TestApp) -> Vec<String> {
    let sections = [
        "",
        "/operations",
        "/ledger",
        "/ledger?audit",
        "/webhooks",
        "/faults",
        "/clock",
        "/verdict",
        "/verdict?all",
        "/settings",
    ];
    let collections = [
        ("requests", app.journal()),
        ("operations", app.list("/sandbox/v1/operations")),
        ("webhooks", app.events()),
    ];
    let details = collections.iter().flat_map(|(name, rows)| {
        assert!(!rows.is_empty(), "no {name}");
        rows.iter().map(move |row| format!("/{name}/{}", row.string("/id")))
    });
    sections.into_iter().map(String::from).chain(details).collect()
}
