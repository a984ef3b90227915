//! A mount namespace, in which a command finds files of ours in place of some of the system's.

use std::io;

use crate::Mount;

/// Moves this process, and so all that it starts, into a new namespace with these mounts.
#[cfg(target_os = "linux")]
#[expect(deprecated, reason = "`unshare` is unsound only with the flag that splits the open files")]
pub fn enter(mounts: &[Mount]) -> io::Result<()> {
    use rustix::mount::{MountPropagationFlags, mount_bind, mount_change};
    use rustix::process::{getegid, geteuid};
    use rustix::thread::{UnshareFlags, unshare};

    if unshare(UnshareFlags::NEWNS).is_err() {
        // An ordinary user may mount in a user namespace. They keep their own ids there, so the
        // command starts with no privilege.
        let (user, group) = (geteuid().as_raw(), getegid().as_raw());
        unshare(UnshareFlags::NEWUSER | UnshareFlags::NEWNS)?;
        std::fs::write("/proc/self/setgroups", "deny")?;
        std::fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
        std::fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    }
    // Without this, the mounts would spread to the rest of the system.
    mount_change("/", MountPropagationFlags::DOWNSTREAM | MountPropagationFlags::REC)?;
    Ok(mounts.iter().try_for_each(|mount| mount_bind(&mount.source, &mount.target))?)
}

#[cfg(not(target_os = "linux"))]
pub fn enter(_: &[Mount]) -> io::Result<()> {
    Err(io::Error::other("only Linux has them"))
}
