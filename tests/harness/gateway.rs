//! One `umavez serve` process.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};

use rustix::process::{Pid, Signal, kill_process};

use super::scratch::{Watch, scratch_dir};
use super::{PATIENCE, eventually};

/// The options and environment of a gateway that is yet to start.
#[derive(Clone)]
pub struct Serve {
    listen: String,
    args: Vec<String>,
    env: Vec<(String, String)>,
    open_files: Option<u32>,
}

/// A gateway that exited instead of listening.
#[derive(Debug)]
pub struct Refusal {
    pub status: ExitStatus,
    pub message: String,
}

pub struct Gateway {
    pub url: String,
    child: Child,
    home: PathBuf,
    watch: Option<Watch>,
}

/// The one that cargo built for this run, unless `UMAVEZ_TEST_BINARY` names another build.
pub fn binary() -> PathBuf {
    std::env::var_os("UMAVEZ_TEST_BINARY").unwrap_or(env!("CARGO_BIN_EXE_umavez").into()).into()
}

impl Serve {
    pub fn with(args: &[&str]) -> Self {
        Self { listen: "127.0.0.1:0".into(), args: Vec::new(), env: Vec::new(), open_files: None }
            .args(args)
    }

    pub fn args(mut self, args: &[&str]) -> Self {
        self.args.extend(args.iter().map(ToString::to_string));
        self
    }

    pub fn listen(mut self, address: &str) -> Self {
        self.listen = address.into();
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    /// Sets both the soft and the hard limit on descriptors.
    pub fn open_files(mut self, limit: u32) -> Self {
        self.open_files = Some(limit);
        self
    }

    #[track_caller]
    pub fn start(&self) -> Gateway {
        self.try_start().expect("the gateway starts")
    }

    #[track_caller]
    pub fn refusal(&self) -> Refusal {
        let Err(refusal) = self.try_start() else { panic!("the gateway started") };
        assert!(!refusal.status.success(), "a refusal must not exit 0: {refusal:?}");
        refusal
    }

    /// Returns at once, for a test of what happens during start-up.
    pub fn spawn(&self) -> Gateway {
        let home = scratch_dir();
        let mut command = Command::new(binary());
        if let Some(limit) = self.open_files {
            command = Command::new("/bin/sh");
            command.args(["-c", &format!(r#"ulimit -n {limit} && exec "$@""#), "sh"]).arg(binary());
        }
        let child = command
            .args(["serve", "--listen", &self.listen])
            .args(&self.args)
            // Nothing in the developer's shell may configure it, and it may write nowhere else.
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .envs([("HOME", &home), ("TMPDIR", &home)])
            .envs(self.env.clone())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(File::create(home.join("log")).unwrap())
            .spawn()
            .expect("the binary runs");
        let watch = Some(Watch::new(child.id()));
        Gateway { url: String::new(), child, home, watch }
    }

    /// Returns once the gateway says that it is listening, or has exited.
    pub fn try_start(&self) -> Result<Gateway, Refusal> {
        let mut gateway = self.spawn();
        let stdout = BufReader::new(gateway.child.stdout.take().unwrap());
        let (announce, announced) = mpsc::channel();
        std::thread::spawn(move || {
            for line in stdout.lines().map_while(Result::ok) {
                if let Some(url) = line.strip_prefix("listening on ") {
                    let _ = announce.send(url.to_owned());
                }
            }
        });
        match announced.recv_timeout(PATIENCE) {
            Ok(url) => {
                gateway.url = url;
                Ok(gateway)
            }
            Err(RecvTimeoutError::Disconnected) => {
                Err(Refusal { status: gateway.wait(), message: gateway.log() })
            }
            Err(RecvTimeoutError::Timeout) => panic!("never got ready:\n{}", gateway.log()),
        }
    }
}

impl Gateway {
    /// `HOST:PORT`, which [`Serve::listen`] takes to start a successor in its place.
    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    /// Its `HOME` and `TMPDIR`. The harness itself puts only `log` there.
    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.home.join("log")).unwrap()
    }

    /// The most memory that it has held at once.
    pub fn peak_mib(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let mut words = status.split_whitespace().skip_while(|word| *word != "VmHWM:");
        words.nth(1).unwrap().parse::<u64>().unwrap() / 1024
    }

    #[track_caller]
    pub fn wait_for_log(&self, words: &str) {
        eventually(&format!("the log says {words:?}"), || self.log().find(words));
    }

    pub fn signal(&self, signal: Signal) {
        assert!(self.watch.is_some(), "the gateway has already exited");
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn wait(&mut self) -> ExitStatus {
        let status = eventually("the gateway exits", || self.child.try_wait().unwrap());
        self.watch = None;
        status
    }

    pub fn kill(&mut self) {
        self.signal(Signal::KILL);
        self.wait();
    }

    pub fn terminate(&mut self) -> ExitStatus {
        self.signal(Signal::TERM);
        self.wait()
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
