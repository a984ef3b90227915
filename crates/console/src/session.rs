//! Signing in. The cookie holds the credential itself, so any gateway can check it, and it opens
//! exactly what that credential opens in the API.

use std::sync::Arc;

use axum::extract::{FromRequestParts, OriginalUri, State};
use axum::http::header::{COOKIE, SET_COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use maud::html;
use serde::Deserialize;
use umavez_gateway::{Account, Cause, DEMO_ADMIN_TOKEN, DEMO_API_KEY, Failure, Gateway};
use umavez_http::profile::Credential;

use crate::page::Form;
use crate::{PREFIX, PageResult, Problem, layout, scope};

const COOKIE_NAME: &str = "umavez_console";
const COOKIE_SECONDS: u32 = 7 * 24 * 3600;

pub enum Visitor {
    Admin,
    Owner(Box<Account>),
}

impl Visitor {
    pub async fn with(gateway: &Gateway, credential: &str) -> Result<Option<Self>, Failure> {
        if gateway.is_admin(credential) {
            return Ok(Some(Self::Admin));
        }
        Ok(account_with(gateway, credential).await?.map(|account| Self::Owner(account.into())))
    }
}

impl FromRequestParts<Arc<Gateway>> for Visitor {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, gateway: &Arc<Gateway>) -> PageResult<Self> {
        if let Some(credential) = credential(&parts.headers)
            && let Some(visitor) = Self::with(gateway, &credential).await?
        {
            return Ok(visitor);
        }
        let wanted = parts.extensions.get::<OriginalUri>().and_then(|uri| uri.path_and_query());
        let (next, problem) = match wanted.filter(|_| parts.method.is_safe()) {
            Some(wanted) => (wanted.as_str(), None),
            None => (PREFIX, Some("You are signed out.")),
        };
        let status = if next == PREFIX && problem.is_none() {
            StatusCode::OK
        } else {
            StatusCode::UNAUTHORIZED
        };
        Err(ask(gateway, status, next, problem).await)
    }
}

#[derive(Deserialize)]
pub struct SignIn {
    #[serde(default)]
    key: String,
    next: Option<String>,
}

pub async fn sign_in(
    State(gateway): State<Arc<Gateway>>,
    Form(form): Form<SignIn>,
) -> PageResult<Response> {
    let SignIn { key, next } = form?;
    let is_ours = |next: &&str| {
        next.starts_with("/console/accounts/") && next.bytes().all(|byte| byte.is_ascii_graphic())
    };
    let next = next.as_deref().filter(is_ours).unwrap_or(PREFIX);
    // As it is when copied from a header or a .env file.
    let bare = key.trim_start_matches("Bearer ").trim_matches(['"', '\'', ' ']);
    for credential in [&key, bare] {
        let next = match Visitor::with(&gateway, credential).await? {
            Some(Visitor::Owner(account)) if !next.starts_with(&scope::home(&account)) => PREFIX,
            Some(_) => next,
            None => continue,
        };
        return Ok(remember(&gateway, credential, next));
    }
    let problem = "That is neither an account's API key nor the admin token.";
    Err(ask(&gateway, StatusCode::UNAUTHORIZED, next, Some(problem)).await)
}

/// The link that `serve` prints. It opens the demo account, as the admin if that token is the demo one too.
pub async fn open_demo(State(gateway): State<Arc<Gateway>>) -> PageResult<Response> {
    let Some(account) = demo_account(&gateway).await? else {
        return Ok(Redirect::to(PREFIX).into_response());
    };
    let credential =
        if gateway.is_admin(DEMO_ADMIN_TOKEN) { DEMO_ADMIN_TOKEN } else { DEMO_API_KEY };
    Ok(remember(&gateway, credential, &scope::home(&account)))
}

pub async fn sign_out(State(gateway): State<Arc<Gateway>>) -> Response {
    remember(&gateway, "", PREFIX)
}

pub async fn demo_account(gateway: &Gateway) -> Result<Option<Account>, Failure> {
    account_with(gateway, DEMO_API_KEY).await
}

async fn account_with(gateway: &Gateway, key: &str) -> Result<Option<Account>, Failure> {
    match gateway.authenticate(key).await {
        Err(failure) if failure.cause == Cause::Unauthenticated => Ok(None),
        account => account.map(Some),
    }
}

/// An empty credential removes the cookie.
fn remember(gateway: &Gateway, credential: &str, next: &str) -> Response {
    let seconds = if credential.is_empty() { 0 } else { COOKIE_SECONDS };
    let secure = if gateway.public_url().starts_with("https:") { "; Secure" } else { "" };
    let cookie = format!(
        "{COOKIE_NAME}={}; Path={PREFIX}; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}",
        hex::encode(credential)
    );
    ([(SET_COOKIE, cookie)], Redirect::to(next)).into_response()
}

pub fn credential(headers: &HeaderMap) -> Option<String> {
    Credential::Bearer.read(headers).ok().map(String::from).or_else(|| in_cookie(headers))
}

/// Other applications on `localhost` add cookies of their own, in any encoding.
fn in_cookie(headers: &HeaderMap) -> Option<String> {
    let lines = headers.get_all(COOKIE).iter();
    let value =
        lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b';')).find_map(|cookie| {
            cookie.trim_ascii().strip_prefix(COOKIE_NAME.as_bytes())?.strip_prefix(b"=")
        })?;
    String::from_utf8(hex::decode(value).ok()?).ok()
}

async fn ask(gateway: &Gateway, status: StatusCode, next: &str, problem: Option<&str>) -> Problem {
    let has_demo = matches!(demo_account(gateway).await, Ok(Some(_)));
    let content = html! {
        p.muted { "An API key opens its own account. The admin token opens them all." }
        @if let Some(problem) = problem { p.notice.bad role="alert" { (problem) } }
        form.stack method="post" action="/console/sign-in" {
            input type="hidden" name="next" value=(next);
            label {
                "API key or admin token"
                input type="password" name="key" required autofocus autocomplete="current-password";
            }
            button.primary { "Sign in" }
        }
        @if has_demo { a.button href="/console/demo" { "Open the demo account" } }
    };
    Problem(status, layout::dialog("Sign in to the console", content))
}
