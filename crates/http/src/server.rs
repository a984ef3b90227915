//! The accept loop. It is ours and not axum's, because faults must be able to close a connection
//! unanswered, and slow clients need a deadline.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::Uri;
use axum::http::header::CONNECTION;
use axum::response::IntoResponse;
use futures_util::future::select_all;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;
use umavez_gateway::{Cause, Gateway};
use uuid::Uuid;

use crate::Hosts;
use crate::access_log::REQUEST_ID_HEADER;
use crate::errors::{self, Error};
use crate::profile::{HttpProfile, Profiles};

/// It also ends a keep-alive connection that stays idle this long.
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
/// It is also the size that a connection's read buffer can grow to.
const MAX_HEADER_BYTES: usize = 16 * 1024;
const MAX_CONNECTIONS: usize = 2048;
/// For every so many connections that are served, one more is told that it is past the limit.
/// Further ones wait to be accepted.
const SERVED_PER_SHED: usize = 8;
const SHED_TIMEOUT: Duration = Duration::from_secs(1);
/// How long a client gets to take its last response at shutdown.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(20);

/// Cancelled when the connection closes; cancelling it closes the connection.
#[derive(Clone)]
pub(crate) struct Connection(pub CancellationToken);

pub struct Listener {
    pub socket: TcpListener,
    /// The profile that has this port to itself.
    pub profile: Option<&'static HttpProfile>,
    pub tls: Option<TlsAcceptor>,
}

impl From<TcpListener> for Listener {
    fn from(socket: TcpListener) -> Self {
        Self { socket, profile: None, tls: None }
    }
}

/// Serves until the gateway stops, with at most `descriptors` connections open on all the listeners
/// together. [`Gateway::drain`] then waits for them.
pub async fn serve(
    mut listeners: Vec<Listener>,
    descriptors: usize,
    gateway: Arc<Gateway>,
    hosts: Hosts,
    router: Router,
) {
    let limit = MAX_CONNECTIONS.min(descriptors / (SERVED_PER_SHED + 1) * SERVED_PER_SHED);
    if limit < MAX_CONNECTIONS {
        tracing::warn!(
            "the limit on open files (ulimit -n) leaves room for {limit} connections, not {MAX_CONNECTIONS}"
        );
    }
    gateway.set_connection_limit(limit);
    let served = Arc::new(Semaphore::new(limit));
    let open = Arc::new(Semaphore::new(limit + limit / SERVED_PER_SHED));
    let shedding = Router::new().fallback(shed).with_state(hosts.profiles.clone());
    loop {
        // The first that is ready is taken, so they take turns at being first.
        listeners.rotate_left(1);
        let accept = select_all(listeners.iter().map(|each| Box::pin(each.socket.accept())));
        let (open_permit, (accepted, index, _)) = tokio::select! {
            next = async { (open.clone().acquire_owned().await, accept.await) } => next,
            () = gateway.stopping() => return,
        };
        match accepted {
            Ok((stream, _)) => {
                let served_permit = served.clone().try_acquire_owned().ok();
                let router = if served_permit.is_some() { &router } else { &shedding };
                let Listener { profile, tls, .. } = &listeners[index];
                let handler = ConnectionHandler {
                    gateway: gateway.clone(),
                    hosts: hosts.clone(),
                    router: router.clone(),
                    profile: *profile,
                };
                let serving = handler.serve(stream, tls.clone());
                gateway.detach(async move {
                    let _open_permit = open_permit;
                    let limit = if served_permit.is_some() { Duration::MAX } else { SHED_TIMEOUT };
                    let _ = timeout(limit, serving).await;
                    drop(served_permit);
                });
            }
            Err(error) => {
                // Most likely out of file descriptors, which only time can mend.
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

async fn shed(State(profiles): State<Profiles>, uri: Uri) -> impl IntoResponse {
    let failure = Cause::Unavailable.because("the gateway has too many connections");
    let response = match profiles.serving(uri.path()) {
        Some(api) => {
            errors::respond(api.profile.refuse_at(uri.path(), &failure), api.error_media_type)
        }
        None => Error(failure).into_response(),
    };
    (
        [(CONNECTION.as_str(), "close".into()), (REQUEST_ID_HEADER, Uuid::now_v7().to_string())],
        response,
    )
}

/// What is needed to answer the requests of one connection.
struct ConnectionHandler {
    gateway: Arc<Gateway>,
    hosts: Hosts,
    router: Router,
    profile: Option<&'static HttpProfile>,
}

impl ConnectionHandler {
    async fn serve(self, stream: TcpStream, tls: Option<TlsAcceptor>) {
        // It only costs latency if this fails.
        let _ = stream.set_nodelay(true);
        let Some(tls) = tls else { return self.answer(stream).await };
        // A handshake's state is large, and plain connections should not have to make room for it.
        Box::pin(async {
            let handshake = tokio::select! {
                handshake = timeout(HEADER_TIMEOUT, tls.accept(stream)) => handshake,
                () = self.gateway.stopping() => return,
            };
            match handshake.unwrap_or_else(|elapsed| Err(elapsed.into())) {
                Ok(mut stream) => {
                    self.answer(&mut stream).await;
                    // Without this notice, a client reports a dropped connection as an error of TLS.
                    let _ = timeout(SHED_TIMEOUT, stream.shutdown()).await;
                }
                Err(error) => tracing::warn!(
                    %error,
                    "a TLS handshake failed; the client must use https, and trust the gateway's CA"
                ),
            }
        })
        .await;
    }

    async fn answer(&self, stream: impl AsyncRead + AsyncWrite + Unpin) {
        let closed = CancellationToken::new();
        let _cancel_on_exit = closed.clone().drop_guard();
        let service =
            hyper::service::service_fn(|mut request: hyper::Request<hyper::body::Incoming>| {
                request.extensions_mut().insert(Connection(closed.clone()));
                self.hosts.route(&mut request, self.profile);
                self.router.clone().oneshot(request)
            });
        let mut connection = pin!(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(HEADER_TIMEOUT)
                .max_buf_size(MAX_HEADER_BYTES)
                .serve_connection(TokioIo::new(stream), service)
        );
        tokio::select! {
            biased;
            () = closed.cancelled() => return,
            _ = &mut connection => return,
            () = self.gateway.stopping() => connection.as_mut().graceful_shutdown(),
        }
        let _ = timeout(SHUTDOWN_GRACE, closed.run_until_cancelled(connection)).await;
    }
}
