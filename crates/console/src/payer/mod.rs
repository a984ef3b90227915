//! The payer's side, in Portuguese: one unguessable address for each payment, which shows
//! whatever it is waiting for and takes the answer as a plain form.

mod barcode;
mod card_form;
mod views;

use std::sync::Arc;

use axum::Router;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{any, get};
pub use card_form::TEST_CARDS;
use card_form::TypedCard;
use maud::Markup;
use umavez_domain::{Payment, Status, Transition};
use umavez_gateway::{Cause, Failure, Gateway, PAYER_PREFIX, PayerAction, payer_path};
use uuid::Uuid;

use crate::page::{self, Form};

pub fn router() -> Router<Arc<Gateway>> {
    // Shops show a challenge in a frame, and browsers apply `form-action` to every redirect on the
    // way back to the shop, so neither is restricted.
    let prefix = PAYER_PREFIX.trim_end_matches('/');
    let not_found = any(async || Problem(Cause::NotFound));
    let pages = Router::new().route("/{id}/{secret}", get(show).post(act));
    let pages = Router::new().nest(prefix, pages.fallback(not_found.clone()));
    page::protect(pages.route(PAYER_PREFIX, not_found), &[])
}

type Link = Result<Path<(Uuid, Uuid)>, PathRejection>;

#[derive(serde::Deserialize)]
struct Answer {
    outcome: Option<String>,
    #[serde(flatten)]
    card: TypedCard,
}

async fn show(State(gateway): State<Arc<Gateway>>, link: Link) -> Result<Markup, Problem> {
    Ok(views::payment(&find(&gateway, link).await?, None))
}

async fn act(
    State(gateway): State<Arc<Gateway>>,
    link: Link,
    Form(answer): Form<Answer>,
) -> Result<Response, Problem> {
    let (payment, answer) = (find(&gateway, link).await?, answer?);
    let action = match (payment.status(), answer.outcome.as_deref()) {
        _ if payment.awaits_card() => match answer.card.read() {
            Ok(card) => PayerAction::SubmitCard(card),
            Err(_) => {
                let form = views::payment(&payment, Some(&answer.card));
                return Ok((StatusCode::UNPROCESSABLE_ENTITY, form).into_response());
            }
        },
        (Status::Pending, _) => PayerAction::Pay,
        (Status::RequiresAction, Some("pass")) => PayerAction::AnswerChallenge { passed: true },
        (Status::RequiresAction, Some("fail")) => PayerAction::AnswerChallenge { passed: false },
        (Status::RequiresAction, Some(_)) => return Err(Problem(Cause::Invalid)),
        // A second click leads where the first one did.
        _ => return Ok(redirect_after(&payment)),
    };
    let (id, secret, detached) = (payment.meta.id, payment.payer_secret, gateway.clone());
    // A payer who closes the tab must not leave a card authorized and unrecorded.
    let acted = gateway.run_to_end(async move { detached.act_as_payer(id, secret, action).await });
    match acted.await {
        Err(failure) if failure.cause != Cause::Conflict => Err(failure.into()),
        _ => Ok(redirect_after(&gateway.payer_payment(id, secret).await?.1)),
    }
}

/// The payment as it stands now, even if the job that records its expiry has yet to run.
async fn find(gateway: &Gateway, link: Link) -> Result<Payment, Problem> {
    let Path((id, secret)) = link.map_err(|_| Problem(Cause::NotFound))?;
    let (account, mut payment) = gateway.payer_payment(id, secret).await?;
    if payment.has_lapsed(account.now) {
        payment.apply(Transition::Expire, account.now).map_err(Failure::from)?;
    }
    Ok(payment)
}

/// Back to the shop, unless the payer has more to do here or the shop gave no address.
fn redirect_after(payment: &Payment) -> Response {
    let shop = payment.return_url.clone().filter(|_| !payment.status().awaits_payer());
    Redirect::to(&shop.unwrap_or_else(|| payer_path(payment))).into_response()
}

struct Problem(Cause);

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        Self(failure.cause)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = page::status_of(self.0);
        (status, views::problem(status)).into_response()
    }
}
