//! The proxy that `HTTPS_PROXY` names. A tunnel to a provider ends at the relay. Any other goes,
//! unopened, where it would have gone without us: to its host, or through the user's own proxy.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context, bail};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode, Uri};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::TokioIo;
use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream};
use tower::ServiceExt;

use super::{environment, relay};

pub struct Proxy {
    names: Vec<String>,
    relay: SocketAddr,
    users_proxy: Matcher,
}

impl Proxy {
    pub fn new(names: Vec<String>, relay: SocketAddr) -> anyhow::Result<Self> {
        let url = environment::users_proxy();
        if url.split_once("://").is_some_and(|(scheme, _)| !scheme.eq_ignore_ascii_case("http")) {
            bail!(
                "the command's other traffic can be passed only to an http:// proxy. Unset HTTPS_PROXY and \
                 ALL_PROXY, or name such a proxy"
            );
        }
        let users_proxy =
            Matcher::builder().https(url).no(environment::users_exceptions()).build_strict();
        let users_proxy = users_proxy.context("HTTPS_PROXY or ALL_PROXY is not a proxy's URL")?;
        Ok(Self { names, relay, users_proxy })
    }

    pub async fn serve(self, listener: TcpListener) {
        let proxy = Arc::new(self);
        loop {
            let (client, proxy) = (relay::accept(&listener).await, proxy.clone());
            let service = service_fn(move |request| proxy.clone().answer(request));
            let connection = http1::Builder::new().serve_connection(TokioIo::new(client), service);
            tokio::spawn(connection.with_upgrades());
        }
    }

    async fn answer(
        self: Arc<Self>,
        request: Request<Incoming>,
    ) -> Result<Response<String>, Infallible> {
        let mut response = Response::new(String::new());
        match self.connect(request.method(), request.uri()).await {
            Ok(mut server) => drop(tokio::spawn(async move {
                let mut client = TokioIo::new(hyper::upgrade::on(request).await?);
                anyhow::Ok(copy_bidirectional(&mut client, &mut server).await?)
            })),
            Err(error) => {
                *response.status_mut() = StatusCode::BAD_GATEWAY;
                *response.body_mut() = format!("umavez: {error:#}\n");
            }
        }
        Ok(response)
    }

    async fn connect(&self, method: &Method, target: &Uri) -> anyhow::Result<TcpStream> {
        let authority = target.authority().filter(|_| method == Method::CONNECT);
        let authority = authority.context("this proxy takes only CONNECT")?;
        let host = authority.host().trim_end_matches('.');
        let mut connector = HttpConnector::new();
        connector.set_nodelay(true);
        let plain = |address: &dyn std::fmt::Display| Uri::try_from(format!("http://{address}"));
        if self.names.iter().any(|name| name.eq_ignore_ascii_case(host)) {
            return Ok(connector.oneshot(plain(&self.relay)?).await?.into_inner());
        }
        let target = Uri::try_from(format!("https://{authority}"))?;
        let Some(proxy) = self.users_proxy.intercept(&target) else {
            return Ok(connector.oneshot(plain(authority)?).await?.into_inner());
        };
        let mut tunnel = Tunnel::new(proxy.uri().clone(), connector);
        if let Some(credentials) = proxy.basic_auth() {
            tunnel = tunnel.with_auth(credentials.clone());
        }
        Ok(tunnel.oneshot(target).await?.into_inner())
    }
}
