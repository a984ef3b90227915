//! The supervisor's own process.

use std::ffi::OsString;
use std::io::{self, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::process::{Command, ExitCode};
use std::time::Duration;

use rustix::io::{FdFlags, fcntl_setfd};
use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recvmsg};
use rustix::process::{Pid, Signal, WaitOptions, kill_process, setpgid, wait};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{Instant, sleep};

use crate::{Mount, Report, descendants, mounts};

/// The first argument of a supervisor. The mounts follow as JSON, and then the command.
pub const ARGUMENT: &str = "--supervise";

/// How long a command has to tidy up after SIGTERM.
const GRACE_PERIOD: Duration = Duration::from_secs(3);
/// Even SIGKILL does not end a process that is stuck inside the kernel.
const LONGEST_KILL: Duration = Duration::from_secs(10);
const POLL_WHILE_STOPPING: Duration = Duration::from_millis(25);
const POLL_WHILE_KILLING: Duration = Duration::from_millis(2);

/// It must be called while the process has one thread, since only then can it enter a user namespace.
pub fn main() -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    match runtime.and_then(|runtime| runtime.block_on(supervise())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("umavez: cannot supervise the command: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn supervise() -> io::Result<()> {
    let arguments = Vec::from_iter(std::env::args_os().skip(2));
    let [mounts, program, arguments @ ..] = &arguments[..] else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    let mounts: Vec<Mount> = serde_json::from_slice(mounts.as_encoded_bytes())?;
    let caller = std::os::unix::net::UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let input = receive_input(&caller)?;
    caller.set_nonblocking(true)?;

    // A signal to the whole process group, as from `kill 0`, must not end the supervisor. These are
    // handled and not ignored, because the command would inherit an ignored signal.
    for each in [Signal::TERM, Signal::INT, Signal::HUP, Signal::QUIT] {
        drop(signal(SignalKind::from_raw(each.as_raw()))?);
    }
    let mut child_ended = signal(SignalKind::child())?;
    descendants::adopt_orphans()?;

    let mut supervisor = Supervisor { caller: UnixStream::from_std(caller)?, command: None };
    match start(&mounts, program, arguments, input) {
        Ok(command) => supervisor.command = Some(command),
        Err(report) => supervisor.report(&report).await,
    }
    // A command that shares its caller's group keeps the terminal. The supervisor leaves that group,
    // so that it is still there to tidy up after a SIGKILL to the group.
    let _ = setpgid(None, None);

    loop {
        let mut number = [0];
        tokio::select! {
            _ = child_ended.recv() => drop(supervisor.reap().await),
            read = supervisor.caller.read(&mut number) => {
                match (read, Signal::from_named_raw(number[0].into())) {
                    (Ok(1), Some(Signal::KILL)) => break,
                    (Ok(1), Some(signal)) => supervisor.pass_on(signal),
                    _ => break supervisor.stop().await,
                }
            }
        }
    }
    // A process may fork just as it is killed, so this goes on until a sweep finds nothing.
    let deadline = Instant::now() + LONGEST_KILL;
    while supervisor.may_have_descendants().await
        && descendants::signal(Signal::KILL)
        && Instant::now() < deadline
    {
        sleep(POLL_WHILE_KILLING).await;
    }
    supervisor.reap().await;
    Ok(())
}

fn receive_input(caller: impl AsFd) -> io::Result<OwnedFd> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut message = RecvAncillaryBuffer::new(&mut space);
    recvmsg(caller, &mut [IoSliceMut::new(&mut [0])], &mut message, RecvFlags::empty())?;
    let input = match message.drain().next() {
        Some(RecvAncillaryMessage::ScmRights(mut inputs)) => inputs.next(),
        _ => None,
    };
    let input = input.ok_or(io::ErrorKind::UnexpectedEof)?;
    fcntl_setfd(&input, FdFlags::CLOEXEC)?;
    Ok(input)
}

fn start(
    mounts: &[Mount],
    program: &OsString,
    arguments: &[OsString],
    input: OwnedFd,
) -> Result<Pid, Report> {
    if !mounts.is_empty() {
        let explain = |error| format!("the system gives no mount namespace: {error}");
        mounts::enter(mounts).map_err(|error| Report::NotIsolated(explain(error)))?;
    }
    match Command::new(program).args(arguments).stdin(input).spawn() {
        Ok(child) => Ok(Pid::from_child(&child)),
        Err(error) => Err(Report::NotStarted(error.raw_os_error().unwrap_or_default())),
    }
}

struct Supervisor {
    caller: UnixStream,
    /// The command's own process, until it has ended.
    command: Option<Pid>,
}

impl Supervisor {
    fn pass_on(&self, signal: Signal) {
        if let Some(command) = self.command {
            let _ = kill_process(command, signal);
        }
    }

    async fn stop(&mut self) {
        let deadline = Instant::now() + GRACE_PERIOD;
        if self.may_have_descendants().await && descendants::signal(Signal::TERM) {
            while Instant::now() < deadline && self.has_descendants().await {
                sleep(POLL_WHILE_STOPPING).await;
            }
        }
    }

    /// A subreaper with no child has no descendant. So after most commands, no process is listed.
    async fn may_have_descendants(&mut self) -> bool {
        self.reap().await || !descendants::ORPHANS_ARE_ADOPTED
    }

    async fn has_descendants(&mut self) -> bool {
        self.reap().await || !descendants::ORPHANS_ARE_ADOPTED && !descendants::list().is_empty()
    }

    /// Collects the children that have ended. Returns whether any child is left.
    async fn reap(&mut self) -> bool {
        loop {
            match wait(WaitOptions::NOHANG) {
                Ok(Some((id, status))) if Some(id) == self.command => {
                    self.command = None;
                    self.report(&Report::Ended(status.as_raw())).await;
                }
                Ok(Some(_)) => {}
                Ok(None) => return true,
                Err(_) => return false,
            }
        }
    }

    async fn report(&mut self, report: &Report) {
        let line = serde_json::to_string(report).expect("a report is plain data") + "\n";
        // The only failure is that the caller has gone, and the next read then says so.
        let _ = self.caller.write_all(line.as_bytes()).await;
    }
}
