//! Speaks TLS to the client, and passes the bytes to the gateway. It connects to nothing else.

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

use crate::misses::Misses;

pub async fn serve(
    listener: TcpListener,
    tls: TlsAcceptor,
    gateway: Vec<SocketAddr>,
    misses: Misses,
) {
    let gateway = Arc::<[SocketAddr]>::from(gateway);
    loop {
        let (client, tls, gateway) = (accept(&listener).await, tls.clone(), gateway.clone());
        let misses = misses.clone();
        tokio::spawn(async move {
            // A client that is killed only closes its connection, which is another kind of error.
            let mut client = tls.accept(client).await.inspect_err(|error| {
                if error.kind() == ErrorKind::InvalidData {
                    misses.add(format!("did not accept the sandbox's TLS certificate ({error})"));
                }
            })?;
            let mut gateway = TcpStream::connect(&*gateway)
                .await
                .inspect_err(|error| tracing::error!(%error, "cannot reach the gateway"))?;
            gateway.set_nodelay(true)?;
            copy_bidirectional(&mut client, &mut gateway).await
        });
    }
}

pub async fn accept(listener: &TcpListener) -> TcpStream {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                // It only costs latency if this fails.
                let _ = stream.set_nodelay(true);
                return stream;
            }
            Err(error) => {
                tracing::error!(%error, "cannot accept an intercepted connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}
