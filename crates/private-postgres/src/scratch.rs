//! Temporary directories, and the removal of those whose gateway was killed along with its janitor.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::PrivateServerError;
use crate::cluster::IdleCluster;
use crate::data_dir::DataDir;
use crate::error::cannot;

const PREFIX: &str = "umavez-pg-";
const DATA: &str = "data";

/// A temporary directory that is locked for as long as it is in use.
#[derive(Debug)]
pub(crate) struct Scratch {
    dir: TempDir,
    _lock: File,
}

impl Scratch {
    pub(crate) fn create_in(parent: &Path) -> Result<Self, PrivateServerError> {
        sweep(parent);
        let create = || {
            let dir = tempfile::Builder::new()
                .prefix(PREFIX)
                .permissions(Permissions::from_mode(0o700))
                .tempdir_in(parent)?;
            // The server's user may pass through, whatever the umask. What is inside has its own mode.
            fs::set_permissions(&dir, Permissions::from_mode(0o711))?;
            let lock = File::open(&dir)?;
            lock.lock()?;
            Ok(Self { dir, _lock: lock })
        };
        create().map_err(cannot("create a temporary directory in", parent))
    }

    pub(crate) fn path(&self) -> &Path {
        self.dir.path()
    }

    /// The place for an ephemeral server's data directory.
    pub(crate) fn data_dir(&self) -> PathBuf {
        self.path().join(DATA)
    }
}

/// A failure is ignored: it is no reason not to start, and the next start tries again.
fn sweep(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let ours = entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.metadata().is_ok_and(|found| {
                found.is_dir() && found.uid() == rustix::process::geteuid().as_raw()
            });
        if ours {
            remove_if_abandoned(&entry.path());
        }
    }
}

fn remove_if_abandoned(scratch: &Path) -> Option<()> {
    // An empty one may be so new that it is not locked yet.
    fs::read_dir(scratch).ok()?.next()?.ok()?;
    let lock = File::open(scratch).ok()?;
    lock.try_lock().ok()?;
    if scratch.join(DATA).exists() {
        let data_dir = DataDir::open(&scratch.join(DATA)).ok()?;
        for cluster in [data_dir.unfinished_cluster(), data_dir.cluster()]
            .iter()
            .filter(|cluster| cluster.exists())
        {
            IdleCluster::claim(cluster).ok()?;
        }
    }
    fs::remove_dir_all(scratch).ok()
}
