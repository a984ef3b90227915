//! The console's error pages.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::Markup;
use umavez_gateway::Failure;

use crate::{PREFIX, labels, layout, page};

/// What a handler of the console returns.
pub type PageResult<T = Markup> = Result<T, Problem>;

/// A page in place of the one that was asked for.
pub struct Problem(pub StatusCode, pub Markup);

impl Problem {
    /// `back` is the page to go back to.
    pub fn of(failure: &Failure, back: &str) -> Self {
        let status = page::status_of(failure.cause);
        Self(status, layout::problem(status, &labels::in_message(&failure.message), back))
    }

    pub fn forbidden(message: &str) -> Self {
        Self(StatusCode::FORBIDDEN, layout::problem(StatusCode::FORBIDDEN, message, PREFIX))
    }
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        Self::of(&failure, PREFIX)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.0, self.1).into_response()
    }
}
