//! Stops DNS rebinding: a web page cannot reach a local gateway through a name of its own.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::HOST;
use axum::http::uri::Authority;
use axum::middleware::Next;
use axum::response::Response;
use url::Host;

use crate::errors;

pub async fn layer(State(public_host): State<Arc<str>>, request: Request, next: Next) -> Response {
    let trusted = |header: &axum::http::HeaderValue| is_trusted(header.as_bytes(), &public_host);
    if request.headers().get_all(HOST).iter().all(trusted) {
        return next.run(request).await;
    }
    let detail = "this gateway does not answer to the request's Host; to reach it by that name, start it with \
                  --public-url (UMAVEZ_PUBLIC_URL) set to it";
    errors::problem(421, "misdirected_request", detail)
}

fn is_trusted(header: &[u8], public_host: &str) -> bool {
    match Authority::try_from(header).map(|authority| Host::parse(authority.host())) {
        Ok(Ok(Host::Domain(name))) => {
            !name.contains('.') || name == "host.docker.internal" || name == public_host
        }
        Ok(Ok(Host::Ipv4(_) | Host::Ipv6(_))) => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_names_that_a_stranger_cannot_point_here_are_trusted() {
        let trusted = |host: &str| super::is_trusted(host.as_bytes(), "pay.example.com");
        for host in [
            "localhost:8080",
            "127.0.0.1",
            "[::1]:80",
            "my_gateway",
            "host.docker.internal:1",
            "PAY.example.com",
        ] {
            assert!(trusted(host), "{host}");
        }
        for host in [
            "evil.example",
            "localhost.evil.example",
            "127.0.0.1.evil.example",
            "pay.example.com.evil.example",
            "",
        ] {
            assert!(!trusted(host), "{host}");
        }
    }
}
