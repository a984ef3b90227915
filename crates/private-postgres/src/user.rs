//! Who the server runs as. PostgreSQL refuses root, so a gateway that is root lends it another user.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, lchown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::PrivateServerError;
use crate::error::cannot;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ServerUser {
    Current,
    Other { uid: u32, gid: u32 },
}

impl ServerUser {
    pub(crate) fn for_new_cluster() -> Result<Self, PrivateServerError> {
        if !rustix::process::geteuid().is_root() {
            return Ok(Self::Current);
        }
        let named = |name| Some(Self::Other { uid: id("-u", name)?, gid: id("-g", name)? });
        named("postgres").or_else(|| named("nobody")).ok_or(PrivateServerError::NoUser)
    }

    /// Root leaves an existing cluster with its owner, who may want to start it again.
    pub(crate) fn for_cluster(cluster: &Path) -> Result<Self, PrivateServerError> {
        match fs::metadata(cluster) {
            Ok(_) if !rustix::process::geteuid().is_root() => Ok(Self::Current),
            Ok(owner) if owner.uid() != 0 => Ok(Self::Other { uid: owner.uid(), gid: owner.gid() }),
            // A copy that root made, such as a restored backup.
            Ok(_) => {
                let user = Self::for_new_cluster()?;
                user.take(cluster).map_err(cannot("change the owner of", cluster))?;
                Ok(user)
            }
            Err(_) => Self::for_new_cluster(),
        }
    }

    /// Whether the system has no name for this user, as under `docker run --user 1234`.
    pub(crate) fn is_nameless(self) -> bool {
        let name = self.command("/usr/bin/id").arg("-un").output();
        self == Self::Current && name.is_ok_and(|name| !name.status.success())
    }

    /// Creates a directory that only this user can enter.
    pub(crate) fn create_dir(self, path: &Path) -> Result<(), PrivateServerError> {
        DirBuilder::new()
            .mode(0o700)
            .create(path)
            .and_then(|()| self.take(path))
            .map_err(cannot("create", path))
    }

    /// The top changes hands last, so that an interrupted change is done again.
    fn take(self, path: &Path) -> io::Result<()> {
        let Self::Other { uid, gid } = self else { return Ok(()) };
        if fs::symlink_metadata(path)?.is_dir() {
            fs::read_dir(path)?.try_for_each(|entry| self.take(&entry?.path()))?;
        }
        lchown(path, Some(uid), Some(gid))
    }

    /// A command that runs as this user, with none of the caller's `PG*` variables or locale, and
    /// outside the terminal's process group: on Ctrl-C the gateway needs its database to finish its work.
    pub(crate) fn command(self, program: impl AsRef<OsStr>) -> Command {
        let inherited =
            std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "LD_LIBRARY_PATH");
        let mut command = Command::new(program);
        command.env_clear().envs(inherited).env("LC_ALL", "C").env("TZ", "UTC");
        command.current_dir("/").stdin(Stdio::null()).process_group(0);
        if let Self::Other { uid, gid } = self {
            command.uid(uid).gid(gid);
        }
        command
    }
}

pub(crate) const NAMELESS: &str = "initdb could not create the database. It needs a user with a name, and this \
    one has no entry in /etc/passwd: add one, or install nss_wrapper (Debian's libnss-wrapper)";

/// Has the library nss_wrapper tell `initdb` that the current user has a name. Its files go in `folder`.
pub(crate) fn lend_name(initdb: &mut Command, folder: &Path) -> io::Result<()> {
    let (uid, gid) = (rustix::process::geteuid().as_raw(), rustix::process::getegid().as_raw());
    let (passwd, group) = (folder.join("passwd"), folder.join("group"));
    fs::write(&passwd, format!("umavez:x:{uid}:{gid}::/:/bin/false\n"))?;
    fs::write(&group, format!("umavez:x:{gid}:\n"))?;
    initdb.env("LD_PRELOAD", "libnss_wrapper.so");
    initdb.env("NSS_WRAPPER_PASSWD", passwd).env("NSS_WRAPPER_GROUP", group);
    Ok(())
}

/// What a command printed, if it ran and succeeded.
pub(crate) fn output_of(command: &mut Command) -> Option<String> {
    let output = command.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn id(which: &str, name: &str) -> Option<u32> {
    output_of(Command::new("/usr/bin/id").args([which, name]))?.parse().ok()
}
