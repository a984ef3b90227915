//! Why an attempt failed, in words that tell the integrator what to change.

use std::error::Error;
use std::io;
use std::ops::RangeInclusive;

use url::{Host, Url};

use super::TIMEOUT;
use super::address::CONTAINER_NAMES_FOR_HOST;

const DOCKER_HOST: &str = "host.docker.internal";

pub(crate) const NO_URL: &str = "not sent: the account's webhook URL was removed";
pub(crate) const DISABLED: &str = "not sent: this URL answered 410 Gone, which disables it. \
    Resend an event to enable it again, or use another URL";

/// The ways of failing to connect that have a usual cause.
#[derive(Clone, Copy)]
enum ConnectFailure {
    UnknownName,
    Refused,
    Other,
}

/// Why a reply with this status is not a delivery.
pub(crate) fn bad_status(status: u16, acknowledgements: RangeInclusive<u16>) -> Option<String> {
    let why = match status {
        _ if acknowledgements.contains(&status) => return None,
        300..400 => "and redirects are not followed".into(),
        410 => "which disables this URL until an event is resent to it".into(),
        _ => match acknowledgements.into_inner() {
            (200, 299) => "and only a 2xx is a delivery".into(),
            (first, last) => {
                format!("and this provider takes only {first} to {last} as a delivery")
            }
        },
    };
    Some(format!("the receiver answered {status}, {why}"))
}

/// Reading the system's certificates is the one part of building a client that can fail.
pub(crate) fn no_client(error: &reqwest::Error) -> String {
    format!(
        "{}. An https URL needs CA certificates: install the package ca-certificates or set \
         SSL_CERT_FILE, and restart Umavez",
        root_cause(error)
    )
}

pub(crate) fn no_reply(url: &Url, error: &reqwest::Error) -> String {
    if error.is_timeout() {
        return format!("timed out: no reply within {} seconds", TIMEOUT.as_secs());
    }
    let cause = root_cause(error);
    let failure = match cause.downcast_ref().map(io::Error::kind) {
        _ if error.is_dns() => ConnectFailure::UnknownName,
        Some(io::ErrorKind::ConnectionRefused) => ConnectFailure::Refused,
        _ => ConnectFailure::Other,
    };
    match advice(url, failure) {
        Some(advice) => format!("{cause}. {advice}"),
        None => cause.to_string(),
    }
}

fn advice(url: &Url, failure: ConnectFailure) -> Option<&'static str> {
    match (url.host()?, failure) {
        (Host::Domain(name), ConnectFailure::Refused)
            if CONTAINER_NAMES_FOR_HOST.contains(&name) =>
        {
            Some(
                "On Linux, a container cannot reach an application that listens only on 127.0.0.1, as \
             Flask, Django, Rails and Laravel do by default: make yours listen on 0.0.0.0, or on \
             the address of Docker's bridge",
            )
        }
        (Host::Domain(DOCKER_HOST), ConnectFailure::UnknownName) => Some(
            "On Linux, this name exists only in a container that was started with \
             --add-host=host.docker.internal:host-gateway",
        ),
        (host, ConnectFailure::Refused) if is_loopback(&host) => Some(
            "If Umavez runs in a container, localhost is that container: use host.docker.internal \
             to reach the host, or a service's name",
        ),
        _ => None,
    }
}

fn is_loopback(host: &Host<&str>) -> bool {
    match host {
        Host::Ipv4(v4) => v4.is_loopback(),
        Host::Ipv6(v6) => v6.is_loopback(),
        Host::Domain(name) => *name == "localhost",
    }
}

fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error.source().map_or(error, root_cause)
}

#[cfg(test)]
mod tests {
    use super::ConnectFailure::*;
    use super::*;

    fn advice_for(host: &str, failure: ConnectFailure) -> &'static str {
        advice(&format!("http://{host}:3000/hook").parse().unwrap(), failure).unwrap_or_default()
    }

    #[test]
    fn a_refusal_from_the_containers_host_names_the_cause_and_the_fix() {
        let advice = advice_for("HOST.docker.internal", Refused);
        assert!(advice.contains("listens only on 127.0.0.1"), "{advice}");
        assert!(advice.contains("listen on 0.0.0.0"), "{advice}");
    }

    #[test]
    fn each_other_advice_comes_only_with_its_own_cause() {
        assert!(advice_for("host.docker.internal", UnknownName).contains("--add-host"));
        for loopback in ["localhost", "127.0.0.1", "[::1]"] {
            assert!(advice_for(loopback, Refused).contains("use host.docker.internal"));
            assert_eq!(advice_for(loopback, Other), "");
        }
        assert_eq!(advice_for("shop", Refused), "");
    }
}
