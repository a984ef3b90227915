//! The files and variables that lead each kind of program to the relay. Each adds to what the user
//! has set, and hides none of it.

use std::collections::BTreeMap;
use std::fs;
use std::net::SocketAddr;
use std::path::Path;

use anyhow::Context;
use serde_json::json;

const NODE_PRELOAD: &str = include_str!("hooks/preload.cjs");
const NODE_HOOK: &str = include_str!("hooks/node.cjs");
const PYTHON_HOOK: &str = include_str!("hooks/sitecustomize.py");

pub struct Setup<'a> {
    pub names: &'a [String],
    pub ca: &'a str,
    pub relay: SocketAddr,
    pub proxy: SocketAddr,
    pub gateway_host: &'a str,
}

impl Setup<'_> {
    /// Fills `folder`, and gives the variables that point into it.
    pub fn write(&self, folder: &Path) -> anyhow::Result<Vec<(&'static str, String)>> {
        let directory = folder.to_str().context("TMPDIR is not UTF-8")?;
        let file = |name: &str, text: &str| {
            fs::write(folder.join(name), text).map(|()| format!("{directory}/{name}"))
        };
        let system_roots = system_roots();
        let curl_roots = match variable("CURL_CA_BUNDLE") {
            Some(path) => fs::read_to_string(path).context("cannot read CURL_CA_BUNDLE")?,
            None => system_roots.clone(),
        };
        let bundle = file("bundle.pem", &format!("{system_roots}\n{}", self.ca))?;
        let curl_bundle = file("curl-bundle.pem", &format!("{curl_roots}\n{}", self.ca))?;
        let deno_roots = match variable("DENO_CERT") {
            Some(path) => fs::read_to_string(path).context("cannot read DENO_CERT")?,
            None => String::new(),
        };
        let deno_bundle = file("deno-bundle.pem", &format!("{deno_roots}\n{}", self.ca))?;
        // PHP's curl reads no variable for its certificates.
        file(
            "umavez.ini",
            &format!("curl.cainfo='{curl_bundle}'\nopenssl.cafile='{curl_bundle}'\n"),
        )?;

        let proxy_variables = self.proxy_variables();
        let users_own = proxy_variables.iter().map(|(name, _)| (name, std::env::var(name).ok()));
        let settings = json!({
            "hosts": self.names,
            "port": self.relay.port(),
            "caFile": file("ca.pem", self.ca)?,
            "proxyVariables": BTreeMap::from_iter(proxy_variables.clone()),
            "usersVariables": BTreeMap::from_iter(users_own),
            "usersExceptions": users_exceptions(),
            "hasUsersProxy": !users_proxy().is_empty() || !users_http_proxy().is_empty(),
        });
        file("settings.json", &settings.to_string())?;
        file("sitecustomize.py", PYTHON_HOOK)?;
        file("node.cjs", NODE_HOOK)?;
        // Node reads a quoted word as JSON spells it.
        let require = format!("--require {}", json!(file("preload.cjs", NODE_PRELOAD)?));

        let before = |name, ours: &str, separator| {
            (name, variable(name).map_or(ours.into(), |own| format!("{ours}{separator}{own}")))
        };
        let mut variables = vec![
            before("NODE_OPTIONS", &require, ' '),
            before("PYTHONPATH", directory, ':'),
            // An empty entry stands for PHP's usual folder.
            (
                "PHP_INI_SCAN_DIR",
                format!("{}:{directory}", variable("PHP_INI_SCAN_DIR").unwrap_or_default()),
            ),
            ("SSL_CERT_FILE", bundle),
            ("CURL_CA_BUNDLE", curl_bundle),
            ("DENO_CERT", deno_bundle),
        ];
        variables.extend(proxy_variables);
        Ok(variables)
    }

    fn proxy_variables(&self) -> Vec<(&'static str, String)> {
        let (proxy, users) = (format!("http://{}", self.proxy), users_exceptions());
        let local = [self.gateway_host.trim_matches(['[', ']']), "localhost", "127.0.0.1"];
        let kept =
            entries(&users).filter(|entry| !self.names.iter().any(|name| covers(entry, name)));
        let exceptions = Vec::from_iter(kept.chain(local)).join(",");
        let mut variables = vec![
            ("https_proxy", proxy.clone()),
            ("HTTPS_PROXY", proxy.clone()),
            ("no_proxy", exceptions.clone()),
            ("NO_PROXY", exceptions),
        ];
        // The user's proxy would resolve a provider's name itself. Ruby sends even https to `http_proxy`,
        // and many clients fall back on `all_proxy`, so the command is told of no proxy but ours.
        if !users_http_proxy().is_empty() {
            // A star had turned every proxy off, and it is gone from the list.
            let proxy =
                if entries(&users).any(|entry| entry == "*") { String::new() } else { proxy };
            variables.extend(["http_proxy", "HTTP_PROXY"].map(|name| (name, proxy.clone())));
            variables.extend(["all_proxy", "ALL_PROXY"].map(|name| (name, String::new())));
        }
        variables
    }
}

/// The proxy that the user's https traffic goes through, or nothing.
pub fn users_proxy() -> String {
    first_of(["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]).unwrap_or_default()
}

/// The same for plain http.
pub fn users_http_proxy() -> String {
    first_of(["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"]).unwrap_or_default()
}

pub fn users_exceptions() -> String {
    Vec::from_iter(["no_proxy", "NO_PROXY"].into_iter().filter_map(variable)).join(",")
}

fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ' ']).filter(|entry| !entry.is_empty())
}

/// Whether some client would take this entry of `NO_PROXY` for `name`, and so call the provider
/// itself. Clients differ, so this is the widest reading.
fn covers(entry: &str, name: &str) -> bool {
    let host = entry.rsplit_once(':').filter(|(host, _)| !host.contains(':'));
    let host = host.map_or(entry, |(host, _port)| host);
    name.ends_with(&host.trim_matches(['*', '.']).to_ascii_lowercase())
}

/// Those that `SSL_CERT_FILE` and `SSL_CERT_DIR` name, or else the system's.
fn system_roots() -> String {
    let roots = rustls_native_certs::load_native_certs().certs;
    pem::encode_many(&Vec::from_iter(
        roots.iter().map(|root| pem::Pem::new("CERTIFICATE", &**root)),
    ))
}

fn first_of<const N: usize>(names: [&str; N]) -> Option<String> {
    names.into_iter().find_map(variable)
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
