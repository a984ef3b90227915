//! Where an API key travels.

use axum::http::header::WWW_AUTHENTICATE;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::Response;
use tower_http::set_header::{MakeHeaderValue, SetResponseHeaderLayer};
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

    /// Gives every 401 the `WWW-Authenticate` header that HTTP requires of it.
    pub fn challenge(self) -> SetResponseHeaderLayer<Self> {
        SetResponseHeaderLayer::if_not_present(WWW_AUTHENTICATE, self)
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

impl MakeHeaderValue<Response> for Credential {
    fn make_header_value(&mut self, response: &Response) -> Option<HeaderValue> {
        let challenge = match self {
            Self::ApiKeyHeader => r#"ApiKey realm="Umavez", header="api_key""#,
            Self::Bearer => r#"Bearer realm="Umavez""#,
        };
        (response.status() == StatusCode::UNAUTHORIZED).then(|| HeaderValue::from_static(challenge))
    }
}
