//! Where an API key travels.

use axum::http::HeaderMap;
use umavez_gateway::{Cause, Failure};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Credential {
    ApiKeyHeader,
    Bearer,
}

impl Credential {
    pub fn form(self) -> &'static str {
        match self {
            Self::ApiKeyHeader => "api_key: KEY",
            Self::Bearer => "Authorization: Bearer KEY",
        }
    }

    pub fn read(self, headers: &HeaderMap) -> Result<&str, Failure> {
        let name = if self == Self::Bearer { "authorization" } else { "api_key" };
        let first = headers.get(name);
        if headers.get_all(name).iter().any(|other| Some(other) != first) {
            return Err(Cause::Unauthenticated
                .because(format!("the request has two different {name} headers")));
        }
        let value = first.and_then(|value| value.to_str().ok());
        let key = match self {
            Self::ApiKeyHeader => value,
            Self::Bearer => {
                value.and_then(|value| value.split_once(' ')).and_then(|(scheme, token)| {
                    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
                })
            }
        };
        key.ok_or_else(|| {
            Cause::Unauthenticated
                .because(format!("this API takes its key in the header `{}`", self.form()))
        })
    }
}
