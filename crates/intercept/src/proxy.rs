//! The proxy that `HTTPS_PROXY` names. A tunnel to a provider ends at the relay. Any other goes,
//! unopened, where it would have gone without us: to its host, or through the user's own proxy.
//! `HTTP_PROXY` names it too if the user has such a proxy, so it passes on plain requests as well.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context, bail};
use http_body_util::Either;
use hyper::body::Incoming;
use hyper::header::PROXY_AUTHORIZATION;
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

use super::misses::Misses;
use super::{environment, relay};

pub struct Proxy {
    names: Vec<String>,
    relay: SocketAddr,
    users_proxy: Matcher,
    misses: Misses,
}

type Answer = Response<Either<String, Incoming>>;

impl Proxy {
    pub fn new(names: Vec<String>, relay: SocketAddr, misses: Misses) -> anyhow::Result<Self> {
        let (https, http) = (environment::users_proxy(), environment::users_http_proxy());
        let schemes = [&https, &http].map(|url| url.split_once("://"));
        if schemes.iter().flatten().any(|(scheme, _)| !scheme.eq_ignore_ascii_case("http")) {
            bail!(
                "the command's other traffic can be passed only to an http:// proxy. Unset HTTPS_PROXY, \
                 HTTP_PROXY and ALL_PROXY, or name such a proxy"
            );
        }
        let users_proxy = Matcher::builder()
            .https(https)
            .http(http)
            .no(environment::users_exceptions())
            .build_strict();
        let users_proxy =
            users_proxy.context("HTTPS_PROXY, HTTP_PROXY or ALL_PROXY is not a proxy's URL")?;
        Ok(Self { names, relay, users_proxy, misses })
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

    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Result<Answer, Infallible> {
        let answer = match request.method() == Method::CONNECT {
            true => self.tunnel(request).await,
            false => self.forward(request).await,
        };
        Ok(answer.unwrap_or_else(|error| {
            let mut response = Response::new(Either::Left(format!("umavez: {error:#}\n")));
            *response.status_mut() = StatusCode::BAD_GATEWAY;
            response
        }))
    }

    async fn tunnel(&self, request: Request<Incoming>) -> anyhow::Result<Answer> {
        let mut server = self.connect(request.uri()).await?;
        tokio::spawn(async move {
            let mut client = TokioIo::new(hyper::upgrade::on(request).await?);
            anyhow::Ok(copy_bidirectional(&mut client, &mut server).await?)
        });
        Ok(Response::new(Either::Left(String::new())))
    }

    /// Passes on a request that came in plain text, unless it is for a provider.
    async fn forward(&self, mut request: Request<Incoming>) -> anyhow::Result<Answer> {
        let target = request.uri().clone();
        let authority = target.authority().context("a request to a proxy must name its host")?;
        if let Some(name) = self.provider(authority.host()) {
            self.misses.add(format!("sent the proxy a request for {name} with no TLS"));
            bail!("a provider takes only https");
        }
        let next = match self.users_proxy.intercept(&target) {
            Some(proxy) => {
                let credentials =
                    proxy.basic_auth().map(|value| (PROXY_AUTHORIZATION, value.clone()));
                request.headers_mut().extend(credentials);
                proxy.uri().clone()
            }
            None => {
                *request.uri_mut() =
                    target.path_and_query().map_or("/", |path| path.as_str()).parse()?;
                target
            }
        };
        let server = HttpConnector::new().oneshot(next).await?;
        let (mut sender, connection) = hyper::client::conn::http1::handshake(server).await?;
        tokio::spawn(connection);
        Ok(sender.send_request(request).await?.map(Either::Right))
    }

    fn provider(&self, host: &str) -> Option<&String> {
        self.names.iter().find(|name| name.eq_ignore_ascii_case(host.trim_end_matches('.')))
    }

    async fn connect(&self, target: &Uri) -> anyhow::Result<TcpStream> {
        let authority = target.authority().context("CONNECT must name a host")?;
        let mut connector = HttpConnector::new();
        connector.set_nodelay(true);
        let plain = |address: &dyn std::fmt::Display| Uri::try_from(format!("http://{address}"));
        if self.provider(authority.host()).is_some() {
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
