//! Watches for connections to the dead ends of the hosts file.
//!
//! An ordinary user cannot listen on port 443. But Linux tells anyone who asks about each TCP socket
//! that it destroys, with the address that the socket called. `ss --events` shows the same notices.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::os::fd::OwnedFd;
use std::time::Duration;

use tokio::net::{TcpStream, UdpSocket};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::hosts_file::dead_end;
use crate::misses::Misses;

/// A notice is a netlink header of 16 bytes and then an `inet_diag_msg`, as in linux/inet_diag.h.
const FAMILY_OFFSET: usize = 16;
const DESTINATION_OFFSET: usize = 40;
const FAMILY_IPV4: u8 = 2;

/// A notice usually comes within a millisecond.
const LONGEST_DELAY: Duration = Duration::from_secs(5);

pub struct DeadEndWatch {
    /// A dead end that only we call, to learn that all earlier notices have been read.
    marker: Ipv4Addr,
    markers_seen: watch::Receiver<()>,
    _reader: JoinSet<()>,
}

impl DeadEndWatch {
    /// It fails on a system that sends no such notices.
    pub async fn start(dead_ends: Vec<(String, Ipv4Addr)>, misses: Misses) -> io::Result<Self> {
        // A netlink socket is read as any socket of datagrams is.
        let (socket, marker) = (UdpSocket::from_std(subscribe()?.into())?, dead_end());
        let (marker_seen, markers_seen) = watch::channel(());
        let mut reader = JoinSet::new();
        reader.spawn(async move {
            let mut notice = [0; DESTINATION_OFFSET + 16];
            loop {
                // The only failure is that notices came faster than they were read. Later ones still come.
                if socket.recv(&mut notice).await.is_err() {
                    continue;
                }
                let called = destination(&notice);
                if called == Some(marker) {
                    marker_seen.send_replace(());
                } else if let Some((name, _)) =
                    dead_ends.iter().find(|(_, end)| Some(*end) == called)
                {
                    misses.add(format!("called {name} past the hooks and the proxy"));
                }
            }
        });
        let watch = Self { marker, markers_seen, _reader: reader };
        watch.catch_up().await.map(|()| watch)
    }

    /// Returns once every connection that has already ended is among the misses.
    pub async fn catch_up(&self) -> io::Result<()> {
        let mut markers_seen = self.markers_seen.clone();
        markers_seen.mark_unchanged();
        let round_trip = async {
            // Nothing can listen on port 0.
            drop(TcpStream::connect((self.marker, 0)).await);
            markers_seen.changed().await.map_err(io::Error::other)
        };
        timeout(LONGEST_DELAY, round_trip).await?
    }
}

fn destination(notice: &[u8]) -> Option<Ipv4Addr> {
    let address = &notice[DESTINATION_OFFSET..];
    match notice[FAMILY_OFFSET] {
        FAMILY_IPV4 => Some(Ipv4Addr::from(*address.first_chunk::<4>()?)),
        _ => Ipv6Addr::from(*address.first_chunk::<16>()?).to_ipv4_mapped(),
    }
}

#[cfg(target_os = "linux")]
fn subscribe() -> io::Result<OwnedFd> {
    use rustix::net::netlink::{SOCK_DIAG, SocketAddrNetlink};
    use rustix::net::{AddressFamily, SocketFlags, SocketType, bind, socket_with, sockopt};

    /// `SKNLGRP_INET_TCP_DESTROY` and `SKNLGRP_INET6_TCP_DESTROY`, as a mask.
    const GROUPS: u32 = 0b101;
    /// The system lowers this to its own limit.
    const BUFFER_BYTES: usize = 8 << 20;

    let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
    let socket = socket_with(AddressFamily::NETLINK, SocketType::RAW, flags, Some(SOCK_DIAG))?;
    sockopt::set_socket_recv_buffer_size(&socket, BUFFER_BYTES)?;
    bind(&socket, &SocketAddrNetlink::new(0, GROUPS))?;
    Ok(socket)
}

#[cfg(not(target_os = "linux"))]
fn subscribe() -> io::Result<OwnedFd> {
    Err(io::ErrorKind::Unsupported.into())
}
