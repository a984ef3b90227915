//! The directory that `--data-dir` names: a lock file, PostgreSQL's log, and the cluster.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::error::cannot;
use crate::{PrivateServerError, wait_until};

/// Also marks the directory as ours, so it is never deleted.
const LOCK_FILE: &str = "umavez.lock";
const LOG_FILE: &str = "postgres.log";
/// What a new volume or a file browser leaves in a directory that a user would call empty.
const IGNORED: [&str; 2] = ["lost+found", ".DS_Store"];
/// A gateway that was killed a moment ago may not have let go of its lock yet.
const LOCK_PATIENCE: Duration = Duration::from_millis(500);
const LOG_LINES_SHOWN: usize = 12;

/// A data directory that no other gateway can open while this value lives.
#[derive(Debug)]
pub(crate) struct DataDir {
    path: PathBuf,
    log: File,
    _lock: File,
}

impl DataDir {
    pub(crate) fn open(path: &Path) -> Result<Self, PrivateServerError> {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(path)
            .map_err(cannot("create the data directory", path))?;
        let path = path.canonicalize().map_err(cannot("open the data directory", path))?;

        let mut entries =
            fs::read_dir(&path).map_err(cannot("read the data directory", &path))?.flatten();
        let lock_path = path.join(LOCK_FILE);
        if entries.any(|entry| !IGNORED.iter().any(|name| entry.file_name() == *name))
            && !lock_path.exists()
        {
            return Err(PrivateServerError::NotOurs(path));
        }

        let lock = open_to_append(&lock_path)?;
        if !lock_within(&lock, LOCK_PATIENCE, || {}).map_err(cannot("lock", &lock_path))? {
            return Err(PrivateServerError::InUse(path));
        }
        // The log covers one run of the gateway, so it does not grow for ever.
        let log = open_to_append(&path.join(LOG_FILE))?;
        log.set_len(0).map_err(cannot("empty", path.join(LOG_FILE)))?;
        Ok(Self { path, log, _lock: lock })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn cluster(&self) -> PathBuf {
        self.path.join("postgres")
    }

    /// Where initdb works, so that a cluster is either whole or absent.
    pub(crate) fn unfinished_cluster(&self) -> PathBuf {
        self.path.join("postgres.new")
    }

    pub(crate) fn finish_cluster(&self) -> Result<(), PrivateServerError> {
        fs::rename(self.unfinished_cluster(), self.cluster())
            .and_then(|()| File::open(&self.path)?.sync_all())
            .map_err(cannot("create", self.cluster()))
    }

    /// The major version of PostgreSQL that made the cluster, if there is one.
    pub(crate) fn version(&self) -> Option<String> {
        Some(fs::read_to_string(self.cluster().join("PG_VERSION")).ok()?.trim().to_owned())
    }

    pub(crate) fn log(&self) -> Result<File, PrivateServerError> {
        self.log.try_clone().map_err(cannot("open", self.path.join(LOG_FILE)))
    }

    /// The error quotes the log, since an ephemeral server's is about to be deleted.
    pub(crate) fn failure(&self, problem: &'static str) -> PrivateServerError {
        let log = fs::read(self.path.join(LOG_FILE)).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<&str> = log.lines().collect();
        PrivateServerError::Failed {
            problem,
            log: lines[lines.len().saturating_sub(LOG_LINES_SHOWN)..].join("\n"),
        }
    }
}

/// Whether the lock on `file` was taken within `patience`. `while_held` runs each time that it is found taken.
pub(crate) fn lock_within(
    file: &File,
    patience: Duration,
    mut while_held: impl FnMut(),
) -> std::io::Result<bool> {
    let mut failure = None;
    let ended = wait_until(patience, || match file.try_lock() {
        Ok(()) => true,
        Err(TryLockError::WouldBlock) => {
            while_held();
            false
        }
        Err(TryLockError::Error(error)) => {
            failure = Some(error);
            true
        }
    });
    failure.map_or(Ok(ended), Err)
}

fn open_to_append(path: &Path) -> Result<File, PrivateServerError> {
    // Root must not be led by a link into emptying some other file.
    let no_follow = rustix::fs::OFlags::NOFOLLOW.bits().cast_signed();
    File::options()
        .append(true)
        .create(true)
        .mode(0o600)
        .custom_flags(no_follow)
        .open(path)
        .map_err(cannot("open", path))
}
