//! Runs a user's command so that everything it starts can be ended with it.
//!
//! A process group is not enough, because `timeout`, `setsid` and every daemon leave theirs. So each
//! command gets a supervisor, which is this same binary started again. On Linux the supervisor is a
//! subreaper: it adopts each orphan, so no descendant leaves its tree. Other systems have no such
//! thing, and there an orphan that has also left the process group is out of reach.
//!
//! The caller and the supervisor share a socket. The caller sends the command's standard input, and
//! then signals' numbers. The supervisor sends one `Report`. When the socket closes, the supervisor
//! ends all that is left. That happens however the caller dies, even by SIGKILL.

mod descendants;
mod mounts;
mod supervisor;

use std::ffi::{OsStr, OsString};
use std::io::{self, IoSlice};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::ExitStatus;

use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use rustix::process::Signal;
use serde::{Deserialize, Serialize};
pub use supervisor::{ARGUMENT, main};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::process::{Child, Command};

/// What a command must not see.
#[derive(Clone, Default)]
pub struct Isolation {
    /// The variables that it does not inherit.
    pub withheld: Vec<OsString>,
    /// With any, it runs in a mount namespace of its own, or does not run.
    pub mounts: Vec<Mount>,
}

/// The command finds the file or folder `source` in the place of `target`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Mount {
    pub source: PathBuf,
    pub target: PathBuf,
}

/// How the command's own process ended.
#[derive(Serialize, Deserialize)]
enum Report {
    /// The status that `wait` gave.
    Ended(i32),
    /// The system's error number.
    NotStarted(i32),
    NotIsolated(String),
}

impl Isolation {
    /// A supervisor for `words`. The caller adds variables and outputs, which the command inherits,
    /// and gives it to [`Supervised::spawn`].
    pub fn command(&self, words: &[impl AsRef<OsStr>]) -> io::Result<Command> {
        // This link works even after a new build has replaced the file.
        let program = match cfg!(target_os = "linux") {
            true => PathBuf::from("/proc/self/exe"),
            false => std::env::current_exe()?,
        };
        let mut command = Command::new(program);
        command.arg0("umavez").arg(ARGUMENT).arg(serde_json::to_string(&self.mounts)?).args(words);
        for name in &self.withheld {
            command.env_remove(name);
        }
        Ok(command)
    }
}

/// A running command. Dropping it ends the command as [`Self::stop`] does, but does not wait.
pub struct Supervised {
    supervisor: Child,
    reports: Lines<BufReader<OwnedReadHalf>>,
    signals: OwnedWriteHalf,
}

impl Supervised {
    pub fn spawn(mut command: Command, input: BorrowedFd<'_>) -> io::Result<Self> {
        let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
        let supervisor = command.stdin(OwnedFd::from(theirs)).spawn()?;

        let (inputs, mut space) =
            ([input], [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))]);
        let mut message = SendAncillaryBuffer::new(&mut space);
        message.push(SendAncillaryMessage::ScmRights(&inputs));
        sendmsg(&ours, &[IoSlice::new(&[0])], &mut message, SendFlags::empty())?;

        ours.set_nonblocking(true)?;
        let (reports, signals) = UnixStream::from_std(ours)?.into_split();
        Ok(Self { supervisor, reports: BufReader::new(reports).lines(), signals })
    }

    /// Waits for the command's own process. An error says why it never started. It is cancel safe.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        let Ok(Some(line)) = self.reports.next_line().await else {
            // The command has killed its whole process group, and the supervisor with it.
            return self.supervisor.wait().await;
        };
        match serde_json::from_str(&line)? {
            Report::Ended(status) => Ok(ExitStatus::from_raw(status)),
            Report::NotStarted(number) => Err(io::Error::from_raw_os_error(number)),
            Report::NotIsolated(why) => Err(io::Error::other(why)),
        }
    }

    /// Sends a signal to the command's own process.
    pub async fn signal(&mut self, signal: Signal) {
        // The only failure is that the supervisor has ended, after all that it supervised.
        let _ = self.signals.write_u8(signal.as_raw() as u8).await;
    }

    /// Sends SIGKILL to the command and all its descendants, and returns when they have gone.
    pub async fn kill(mut self) {
        self.signal(Signal::KILL).await;
        self.stop().await;
    }

    /// Sends SIGTERM to the command and all its descendants, and SIGKILL to those that are left
    /// after 3 seconds. It returns when they have gone.
    pub async fn stop(mut self) {
        drop(self.signals);
        let _ = self.supervisor.wait().await;
    }
}
