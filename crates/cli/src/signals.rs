//! The signals that tell a command to stop.

use std::future::poll_fn;
use std::io;
use std::task::Poll;

use rustix::process::Signal;
use tokio::signal::unix::{self, SignalKind};

pub struct StopSignals(Vec<(Signal, unix::Signal)>);

impl StopSignals {
    /// SIGINT and SIGTERM. SIGHUP is left alone, so that `nohup` works.
    pub fn listen() -> io::Result<Self> {
        Self::of(&[Signal::INT, Signal::TERM])
    }

    /// For a command that starts other programs, and must not leave them behind when its terminal closes.
    pub fn listen_with_hang_up() -> io::Result<Self> {
        Self::of(&[Signal::INT, Signal::TERM, Signal::HUP])
    }

    fn of(signals: &[Signal]) -> io::Result<Self> {
        let listen = |&signal: &Signal| {
            unix::signal(SignalKind::from_raw(signal.as_raw())).map(|stream| (signal, stream))
        };
        signals.iter().map(listen).collect::<io::Result<_>>().map(Self)
    }

    pub async fn receive(&mut self) -> Signal {
        poll_fn(|context| {
            let received = self.0.iter_mut().find_map(|(signal, stream)| {
                stream.poll_recv(context).is_ready().then_some(*signal)
            });
            received.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}
