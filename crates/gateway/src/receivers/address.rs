//! Where a webhook may go. Loopback and private addresses are allowed, since the user's application
//! runs there; the addresses at which a cloud hands out credentials are not.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

pub(crate) const FORBIDDEN: &str = "must not be a link-local, multicast or cloud metadata address";

/// The metadata addresses outside the link-local ranges: those of Alibaba, Azure and Oracle, then
/// those of AWS and Google.
const METADATA: [IpAddr; 5] = [
    IpAddr::V4(Ipv4Addr::new(100, 100, 100, 200)),
    IpAddr::V4(Ipv4Addr::new(168, 63, 129, 16)),
    IpAddr::V4(Ipv4Addr::new(192, 0, 0, 192)),
    IpAddr::V6(Ipv6Addr::new(0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x254)),
    IpAddr::V6(Ipv6Addr::new(0xfd20, 0xce, 0, 0, 0, 0, 0, 0x254)),
];

/// What Docker's and Podman's containers call the machine that runs them.
pub const CONTAINER_NAMES_FOR_HOST: [&str; 2] =
    ["host.docker.internal", "host.containers.internal"];

/// Podman gives both those names this link-local address.
const PODMAN_HOST: IpAddr = IpAddr::V4(Ipv4Addr::new(169, 254, 1, 2));

/// Whether a webhook may go to `address`, which `name` resolved to.
pub(crate) fn is_allowed_for(name: &str, address: IpAddr) -> bool {
    is_allowed(address) || (address == PODMAN_HOST && CONTAINER_NAMES_FOR_HOST.contains(&name))
}

fn is_allowed(address: IpAddr) -> bool {
    !METADATA.contains(&address)
        && !address.is_multicast()
        && match address {
            IpAddr::V4(v4) => !v4.is_link_local() && !v4.is_broadcast(),
            // These IPv6 addresses stand for an IPv4 one, which is mapped or behind NAT64.
            IpAddr::V6(v6)
                if matches!(v6.segments(), [0, 0, 0, 0, 0, 0xffff, ..] | [0x64, 0xff9b, ..]) =>
            {
                is_allowed(Ipv4Addr::from_bits(v6.to_bits() as u32).into())
            }
            IpAddr::V6(v6) => !v6.is_unicast_link_local(),
        }
}

/// Checks what can be known without resolving a name. The client checks the rest on each attempt.
pub fn check_receiver(url: &str) -> Result<Url, &'static str> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or("must be an http or https URL")?;
    match url.host() {
        Some(Host::Ipv4(v4)) if !is_allowed(v4.into()) => Err(FORBIDDEN),
        Some(Host::Ipv6(v6)) if !is_allowed(v6.into()) => Err(FORBIDDEN),
        _ => Ok(url),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_own_network_is_allowed() {
        for host in [
            "localhost",
            "127.0.0.1",
            "[::1]",
            "10.0.0.5",
            "192.168.1.9",
            "[fd12::1]",
            "host.docker.internal",
        ] {
            assert!(check_receiver(&format!("http://{host}:3000/hook")).is_ok(), "{host}");
        }
    }

    #[test]
    fn metadata_addresses_are_refused_however_they_are_spelt() {
        let hosts = [
            "169.254.169.254",
            "2852039166",
            "0xa9.0xfe.0xa9.0xfe",
            "[::ffff:169.254.169.254]",
            "[64:ff9b::a9fe:a9fe]",
            "[fe80::1]",
            "[fd00:ec2::254]",
            "100.100.100.200",
            "user@168.63.129.16",
        ];
        for host in hosts {
            assert_eq!(check_receiver(&format!("http://{host}/")), Err(FORBIDDEN), "{host}");
        }
    }

    #[test]
    fn podmans_host_is_allowed_only_under_its_own_names_which_open_nothing_else() {
        let allowed = |name, address: &str| is_allowed_for(name, address.parse().unwrap());
        for name in ["host.containers.internal", "host.docker.internal"] {
            assert!(allowed(name, "169.254.1.2") && allowed(name, "172.17.0.1"), "{name}");
            for address in ["169.254.169.254", "169.254.170.2", "169.254.1.1", "fd00:ec2::254"] {
                assert!(!allowed(name, address), "{name} at {address}");
            }
        }
        for name in ["shop.example", "host.containers.internal.example"] {
            assert!(!allowed(name, "169.254.1.2"), "{name}");
        }
        assert_eq!(check_receiver("http://169.254.1.2/"), Err(FORBIDDEN));
    }

    #[test]
    fn only_http_is_spoken() {
        assert!(check_receiver("file:///etc/hosts").is_err());
        assert!(check_receiver("localhost:3000").is_err());
    }
}
