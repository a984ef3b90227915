//! Where an API key travels.

use std::borrow::Cow;

use axum::http::header::WWW_AUTHENTICATE;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::Response;
use base64::prelude::{BASE64_STANDARD, Engine};
use tower_http::set_header::{MakeHeaderValue, SetResponseHeaderLayer};
use umavez_gateway::{Cause, Failure};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Credential {
    /// The key is the whole value of this header.
    Header(&'static str),
    Bearer,
    /// The key is the user name, and the password is ignored.
    Basic,
}

impl Credential {
    /// The header line, with `KEY` in place of the key.
    pub fn form(self) -> String {
        match self {
            Self::Header(name) => format!("{name}: KEY"),
            Self::Bearer => "Authorization: Bearer KEY".into(),
            Self::Basic => "Authorization: Basic base64(KEY:)".into(),
        }
    }

    /// Gives every 401 the `WWW-Authenticate` header that HTTP requires of it.
    pub fn challenge(self) -> SetResponseHeaderLayer<Self> {
        SetResponseHeaderLayer::if_not_present(WWW_AUTHENTICATE, self)
    }

    pub fn read(self, headers: &HeaderMap) -> Result<Cow<'_, str>, Failure> {
        let name = self.header();
        let first = headers.get(name);
        if headers.get_all(name).iter().any(|other| Some(other) != first) {
            return Err(Cause::Unauthenticated
                .because(format!("the request has two different {name} headers")));
        }
        self.find(headers).ok_or_else(|| {
            Cause::Unauthenticated
                .because(format!("this API takes its key in the header `{}`", self.form()))
        })
    }

    fn header(self) -> &'static str {
        if let Self::Header(name) = self { name } else { "authorization" }
    }

    /// The key in the first header of this kind.
    pub(crate) fn find(self, headers: &HeaderMap) -> Option<Cow<'_, str>> {
        let value = headers.get(self.header())?.to_str().ok()?;
        let after = |wanted: &str| {
            let (scheme, token) = value.split_once(' ')?;
            scheme.eq_ignore_ascii_case(wanted).then_some(token.trim())
        };
        match self {
            Self::Header(_) => Some(value.into()),
            Self::Bearer => after("bearer").map(Cow::from),
            Self::Basic => {
                let pair = String::from_utf8(BASE64_STANDARD.decode(after("basic")?).ok()?).ok()?;
                pair.split(':').next().map(|user| user.to_owned().into())
            }
        }
    }
}

impl MakeHeaderValue<Response> for Credential {
    fn make_header_value(&mut self, response: &Response) -> Option<HeaderValue> {
        if response.status() != StatusCode::UNAUTHORIZED {
            return None;
        }
        let challenge = match self {
            Self::Header(name) => &format!(r#"ApiKey realm="Umavez", header="{name}""#),
            Self::Bearer => r#"Bearer realm="Umavez""#,
            Self::Basic => r#"Basic realm="Umavez""#,
        };
        HeaderValue::from_str(challenge).ok()
    }
}
