//! One of the user's programs, in a process group of its own so that all of it can be ended.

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
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

/// Both ends of the output are kept: Node says what went wrong first, and Python last.
const KEPT_AT_EACH_END_BYTES: usize = 4096;

/// How long a command has to tidy up after SIGTERM.
const GRACE_PERIOD: Duration = Duration::from_secs(3);

/// Leads the process group, and ends it when its input closes. That happens however the check dies,
/// even by SIGKILL, which no code inside the check could answer.
const WATCHDOG: &str = "trap '' TERM; read _; kill -TERM 0; sleep 3; kill -KILL 0";

/// A process that left the group may keep the pipe open for ever.
const LAST_OUTPUT: Duration = Duration::from_millis(200);

#[derive(Clone, Debug)]
pub struct Exit {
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

/// It completes "The command ...".
impl std::fmt::Display for Ending {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Exited(code) => write!(formatter, "exited {code}"),
            Self::Signalled(signal) => write!(formatter, "died of signal {signal}"),
            Self::Killed => formatter.write_str("was killed"),
            Self::TimedOut => formatter.write_str("did not exit"),
            Self::Interrupted => formatter.write_str("was stopped"),
            Self::NeverStarted(_) => formatter.write_str("could not be started"),
        }
    }
}

impl Exit {
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }
}

pub struct Invocation {
    pub words: Vec<String>,
    pub environment: Vec<(&'static str, String)>,
    pub timeout: Duration,
    /// Ends it with no chance to tidy up.
    pub kill: CancellationToken,
    /// Asks it to end.
    pub stop: CancellationToken,
}

impl Invocation {
    /// Dropping the future kills the program.
    pub async fn run(self) -> Exit {
        let started = Instant::now();
        let (ending, output) = match self.spawn() {
            Err(error) => (Ending::NeverStarted(explain(&self.words, &error)), Vec::new()),
            Ok((group, child, pipe)) => {
                let done_reading = CancellationToken::new();
                let _on_drop = done_reading.drop_guard_ref();
                let mut reading = tokio::spawn(keep_the_ends(pipe, done_reading.clone()));
                let ending = self.wait(group, child, &done_reading).await;
                (ending, last_output(&mut reading, &done_reading).await)
            }
        };
        Exit {
            ending,
            output: String::from_utf8_lossy(&output).into_owned(),
            took: started.elapsed(),
        }
    }

    fn spawn(&self) -> io::Result<(Group, Child, pipe::Receiver)> {
        let (program, arguments) = self.words.split_first().ok_or(io::ErrorKind::NotFound)?;
        let group = Group::open()?;
        let (reader, writer) = io::pipe()?;
        let pipe = pipe::Receiver::from_owned_fd(OwnedFd::from(reader))?;
        let child = Command::new(program)
            .args(arguments)
            .env_remove("UMAVEZ_ADMIN_TOKEN")
            .envs(self.environment.iter().cloned())
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .process_group(group.id.as_raw_pid())
            .spawn()?;
        Ok((group, child, pipe))
    }

    async fn wait(
        &self,
        group: Group,
        mut child: Child,
        output_closed: &CancellationToken,
    ) -> Ending {
        let ending = tokio::select! {
            status = child.wait() => {
                let status = status.ok();
                let signal = status.and_then(|status| status.signal()).unwrap_or_default();
                return status.and_then(|status| status.code()).map_or(Ending::Signalled(signal), Ending::Exited);
            }
            () = self.kill.cancelled() => Ending::Killed,
            () = sleep(self.timeout) => Ending::TimedOut,
            () = self.stop.cancelled() => Ending::Interrupted,
        };
        if ending != Ending::Killed {
            group.signal(Signal::TERM);
            // A wrapper such as `sh -c` exits at once. The output closes when its children have too.
            let all_ended = async { tokio::join!(child.wait(), output_closed.cancelled()) };
            let _ = timeout(GRACE_PERIOD, all_ended).await;
        }
        drop(group);
        let _ = child.kill().await;
        ending
    }
}

async fn last_output(reading: &mut JoinHandle<Vec<u8>>, done: &CancellationToken) -> Vec<u8> {
    let _ = timeout(LAST_OUTPUT, done.cancelled()).await;
    done.cancel();
    reading.await.unwrap_or_default()
}

fn explain(words: &[String], error: &io::Error) -> String {
    let program = words.first().map_or("", String::as_str);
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

/// Kills whatever is left of the command, however the run ends.
struct Group {
    id: Pid,
    _watchdog: Child,
}

impl Group {
    fn open() -> io::Result<Self> {
        let watchdog = Command::new("/bin/sh")
            .args(["-c", WATCHDOG])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let id = watchdog.id().and_then(|id| Pid::from_raw(id.cast_signed()));
        Ok(Self { id: id.expect("it has not been waited for"), _watchdog: watchdog })
    }

    fn signal(&self, signal: Signal) {
        // The only failure is that nothing is left to signal.
        let _ = kill_process_group(self.id, signal);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
    }
}

/// Reads until the pipe closes, and then cancels `done`, or until someone else cancels it.
async fn keep_the_ends(mut pipe: pipe::Receiver, done: CancellationToken) -> Vec<u8> {
    let (mut output, mut chunk) = (Vec::new(), vec![0; KEPT_AT_EACH_END_BYTES]);
    while let Some(Ok(length @ 1..)) = done.run_until_cancelled(pipe.read(&mut chunk)).await {
        output.extend_from_slice(&chunk[..length]);
        if output.len() > 2 * KEPT_AT_EACH_END_BYTES {
            output.drain(KEPT_AT_EACH_END_BYTES..output.len() - KEPT_AT_EACH_END_BYTES);
        }
    }
    done.cancel();
    output
}
