//! The frame around the console's pages, and the parts that many of them have.

use axum::http::StatusCode;
use chrono::{DateTime, Utc};
use maud::{Markup, html};

use crate::page::{self, money};
use crate::scope::Scope;
use crate::{PREFIX, PageResult, labels};

const SECTIONS: [(&str, &str); 8] = [
    ("Timeline", ""),
    ("Operations", "/operations"),
    ("Ledger", "/ledger"),
    ("Webhooks", "/webhooks"),
    ("Faults", "/faults"),
    ("Clock", "/clock"),
    ("Verdict", "/verdict"),
    ("Settings", "/settings"),
];

pub struct Frame<'a> {
    pub section: &'a str,
    pub title: &'a str,
    pub live: bool,
    /// What the search box holds.
    pub search: Option<&'a str>,
}

impl<'a> Frame<'a> {
    pub fn of(section: &'a str) -> Self {
        Self { section, title: section, live: true, search: None }
    }

    pub async fn around(self, scope: &Scope, content: Markup) -> PageResult {
        let account = &scope.account;
        let balances = scope.gateway.balances(account).await?;
        let place = html! {
            @if scope.is_admin { a.crumb href=(PREFIX) { "Accounts" } }
            span.crumb.name { (account.name) }
            form role="search" action=(scope.url("")) {
                input type="search" name="q" value=[self.search] aria-label=(labels::SEARCH)
                    placeholder="Search by key, id or reference" aria-keyshortcuts="/";
            }
        };
        let sections = html! {
            div.bar.sections {
                nav aria-label="Sections" {
                    @for (name, rest) in SECTIONS {
                        a href=(scope.url(rest)) aria-current=[(name == self.section).then_some("page")] {
                            (name)
                            @if name == "Faults" && !account.armed.is_empty() {
                                " " span.badge.fault { (account.armed.len()) }
                            }
                        }
                    }
                }
                p.muted {
                    "Balance"
                    @for (currency, cents) in balances { " " b { (money(cents, currency)) } }
                    @if self.live {
                        button.live-switch type="button" data-pause title="Pause or resume updates" {
                            span.on { "Live" } span.held { "Paused" } span.off { "Offline" }
                        }
                    }
                }
            }
        };
        Ok(shell(self.title, self.live, place, sections, content))
    }
}

/// For the admin's pages, which are about no one account.
pub fn admin(title: &str, live: bool, content: Markup) -> Markup {
    shell(title, live, html! { a.crumb.name href=(PREFIX) { "Accounts" } }, html! {}, content)
}

fn shell(title: &str, live: bool, place: Markup, sections: Markup, content: Markup) -> Markup {
    let body = html! {
        a.skip href="#main" { "Skip to content" }
        header.top {
            div.bar {
                a.brand href=(PREFIX) { (page::brand()) }
                (place)
                a.docs href="/docs/" { "API docs" }
                form method="post" action="/console/sign-out" { button.quiet { "Sign out" } }
            }
            (sections)
        }
        main #main.stack data-live[live] { (content) }
        button #catch-up .primary type="button" data-catch-up { "The list has changed. Show it" }
    };
    document(title, body)
}

pub fn dialog(title: &str, content: Markup) -> Markup {
    let body = html! {
        main.dialog.card.stack { span.brand { (page::brand()) } h1 { (title) } (content) }
    };
    document(title, body)
}

pub fn problem(status: StatusCode, message: &str, back: &str) -> Markup {
    let content = html! {
        p.notice.bad.sentence role="alert" { (message) "." }
        a.button href=(back) { "Back to the console" }
    };
    dialog(status.canonical_reason().unwrap_or("Error"), content)
}

fn document(title: &str, body: Markup) -> Markup {
    page::document("en", title, &["console.css", "timeline.css"], body)
}

pub fn heading(title: &str, about: &str, controls: Markup) -> Markup {
    html! { header.heading { div { h1 { (title) } p.muted { (about) } } div.row { (controls) } } }
}

pub fn empty(title: &str, advice: &str) -> Markup {
    html! { div #empty.card.empty { h2 { (title) } p.muted { (advice) } } }
}

/// On a phone the heads are hidden and each row wraps, so a cell should make sense alone.
pub fn table(heads: &[&str], rows: Markup) -> Markup {
    html! {
        div #rows.card.table {
            table {
                thead { tr { @for head in heads { th.number[*head == "Amount"] { (head) } } } }
                tbody data-list { (rows) }
            }
        }
    }
}

/// A button that takes two clicks, for what cannot be undone.
pub fn dangerous(label: &str, warning: &str, confirmation: Markup) -> Markup {
    html! {
        details.confirm {
            summary.button.bad { (label) }
            div.notice.bad.row { p { (warning) } (confirmation) }
        }
    }
}

pub fn moment(at: DateTime<Utc>) -> Markup {
    html! { time datetime=(at.to_rfc3339()) { span { (at.format("%Y-%m-%d")) } " " (at.format("%H:%M:%S")) } }
}
