//! PostgreSQL's own directory, and the way its programs are run there.

use std::fs::{self, File};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::PrivateServerError;
use crate::data_dir::lock_within;
use crate::error::cannot;
use crate::user::ServerUser;

const PID_FILE: &str = "postmaster.pid";
const EVICTION_PATIENCE: Duration = Duration::from_secs(60);

/// A cluster directory in which nothing is running.
pub(crate) struct IdleCluster {
    path: PathBuf,
    /// The directory itself, locked.
    handle: File,
}

impl IdleCluster {
    /// Stops whatever a dead gateway left running at `path`. The caller holds the data directory's lock.
    pub(crate) fn claim(path: &Path) -> Result<Self, PrivateServerError> {
        let handle = File::open(path).map_err(cannot("open", path))?;
        // While the lock is held the pid file is a living server's, so the signal reaches no stranger.
        let evict = || {
            if let Some(pid) = PidFile::read(path).pid() {
                let _ = kill_process(pid, Signal::INT);
            }
        };
        let locked =
            lock_within(&handle, EVICTION_PATIENCE, evict).map_err(cannot("lock", path))?;
        // A server that someone started by hand holds no lock, but it answers.
        if !locked || PidFile::read(path).answers() {
            return Err(PrivateServerError::StillRunning(path.to_owned()));
        }
        // PostgreSQL would believe a stale file whose process id has been reused.
        let _ = fs::remove_file(path.join(PID_FILE));
        Ok(Self { path: path.to_owned(), handle })
    }

    /// `program -D CLUSTER`, with the locked directory as descriptor 9 of the program and all its children.
    pub(crate) fn command(self, program: &Path, user: ServerUser) -> Command {
        // Another user cannot walk down through /root, and we must not open it up. A path through the
        // descriptor starts at the cluster itself, and so grants that directory and nothing else.
        let borrowed_user = user != ServerUser::Current && cfg!(target_os = "linux");
        let path = if borrowed_user { Path::new("/proc/self/fd/9") } else { &self.path };

        let mut command = user.command("/bin/sh");
        command
            .args(["-c", r#"exec "$@" 9<&0 </dev/null"#, "sh"])
            .arg(program)
            .arg("-D")
            .arg(path)
            .stdin(self.handle);
        command
    }
}

/// The file in which a server describes itself, one fact to a line. It is empty when there is none.
pub(crate) struct PidFile(String);

impl PidFile {
    pub(crate) fn read(cluster: &Path) -> Self {
        Self(fs::read_to_string(cluster.join(PID_FILE)).unwrap_or_default())
    }

    pub(crate) fn is_ready(&self) -> bool {
        self.line(8) == Some("ready")
    }

    /// initdb's steps write a negative number; they end by themselves.
    fn pid(&self) -> Option<Pid> {
        Pid::from_raw(self.line(1)?.parse().ok().filter(|pid| *pid > 1)?)
    }

    fn answers(&self) -> bool {
        let (Some(port), Some(directory)) = (self.line(4), self.line(5)) else { return false };
        UnixStream::connect(format!("{directory}/.s.PGSQL.{port}")).is_ok()
    }

    fn line(&self, number: usize) -> Option<&str> {
        self.0.lines().nth(number - 1).map(str::trim)
    }
}
