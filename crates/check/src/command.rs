//! One run of the user's command, in a process group of its own so that all of it can be ended.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::process::{Child, Command};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

/// Both ends of the output are kept: Node says what went wrong first, and Python last.
const KEPT_AT_EACH_END_BYTES: usize = 4096;

/// How long a command has to tidy up after SIGTERM.
const TIDYING: Duration = Duration::from_secs(1);

/// A process that left the group may keep the pipe open for ever.
const LAST_OUTPUT: Duration = Duration::from_millis(200);

#[derive(Clone, Debug)]
pub struct Run {
    pub ending: Ending,
    /// The two ends of standard output and standard error together.
    pub output: String,
    pub took: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    /// The scenario killed it.
    Killed,
    TimedOut,
    Interrupted,
    NeverStarted(String),
}

impl Run {
    /// It believes that the purchase was accepted.
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }
}

pub struct Invocation<'a> {
    pub words: &'a [String],
    pub environment: Vec<(&'static str, String)>,
    pub timeout: Duration,
    pub stop: &'a CancellationToken,
}

impl Invocation<'_> {
    /// Runs the command until it ends, or until `kill` ends it with no chance to tidy up.
    pub async fn run(self, kill: &CancellationToken) -> Run {
        let started = Instant::now();
        let mut output = Vec::new();
        let ending = match self.spawn() {
            Err(error) => Ending::NeverStarted(self.explain(&error)),
            Ok((child, pipe)) => {
                let mut reading = std::pin::pin!(keep_the_ends(pipe, &mut output));
                let mut waiting = std::pin::pin!(self.wait(child, kill));
                tokio::select! {
                    () = &mut reading => waiting.await,
                    ending = &mut waiting => {
                        let _ = timeout(LAST_OUTPUT, reading).await;
                        ending
                    }
                }
            }
        };
        Run {
            ending,
            output: String::from_utf8_lossy(&output).into_owned(),
            took: started.elapsed(),
        }
    }

    fn spawn(&self) -> io::Result<(Child, pipe::Receiver)> {
        let (program, arguments) = self.words.split_first().ok_or(io::ErrorKind::NotFound)?;
        let (reader, writer) = io::pipe()?;
        let pipe = pipe::Receiver::from_owned_fd(OwnedFd::from(reader))?;
        let child = Command::new(program)
            .args(arguments)
            .env_remove("UMAVEZ_ADMIN_TOKEN")
            .envs(self.environment.iter().cloned())
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .process_group(0)
            .spawn()?;
        Ok((child, pipe))
    }

    async fn wait(&self, mut child: Child, kill: &CancellationToken) -> Ending {
        let group = Group(child.id().and_then(|id| Pid::from_raw(id.cast_signed())));
        let ending = tokio::select! {
            status = child.wait() => {
                let status = status.ok();
                let signal = status.and_then(|status| status.signal()).unwrap_or_default();
                return status.and_then(|status| status.code()).map_or(Ending::Signalled(signal), Ending::Exited);
            }
            () = kill.cancelled() => Ending::Killed,
            () = sleep(self.timeout) => Ending::TimedOut,
            () = self.stop.cancelled() => Ending::Interrupted,
        };
        if ending != Ending::Killed {
            group.signal(Signal::TERM);
            let _ = timeout(TIDYING, child.wait()).await;
        }
        drop(group);
        let _ = child.wait().await;
        ending
    }

    fn explain(&self, error: &io::Error) -> String {
        let program = self.words.first().map_or("", String::as_str);
        let exists = Path::new(program).is_file();
        let hint = match error.kind() {
            io::ErrorKind::PermissionDenied if exists => "Make it executable, or put its interpreter before it.".into(),
            io::ErrorKind::NotFound if exists && !program.contains('/') => format!("It is not on PATH: try ./{program}"),
            io::ErrorKind::NotFound if exists => "The interpreter on its first line is missing.".into(),
            io::ErrorKind::NotFound if program.contains([' ', '=']) => {
                "No shell reads the command: give the program and its arguments as separate words, or use sh -c.".into()
            }
            io::ErrorKind::NotFound => "The program was not found.".into(),
            _ => "Try it by hand.".to_owned(),
        };
        format!("The command {program:?} could not be started: {error}. {hint}")
    }
}

/// Kills whatever is left of the command, however the run ends.
struct Group(Option<Pid>);

impl Group {
    fn signal(&self, signal: Signal) {
        // The only failure is that nothing is left to signal.
        let _ = self.0.map(|leader| kill_process_group(leader, signal));
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
    }
}

async fn keep_the_ends(mut pipe: pipe::Receiver, output: &mut Vec<u8>) {
    let mut chunk = vec![0; KEPT_AT_EACH_END_BYTES];
    while let Ok(length @ 1..) = pipe.read(&mut chunk).await {
        output.extend_from_slice(&chunk[..length]);
        if output.len() > 2 * KEPT_AT_EACH_END_BYTES {
            output.drain(KEPT_AT_EACH_END_BYTES..output.len() - KEPT_AT_EACH_END_BYTES);
        }
    }
}
