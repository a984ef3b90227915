//! One of the user's programs, under a supervisor so that all of it can be ended.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use umavez_supervisor::{Isolation, Supervised};

use crate::Secrets;

/// Both ends of the output are kept: Node says what went wrong first, and Python last.
const KEPT_AT_EACH_END_BYTES: usize = 4096;

/// The most that a program may print as its answer.
pub const MAX_ANSWER_BYTES: usize = 4 << 20;

/// A process that the supervisor cannot reach may keep the pipe open for ever.
const LAST_OUTPUT: Duration = Duration::from_millis(200);

#[derive(Clone, Debug)]
pub struct Exit {
    pub ending: Ending,
    /// The two ends of standard output and standard error together, with no secret in them.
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
    pub isolation: Isolation,
    pub secrets: Secrets,
    pub timeout: Duration,
    /// Ends it with no chance to tidy up.
    pub kill: CancellationToken,
    /// Asks it to end.
    pub stop: CancellationToken,
}

impl Invocation {
    /// It returns once the program and all that it started have gone. Dropping the future stops them.
    pub async fn run(self) -> Exit {
        self.run_with(false).await.0
    }

    /// Also gives standard output, whole and apart from the `Exit`'s output. It reads no further than
    /// one byte past [`MAX_ANSWER_BYTES`].
    pub async fn ask(self) -> (Exit, Vec<u8>) {
        self.run_with(true).await
    }

    async fn run_with(self, has_answer: bool) -> (Exit, Vec<u8>) {
        let started = Instant::now();
        let (mut output, mut answer) = (Ends::default(), Vec::new());
        let ending = match self.spawn(has_answer) {
            Err(error) => self.never_started(&error),
            Ok((program, output_pipe, answer_pipe)) => {
                let read_answer = async {
                    if let Some(pipe) = answer_pipe {
                        let _ =
                            pipe.take(MAX_ANSWER_BYTES as u64 + 1).read_to_end(&mut answer).await;
                    }
                };
                let ended = CancellationToken::new();
                let read = async {
                    tokio::select! {
                        biased;
                        _ = async { tokio::join!(output.read(output_pipe), read_answer) } => {}
                        () = async { ended.cancelled().await; sleep(LAST_OUTPUT).await } => {}
                    }
                };
                let wait = async {
                    let _on_return = ended.drop_guard_ref();
                    self.wait(program).await
                };
                tokio::join!(wait, read).0
            }
        };
        (Exit { ending, output: output.text(&self.secrets), took: started.elapsed() }, answer)
    }

    fn spawn(
        &self,
        has_answer: bool,
    ) -> io::Result<(Supervised, pipe::Receiver, Option<pipe::Receiver>)> {
        let open = || {
            let (reader, writer) = io::pipe()?;
            io::Result::Ok((pipe::Receiver::from_owned_fd(OwnedFd::from(reader))?, writer))
        };
        let (output, stderr) = open()?;
        let (answer, stdout) = match has_answer {
            true => open().map(|(answer, stdout)| (Some(answer), stdout))?,
            false => (None, stderr.try_clone()?),
        };
        let mut command = self.isolation.command(&self.words)?;
        command
            .env_remove("UMAVEZ_ADMIN_TOKEN")
            .envs(self.environment.iter().cloned())
            .stdout(stdout)
            .stderr(stderr)
            .process_group(0);
        Ok((Supervised::spawn(command, File::open("/dev/null")?.as_fd())?, output, answer))
    }

    async fn wait(&self, mut program: Supervised) -> Ending {
        let ending = tokio::select! {
            status = program.wait() => match status {
                Ok(status) => {
                    let signal = status.signal().unwrap_or_default();
                    status.code().map_or(Ending::Signalled(signal), Ending::Exited)
                }
                Err(error) => self.never_started(&error),
            },
            () = self.kill.cancelled() => Ending::Killed,
            () = sleep(self.timeout) => Ending::TimedOut,
            () = self.stop.cancelled() => Ending::Interrupted,
        };
        match ending {
            Ending::TimedOut | Ending::Interrupted => program.stop().await,
            _ => program.kill().await,
        }
        ending
    }

    fn never_started(&self, error: &io::Error) -> Ending {
        Ending::NeverStarted(self.secrets.hide(&explain(&self.words, error)))
    }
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

/// The start and the end of what a program printed.
#[derive(Default)]
struct Ends {
    bytes: Vec<u8>,
    is_cut: bool,
}

impl Ends {
    async fn read(&mut self, mut pipe: pipe::Receiver) {
        let mut chunk = vec![0; KEPT_AT_EACH_END_BYTES];
        while let Ok(length @ 1..) = pipe.read(&mut chunk).await {
            self.bytes.extend_from_slice(&chunk[..length]);
            if self.bytes.len() > 2 * KEPT_AT_EACH_END_BYTES {
                self.bytes.drain(KEPT_AT_EACH_END_BYTES..self.bytes.len() - KEPT_AT_EACH_END_BYTES);
                self.is_cut = true;
            }
        }
    }

    fn text(&self, secrets: &Secrets) -> String {
        let hide = |bytes| secrets.hide(&String::from_utf8_lossy(bytes));
        if !self.is_cut {
            return hide(&self.bytes);
        }
        // The cut may have split a secret, whose parts no search would find. So the text beside it goes too.
        let (start, end) = self.bytes.split_at(KEPT_AT_EACH_END_BYTES);
        let (start, end, margin) = (hide(start), hide(end), secrets.longest_bytes());
        let start = &start[..start.floor_char_boundary(start.len().saturating_sub(margin))];
        format!("{start} ... {}", &end[end.ceil_char_boundary(margin)..])
    }
}
