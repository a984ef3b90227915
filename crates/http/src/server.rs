//! The accept loop. It is ours and not axum's, because faults must be able to close a connection
//! unanswered, and slow clients need a deadline.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;
use umavez_gateway::Gateway;

/// It also ends a keep-alive connection that stays idle this long.
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_HEADER_BYTES: usize = 64 * 1024;
/// How long a client gets to take its last response at shutdown.
const GOODBYE: Duration = Duration::from_secs(20);

/// Cancelled when the connection closes; cancelling it closes the connection.
#[derive(Clone)]
pub(crate) struct Connection(pub CancellationToken);

/// Serves until the gateway stops. [`Gateway::drain`] then waits for the open connections.
pub async fn serve(listener: TcpListener, gateway: Arc<Gateway>, router: Router) {
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = gateway.stopping() => return,
        };
        match accepted {
            Ok((stream, _)) => {
                drop(gateway.detach(converse(stream, gateway.clone(), router.clone())))
            }
            Err(error) => {
                // Most likely out of file descriptors, which only time can mend.
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

async fn converse(stream: TcpStream, gateway: Arc<Gateway>, router: Router) {
    let closed = CancellationToken::new();
    let _cancel_on_exit = closed.clone().drop_guard();
    // It only costs latency if this fails.
    let _ = stream.set_nodelay(true);
    let service =
        hyper::service::service_fn(|mut request: hyper::Request<hyper::body::Incoming>| {
            request.extensions_mut().insert(Connection(closed.clone()));
            router.clone().oneshot(request)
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
        () = gateway.stopping() => connection.as_mut().graceful_shutdown(),
    }
    let _ = tokio::time::timeout(GOODBYE, closed.run_until_cancelled(connection)).await;
}
