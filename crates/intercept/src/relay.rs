//! Speaks TLS to the client, and passes the bytes to the gateway. It connects to nothing else.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

pub async fn serve(listener: TcpListener, tls: TlsAcceptor, gateway: Vec<SocketAddr>) {
    let gateway = Arc::<[SocketAddr]>::from(gateway);
    loop {
        let (client, tls, gateway) = (accept(&listener).await, tls.clone(), gateway.clone());
        tokio::spawn(async move {
            let mut client = tls.accept(client).await?;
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
