//! Finding the processes that descend from this one.

use std::collections::HashMap;
use std::io;
use std::process::{Command, Stdio};

use rustix::process::{Pid, RawPid, Signal, getpid, kill_process};

pub const ORPHANS_ARE_ADOPTED: bool = cfg!(target_os = "linux");

struct Process {
    id: RawPid,
    parent: RawPid,
    group: RawPid,
    is_zombie: bool,
}

pub fn adopt_orphans() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(getpid()))?;
    Ok(())
}

/// Returns whether the signal reached any. One that runs as another user, as under `sudo`, is out of reach.
pub fn signal(signal: Signal) -> bool {
    list().into_iter().filter(|&id| kill_process(id, signal).is_ok()).count() > 0
}

/// A parent comes before its children, so that a killed shell cannot react to its child's death.
pub fn list() -> Vec<Pid> {
    let own = getpid().as_raw_pid();
    let mut children = HashMap::<RawPid, Vec<RawPid>>::new();
    for process in if cfg!(target_os = "linux") { from_proc(own) } else { from_ps() } {
        // A subreaper's zombies do not last, and one whose other threads still run must be killed.
        if process.id != own && (ORPHANS_ARE_ADOPTED || !process.is_zombie) {
            // Where orphans are not adopted, the process group still shows whose they are.
            let is_stray = !ORPHANS_ARE_ADOPTED && process.group == own && process.parent == 1;
            children
                .entry(if is_stray { own } else { process.parent })
                .or_default()
                .push(process.id);
        }
    }
    let (mut found, mut visited) = (vec![own], 0);
    while let Some(id) = found.get(visited) {
        found.extend(children.remove(id).unwrap_or_default());
        visited += 1;
    }
    found.into_iter().skip(1).filter_map(Pid::from_raw).collect()
}

fn from_proc(own: RawPid) -> Vec<Process> {
    // The /proc of another PID namespace would give numbers that name other processes here.
    if std::fs::read_link("/proc/self").ok() != Some(own.to_string().into()) {
        return Vec::new();
    }
    let read = |entry: std::fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        // The program's name comes first, in brackets, and may hold anything.
        parse(id, String::from_utf8_lossy(&stat).rsplit_once(')')?.1)
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

fn from_ps() -> Vec<Process> {
    let mut ps = Command::new("/bin/ps");
    ps.args(["-A", "-o", "pid=", "-o", "state=", "-o", "ppid=", "-o", "pgid="]);
    let Ok(ps) = ps.stdin(Stdio::null()).stdout(Stdio::piped()).spawn() else { return Vec::new() };
    let itself = Pid::from_child(&ps).as_raw_pid();
    let table = ps.wait_with_output().map(|output| output.stdout).unwrap_or_default();
    let read = |line: &str| {
        let (id, fields) = line.trim_start().split_once(' ')?;
        parse(id.parse().ok().filter(|&id| id != itself)?, fields)
    };
    String::from_utf8_lossy(&table).lines().filter_map(read).collect()
}

/// `fields` begins with the state, the parent and the process group.
fn parse(id: RawPid, fields: &str) -> Option<Process> {
    let mut fields = fields.split_whitespace();
    let is_zombie = fields.next()?.starts_with('Z');
    let (parent, group) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    Some(Process { id, parent, group, is_zombie })
}
