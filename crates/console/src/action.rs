//! Forms that change something. Each acts once, and only on what its page showed.
//!
//! Three hidden fields see to that. `token` is new each time that a page is rendered, so the copies
//! of one submission can be told from a new one. `epoch` refuses a page from before a reset. And
//! `seen` is what the page showed of the thing to be changed, which the gateway compares under its lock.

use std::fmt::Display;
use std::pin::Pin;
use std::str::FromStr;
use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, OriginalUri, Request};
use axum::response::Redirect;
use chrono::Utc;
use maud::{Markup, html};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use umavez_gateway::{Account, Cause, FORM_LIFETIME, Failure, Gateway};
use umavez_http::input::{self, Schema};
use uuid::Uuid;

use crate::page::{Form, time_of};
use crate::scope::Scope;
use crate::{PageResult, Problem};

/// What a form does. It is boxed so that `submit_once` and its task are compiled once, and not for each form.
pub type Work = Pin<Box<dyn Future<Output = Result<(), Failure>> + Send>>;

/// The hidden fields of a form that is about an account.
pub fn guards(scope: &Scope, seen: impl Display) -> Markup {
    html! {
        (token())
        input type="hidden" name="epoch" value=(scope.account.epoch);
        input type="hidden" name="seen" value=(seen);
    }
}

pub fn token() -> Markup {
    html! { input type="hidden" name="token" value=(Uuid::now_v7()); }
}

/// A form of one button, which posts in place and then says `done`.
pub fn button(scope: &Scope, url: String, seen: impl Display, label: &str, done: &str) -> Markup {
    html! { form method="post" action=(url) data-done=(done) { (guards(scope, seen)) button { (label) } } }
}

/// The refusal of a form whose page no longer shows how things stand.
pub fn out_of_date(what_changed: &str) -> Failure {
    Cause::Conflict.because(format!("{what_changed}, so nothing was done"))
}

/// A posted form, less its hidden fields.
pub struct Submission {
    fields: Map<String, Value>,
    /// Equal for the copies of one submission.
    pub identity: Vec<u8>,
    epoch: Value,
    seen: Value,
}

impl<S: Sync> FromRequest<S> for Submission {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> PageResult<Self> {
        let path = request.extensions().get::<OriginalUri>().map(|uri| uri.path().to_owned());
        let Ok(Form(fields)) = Form::<Map<String, Value>>::from_request(request, state).await;
        let mut fields = fields?;
        let identity = json!([path, fields]).to_string().into_bytes();
        let [token, epoch, seen] =
            ["token", "epoch", "seen"].map(|name| fields.remove(name).unwrap_or_default());
        let made_at = token.as_str().and_then(|token| time_of(token.parse().ok()?));
        if made_at.is_none_or(|made_at| (Utc::now() - made_at).abs() > FORM_LIFETIME) {
            return Err(out_of_date("the page is too old and must be loaded again").into());
        }
        Ok(Self { fields, identity, epoch, seen })
    }
}

impl Submission {
    pub fn fields<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        Ok(input::read(&self.to_json(), &Schema::default())?.value)
    }

    /// An object whose values are all text.
    pub fn to_json(&self) -> Value {
        self.fields.clone().into()
    }

    pub fn seen<T: FromStr>(&self) -> Result<T, Failure> {
        let seen = self.seen.as_str().and_then(|text| text.parse().ok());
        seen.ok_or_else(|| input::invalid("seen", "must be as the page gave it"))
    }
}

/// A form that is about the account in its address.
pub struct Action {
    pub scope: Scope,
    pub form: Submission,
}

impl FromRequest<Arc<Gateway>> for Action {
    type Rejection = Problem;

    async fn from_request(request: Request, gateway: &Arc<Gateway>) -> PageResult<Self> {
        let (mut parts, body) = request.into_parts();
        let scope = Scope::from_request_parts(&mut parts, gateway).await?;
        let form = Submission::from_request(Request::from_parts(parts, body), gateway).await?;
        Ok(Self { scope, form })
    }
}

impl Action {
    /// Does `work`, unless another copy of this form has done it, and then redirects to `next`.
    pub async fn run<T, F>(
        self,
        next: String,
        work: impl FnOnce(Arc<Gateway>, Account) -> F,
    ) -> PageResult<Redirect>
    where
        F: Future<Output = Result<T, Failure>> + Send + 'static,
    {
        let Scope { gateway, account, .. } = self.scope;
        let is_same_epoch = self.form.epoch.as_str() == Some(&account.epoch.to_string());
        let work = work(gateway.clone(), account);
        let checked: Work = Box::pin(async move {
            match is_same_epoch {
                true => work.await.map(drop),
                false => Err(out_of_date("the account has been reset since this page was shown")),
            }
        });
        match gateway.submit_once(&self.form.identity, checked).await {
            Ok(()) => Ok(Redirect::to(&next)),
            Err(failure) => Err(Problem::of(&failure, &next)),
        }
    }
}
