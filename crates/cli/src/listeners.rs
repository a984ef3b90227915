//! The sockets that a gateway listens on, and the names that it answers to there.

use std::net::SocketAddr;

use anyhow::{Context, bail};
use tokio::net::{TcpListener, TcpSocket};
use umavez_http::profile::{HttpProfile, Profiles};
use umavez_http::{Hosts, Listener};

use crate::files;
use crate::options::{AllowedHost, Options, ProfileAddress};
use crate::tls::{self, CA_FILE};

/// Room for a burst of connections while earlier ones are being accepted.
const BACKLOG: u32 = 4096;

pub struct Listeners {
    pub sockets: Vec<Listener>,
    pub hosts: Hosts,
    /// The one that serves everything.
    pub address: SocketAddr,
    /// What else a user needs to connect, each with a label.
    pub others: Vec<(&'static str, String)>,
}

impl Listeners {
    pub fn open(options: &Options, profiles: Profiles) -> anyhow::Result<Self> {
        let mut hosts = Hosts::new(profiles.clone());
        for AllowedHost { name, profile } in &options.allow_host {
            let profile = profile.as_deref().map(|name| named(&profiles, name, "--allow-host"));
            hosts.allow(name, profile.transpose()?);
        }
        let (socket, address) = listen(options.listen, "--listen")?;
        let (mut sockets, mut others) = (vec![Listener::from(socket)], Vec::new());
        for ProfileAddress { profile, address } in &options.profile_listen {
            let api = named(&profiles, profile, "--profile-listen")?;
            if hosts.port_of(api).is_some() {
                bail!("--profile-listen names {profile} twice");
            }
            let (socket, address) = listen(*address, "--profile-listen")?;
            hosts.set_port(api, address.port());
            sockets.push(Listener { profile: Some(api), ..socket.into() });
            others.push((api.profile.name(), format!("http://{address}")));
        }
        if let Some(address) = options.tls_listen {
            let (socket, address) = listen(address, "--tls-listen")?;
            let usual = || files::default_folder("umavez-tls", "--tls-dir");
            let folder = options.tls_dir.clone().map_or_else(usual, Ok)?;
            let identity = tls::identity(&folder, &Vec::from_iter(hosts.names().map(String::from)));
            let acceptor =
                identity.and_then(|identity| identity.acceptor()).with_context(|| {
                    format!("cannot keep a certificate in {} (--tls-dir)", folder.display())
                })?;
            sockets.push(Listener { tls: Some(acceptor), ..socket.into() });
            others.push(("TLS", format!("https://{address}")));
            others.push(("CA", folder.join(CA_FILE).display().to_string()));
        }
        Ok(Self { sockets, hosts, address, others })
    }
}

fn named(profiles: &Profiles, name: &str, option: &str) -> anyhow::Result<&'static HttpProfile> {
    profiles.named(name).with_context(|| {
        let known = Vec::from_iter(profiles.all().iter().map(|each| each.profile.name()));
        format!("there is no profile {name:?}. Give {option} one of {}", known.join(", "))
    })
}

fn listen(address: SocketAddr, option: &str) -> anyhow::Result<(TcpListener, SocketAddr)> {
    let open = || -> std::io::Result<_> {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        let bound = socket.local_addr()?;
        Ok((socket.listen(BACKLOG)?, bound))
    };
    open().with_context(|| {
        format!("cannot listen on {address}; choose another address with {option}")
    })
}
