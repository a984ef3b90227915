//! The console and the payer's pages, without a browser. `tests/browser` has the rest.

mod access;
mod busy;
mod controls;
mod curl;
mod money;
mod once;
mod paging;
mod payer;
mod providers;
mod refused;
mod report;
mod search;
mod statuses;
mod text;
mod timeline;
mod unfinished;
mod waits;

use crate::harness::body::*;
use crate::harness::*;

const DOUBLE: &str = "Double payment";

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

    /// The page at `first`, and each that its link to older rows leads to.
    fn all_pages(&self, first: &str) -> Vec<String> {
        let next = |page: &String| {
            let link = between(page, "rel=\"next\" href=\"", "\"").pop()?;
            Some(self.page(&text_of(&link)))
        };
        std::iter::successors(Some(self.page(first)), next).collect()
    }

    /// The form on `page` that posts to `rest`, with its hidden fields as they are now and with `fields`.
    #[track_caller]
    fn form(&self, page: &str, rest: &str, fields: &[(&str, &str)]) -> Call {
        self.form_in(&self.page(page), &format!("{}{rest}", self.home), fields)
    }

    #[track_caller]
    fn form_in(&self, html: &str, path: &str, fields: &[(&str, &str)]) -> Call {
        let forms = between(html, "<form", "</form>");
        let form = forms.iter().find(|form| form.contains(&format!(" action=\"{path}\"")));
        let form = form.unwrap_or_else(|| panic!("no form posts to {path} in {html}"));
        let hidden = between(form, "type=\"hidden\" name=\"", "\">");
        let hidden = Vec::from_iter(hidden.iter().map(|input| text_of(input)));
        let hidden = hidden.iter().map(|input| input.split_once("\" value=\"").unwrap());
        self.call("POST", path).form(&Vec::from_iter(hidden.chain(fields.iter().copied())))
    }

    fn settlement(&self, id: &str, outcome: &str) -> Call {
        let page = format!("/operations/{id}");
        self.form(&page, &format!("{page}/settle"), &[("outcome", outcome)])
    }

    /// What each card of the timeline says.
    #[track_caller]
    fn cards(&self) -> Vec<String> {
        purchase_cards(&self.page("")).iter().map(|shown| text_of(shown)).collect()
    }

    #[track_caller]
    fn search(&self, text: &str) -> Vec<String> {
        let text = String::from_iter(url::form_urlencoded::byte_serialize(text.as_bytes()));
        purchase_cards(&self.page(&format!("?q={text}")))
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

fn purchase_cards(html: &str) -> Vec<String> {
    between(html, "<article", "</article>")
}

/// What a browser would show of it.
fn text_of(html: &str) -> String {
    let text: String =
        html.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text)).collect();
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&")
}

/// What a page of refusal says.
#[track_caller]
fn refusal(reply: &Reply, status: u16) -> String {
    reply.expect(status);
    text_of(&between(&reply.text, "role=\"alert\">", "</p>")[0])
}

/// The fields that the page of a mismatch marks, in the first payload and then in this request's.
fn marked_fields(app: &TestApp, reply: &Reply) -> Vec<String> {
    let page =
        Visitor::owner_of(app).page(&format!("/requests/{}", app.entry(reply).string("/id")));
    between(&page, "<mark>", "</mark>").iter().map(|mark| text_of(mark)).collect()
}

fn lose_a_response(app: &TestApp, call: &Call) {
    app.arm("drop_response");
    call.try_send().unwrap_err();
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
