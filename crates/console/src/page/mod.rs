//! What the console and the payer's pages share: the document, its assets and its forms.
//!
//! Every page is whole without JavaScript. `page.js` and the modules that it imports add copying,
//! live updates and forms that post in place.

use axum::extract::{FromRequest, Request};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderValue, StatusCode};
use axum::{Extension, Router};
use chrono::{DateTime, Utc};
use maud::{DOCTYPE, Markup, html};
use serde::de::DeserializeOwned;
use tower_http::set_header::SetResponseHeaderLayer;
use umavez_domain::Currency;
use umavez_gateway::{Cause, Failure};
use umavez_http::{LogEntry, errors, input};
use umavez_verdict::wording;
use url::form_urlencoded;
use uuid::Uuid;

/// No inline script or style, and nothing from another origin.
const SOURCES: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
                       img-src 'self' data:; connect-src 'self'; base-uri 'none'";

/// An open page asks every second whether it has changed, which would bury the user's own requests.
pub async fn omit_refresh(Extension(log): Extension<LogEntry>, request: Request) -> Request {
    if request.method().is_safe() && request.headers().contains_key("Umavez-Refresh") {
        log.omit();
    }
    request
}

/// Sets the security headers of every page. `directives` adds to the content security policy.
pub fn protect<S: Clone + Send + Sync + 'static>(
    pages: Router<S>,
    directives: &[&str],
) -> Router<S> {
    let policy = [&[SOURCES], directives].concat().join("; ");
    let set = |name, value: &str| {
        SetResponseHeaderLayer::overriding(name, HeaderValue::from_str(value).expect("it is ASCII"))
    };
    pages.layer((
        set(CONTENT_SECURITY_POLICY, &policy),
        set(X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // A payer's address is a secret, and the shop that they return to need not see it.
        set(REFERRER_POLICY, "same-origin"),
        set(CACHE_CONTROL, "no-store"),
    ))
}

/// An error page has the status that the control API gives its cause.
pub fn status_of(cause: Cause) -> StatusCode {
    StatusCode::from_u16(errors::common(cause).status).unwrap_or_default()
}

pub fn document(language: &str, title: &str, stylesheets: &[&str], body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang=(language) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Umavez" }
                link rel="icon" href="/assets/icon.svg";
                link rel="stylesheet" href="/assets/page.css";
                @for name in stylesheets { link rel="stylesheet" href={ "/assets/" (name) }; }
                script type="module" src="/assets/page.js" {}
            }
            body {
                div #page { (body) }
                div #toast role="status" {}
            }
        }
    }
}

pub fn brand() -> Markup {
    html! { img src="/assets/icon.svg" alt="" width="22" height="22"; b { "Umavez" } }
}

pub fn money(cents: i64, currency: Currency) -> Markup {
    html! { span.money { @if cents < 0 { "−" } (wording::money(cents.abs(), currency)) } }
}

/// When an id was made, in real time.
pub fn time_of(id: Uuid) -> Option<DateTime<Utc>> {
    let (seconds, nanoseconds) = id.get_timestamp()?.to_unix();
    DateTime::from_timestamp(seconds.try_into().ok()?, nanoseconds)
}

/// Copies the text of the element with the id `source`.
pub fn copy_button(source: &str, label: &str, done: &str) -> Markup {
    html! { button type="button" data-copy=(source) data-done=(done) { (label) } }
}

/// Reads a form or a query string as people fill it in: outer spaces and blank fields do not count.
pub fn fields<T: DeserializeOwned>(encoded: &[u8]) -> Result<T, Failure> {
    let mut filled = form_urlencoded::Serializer::new(String::new());
    for (name, value) in form_urlencoded::parse(encoded) {
        if !value.trim().is_empty() {
            filled.append_pair(&name, value.trim());
        }
    }
    input::query(Some(&filled.finish()))
}

/// A posted form. Each page shows the failure in its own way.
pub struct Form<T>(pub Result<T, Failure>);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Form<T> {
    type Rejection = std::convert::Infallible;

    async fn from_request(request: Request, _: &S) -> Result<Self, Self::Rejection> {
        let (parts, body) = request.into_parts();
        Ok(Self(input::receive(&parts.headers, body, None).await.and_then(|body| fields(&body))))
    }
}
