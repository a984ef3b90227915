//! The one folder that holds everything a run creates, and the janitor that empties it.
//!
//! Statics are never dropped and an interrupted run unwinds nothing, so cleaning up is left to a
//! separate process. It reads a pipe that only this process holds: however the run ends, the pipe
//! closes.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

/// A private PostgreSQL stops by itself when its owner dies, but writes to its folder until then.
const JANITOR: &str = r#"
read -r _
for pid in $(ls "$1/pids"); do kill -KILL "$pid"; done
tries=100
while [ -n "$(find "$1" -name postmaster.pid)" ] && [ $((tries -= 1)) -gt 0 ]; do sleep 0.1; done
rm -rf "$1"
"#;

static ROOT: LazyLock<(PathBuf, Child)> = LazyLock::new(|| {
    let root = tempfile::Builder::new().prefix("umavez-test-").tempdir().unwrap().keep();
    // Under root, PostgreSQL runs as another user, who must be able to reach its folder.
    fs::set_permissions(&root, Permissions::from_mode(0o711)).unwrap();
    fs::create_dir(root.join("pids")).unwrap();
    let janitor = Command::new("sh")
        .args(["-c", JANITOR, "janitor"])
        .arg(&root)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        // Out of reach of the Ctrl-C that ends the run.
        .process_group(0)
        .spawn()
        .expect("sh starts");
    (root, janitor)
});

fn root() -> &'static Path {
    &ROOT.0
}

/// A new, empty folder that goes when the run ends. Its name is short, as socket paths must be.
pub fn scratch_dir() -> PathBuf {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let dir = root().join(NEXT.fetch_add(1, Ordering::Relaxed).to_string());
    fs::create_dir(&dir).unwrap();
    fs::set_permissions(&dir, Permissions::from_mode(0o755)).unwrap();
    dir
}

/// While this lives, the janitor kills the process if the run ends.
pub struct Watch(PathBuf);

impl Watch {
    pub fn new(pid: u32) -> Self {
        let marker = root().join("pids").join(pid.to_string());
        fs::write(&marker, "").unwrap();
        Self(marker)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}
