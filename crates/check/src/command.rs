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
const GRACE_PERIOD: Duration = Duration::from_secs(3);

/// Leads the process group, and ends it when its input closes. That happens however the check dies,
/// even by SIGKILL, which no code inside the check could answer.
const WATCHDOG: &str = "trap '' TERM; read _; kill -TERM 0; sleep 3; kill -KILL 0";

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
            Ok((group, child, pipe)) => {
                let output_closed = CancellationToken::new();
                let mut reading = std::pin::pin!(async {
                    keep_the_ends(pipe, &mut output).await;
                    output_closed.cancel();
                });
                let mut waiting = std::pin::pin!(self.wait(group, child, kill, &output_closed));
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
        kill: &CancellationToken,
        output_closed: &CancellationToken,
    ) -> Ending {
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
            // A wrapper such as `sh -c` exits at once. The output closes when its children have too.
            let all_ended = async { tokio::join!(child.wait(), output_closed.cancelled()) };
            let _ = timeout(GRACE_PERIOD, all_ended).await;
        }
        drop(group);
        let _ = child.kill().await;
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

/// The variables that keep a proxy named in the environment away from the gateway and from this
/// machine. The user's own exceptions stay, and so does the proxy for every other host.
pub fn proxy_exceptions(gateway_url: &str) -> [(&'static str, String); 2] {
    const NAMES: [&str; 2] = ["no_proxy", "NO_PROXY"];
    let url = reqwest::Url::parse(gateway_url).ok();
    let gateway = url.as_ref().and_then(|url| url.host_str()).unwrap_or_default();
    let own = NAMES.map(|name| std::env::var(name).unwrap_or_default());
    let hosts = [&own[0], &own[1], gateway.trim_matches(['[', ']']), "localhost", "127.0.0.1"];
    // A star means every host only when it stands alone.
    let list = match hosts.contains(&"*") {
        true => "*".to_owned(),
        false => Vec::from_iter(hosts.into_iter().filter(|host| !host.is_empty())).join(","),
    };
    NAMES.map(|name| (name, list.clone()))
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

async fn keep_the_ends(mut pipe: pipe::Receiver, output: &mut Vec<u8>) {
    let mut chunk = vec![0; KEPT_AT_EACH_END_BYTES];
    while let Ok(length @ 1..) = pipe.read(&mut chunk).await {
        output.extend_from_slice(&chunk[..length]);
        if output.len() > 2 * KEPT_AT_EACH_END_BYTES {
            output.drain(KEPT_AT_EACH_END_BYTES..output.len() - KEPT_AT_EACH_END_BYTES);
        }
    }
}
