//! The files that take the providers' names away from a command, whatever its language.
//!
//! In the command's mount namespace, each name resolves to a dead end: a loopback address of its
//! own, where nothing of ours listens. A client that no hook or proxy has caught is refused there.

use std::fs::{self, Permissions};
use std::net::Ipv4Addr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use umavez_supervisor::Mount;
use uuid::Uuid;

const HOSTS: &str = "/etc/hosts";
const NAME_SERVICES: &str = "/etc/nsswitch.conf";
/// glibc asks the daemon that listens here before it reads any file, and the daemon reads the real ones.
const NSCD: &str = "/var/run/nscd";

/// It is random, so that two checks on one machine do not take each other's missed calls for their own.
pub fn dead_end() -> Ipv4Addr {
    let [second, third, fourth, ..] = Uuid::new_v4().into_bytes();
    // This keeps clear of 127.0.x.x, which systems use, and of the broadcast address.
    Ipv4Addr::new(127, second.clamp(1, 254), third, fourth)
}

/// Writes the files into `folder`, and says where each goes.
pub fn write(folder: &Path, dead_ends: &[(String, Ipv4Addr)]) -> std::io::Result<Vec<Mount>> {
    let mount =
        |name, target: &str| Mount { source: folder.join(name), target: PathBuf::from(target) };
    let read = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());

    fs::write(folder.join("hosts"), hosts(&read(HOSTS).unwrap_or_default(), dead_ends))?;
    let mut mounts = vec![mount("hosts", HOSTS)];
    if let Ok(services) = read(NAME_SERVICES) {
        fs::write(folder.join("nsswitch.conf"), files_first(&services))?;
        mounts.push(mount("nsswitch.conf", NAME_SERVICES));
    }
    // Under a strict umask, a program that changes its user could not read them, and would ask DNS.
    mounts
        .iter()
        .try_for_each(|file| fs::set_permissions(&file.source, Permissions::from_mode(0o644)))?;
    if Path::new(NSCD).is_dir() {
        fs::create_dir(folder.join("nscd"))?;
        mounts.push(mount("nscd", NSCD));
    }
    Ok(mounts)
}

/// The system's own entries stay, but for those of a provider.
fn hosts(system: &str, dead_ends: &[(String, Ipv4Addr)]) -> String {
    let is_provider = |word: &str| {
        dead_ends.iter().any(|(name, _)| name.eq_ignore_ascii_case(word.trim_end_matches('.')))
    };
    let kept = system.lines().filter_map(|line| {
        let words = line.split('#').next()?.split_whitespace();
        let words = Vec::from_iter(words.filter(|word| !is_provider(word)));
        (words.len() > 1).then(|| words.join(" ") + "\n")
    });
    // A lookup for IPv6 alone, or for the name with a final dot, would otherwise go on to DNS.
    let ours = dead_ends.iter().map(|(name, address)| {
        format!("{address} {name} {name}.\n::ffff:{address} {name} {name}.\n")
    });
    kept.chain(ours).collect()
}

/// Many systems ask systemd-resolved or DNS first. With no line for hosts, so may glibc.
fn files_first(system: &str) -> String {
    let services = |line: &'_ str| {
        let services = line.trim_start().strip_prefix("hosts")?.trim_start().strip_prefix(':')?;
        Some(services.to_owned())
    };
    let usual = system.lines().find_map(services).unwrap_or_else(|| " dns".to_owned());
    let others = system.lines().filter(|line| services(line).is_none());
    format!("hosts: files {usual}\n{}\n", Vec::from_iter(others).join("\n"))
}
