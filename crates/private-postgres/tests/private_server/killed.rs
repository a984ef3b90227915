//! What follows `kill -9`. The gateway that gets killed is this program, run again with only the first test.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use sqlx::{Connection, PgConnection};
use umavez_private_postgres::PrivateServer;

use crate::{execute, postmaster, socket_parent, value};

const DATA_DIR: &str = "TEST_GATEWAY_DATA_DIR";
const HELD: &str = "TEST_GATEWAY_HELD";

/// Under `Gateway` this also reports its URL and waits.
#[tokio::test]
async fn a_gateway_gets_utf8_and_the_c_locale() {
    let server = match std::env::var_os(DATA_DIR) {
        Some(data_dir) => PrivateServer::start(Path::new(&data_dir)).await.unwrap(),
        None => PrivateServer::ephemeral().await.unwrap(),
    };
    let locale = "SELECT (pg_encoding_to_char(encoding), datcollate) FROM pg_database WHERE datname = current_database()";
    assert_eq!(value(&server.url(), locale).await, "(UTF8,C)");
    if std::env::var_os(HELD).is_some() {
        println!("\n{}", server.url());
        std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
    }
    server.stop().await;
}

struct Gateway(Child);

impl Gateway {
    fn spawn(variables: &[(&str, &Path)]) -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .args(["--exact", "killed::a_gateway_gets_utf8_and_the_c_locale", "--nocapture"])
            .env(HELD, "1")
            .envs(variables.iter().copied());
        // Every test here also shows that a user's own settings do no harm.
        command.envs([
            ("PGDATA", "/nowhere"),
            ("PGHOST", "/nowhere"),
            ("PGPORT", "1"),
            ("PGUSER", "x"),
            ("PGDATABASE", "x"),
        ]);
        command.envs([
            ("PGSSLMODE", "require"),
            ("PGCLIENTENCODING", "x"),
            ("PGDATESTYLE", "x"),
            ("LC_ALL", "xx_XX.ISO-8859-1"),
        ]);
        Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
    }

    fn url(&mut self) -> String {
        let mut lines = BufReader::new(self.0.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        lines.find(|line| line.starts_with("postgres://")).expect("the gateway did not start")
    }

    fn stop(mut self) {
        assert!(self.0.wait().unwrap().success());
    }

    fn kill(mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }

    /// Kills the janitor first, so that it cleans nothing up.
    fn kill_with_janitor(self) {
        let janitor = children(Pid::from_child(&self.0))
            .into_iter()
            .find(|(_, command)| command.contains("umavez-janitor"));
        kill_process(janitor.unwrap().0, Signal::KILL).unwrap();
        self.kill();
    }
}

fn children(parent: Pid) -> Vec<(Pid, String)> {
    let listing = Command::new("ps")
        .args(["-Aww", "-o", "ppid=", "-o", "pid=", "-o", "args="])
        .output()
        .unwrap()
        .stdout;
    let child = |line: &str| {
        let mut words = line.split_whitespace();
        let mut pid = || Pid::from_raw(words.next()?.parse().ok()?);
        (pid()? == parent).then_some((pid()?, line.to_owned()))
    };
    String::from_utf8_lossy(&listing).lines().filter_map(child).collect()
}

/// A process that nobody has waited for is still listed, as a zombie.
fn is_running(pid: Pid) -> bool {
    let state = Command::new("ps")
        .args(["-o", "stat=", "-p", &pid.as_raw_nonzero().to_string()])
        .output()
        .unwrap()
        .stdout;
    !matches!(state.trim_ascii().first(), None | Some(b'Z'))
}

fn eventually(claim: &str, holds: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < deadline, "it never came true that {claim}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn is_empty(dir: &Path) -> bool {
    fs::read_dir(dir).unwrap().next().is_none()
}

#[tokio::test]
async fn every_kind_of_kill_is_followed_by_a_start_with_the_data() {
    let dir = tempfile::tempdir().unwrap();
    let start = || Gateway::spawn(&[(DATA_DIR, dir.path())]);

    let mut gateway = start();
    execute(&gateway.url(), "CREATE TABLE kept AS SELECT 1").await;
    gateway.kill();

    let mut gateway = start();
    let orphan = postmaster(&gateway.url()).await;
    gateway.kill_with_janitor();
    assert!(is_running(orphan));

    let mut gateway = start();
    let url = gateway.url();
    eventually("the orphan exited", || !is_running(orphan));
    execute(&url, "INSERT INTO kept VALUES (2)").await;
    let pid = postmaster(&url).await;
    gateway.kill_with_janitor();
    kill_process(pid, Signal::KILL).unwrap();

    let mut gateway = start();
    assert_eq!(value(&gateway.url(), "SELECT count(*) FROM kept").await, "2");
    gateway.stop();
}

#[tokio::test]
async fn a_stale_pid_file_that_names_a_living_process_harms_nobody() {
    let dir = tempfile::tempdir().unwrap();
    let server = PrivateServer::start(dir.path()).await.unwrap();
    let pid_file = dir.path().join("postgres/postmaster.pid");
    let content = fs::read_to_string(&pid_file).unwrap();
    server.stop().await;

    // PostgreSQL ignores a process of another user, so the bystander must be the cluster's owner.
    let owner = fs::metadata(dir.path().join("postgres")).unwrap().uid();
    let mut bystander = Command::new("/bin/cat").uid(owner).stdin(Stdio::piped()).spawn().unwrap();
    fs::write(&pid_file, format!("{}\n{}", bystander.id(), content.split_once('\n').unwrap().1))
        .unwrap();

    let server = PrivateServer::start(dir.path()).await.unwrap();
    assert_eq!(value(&server.url(), "1").await, "1");
    assert!(bystander.wait().unwrap().success());
}

#[tokio::test]
async fn a_kill_in_the_middle_of_initdb_is_followed_by_a_start() {
    for kill in [Gateway::kill, Gateway::kill_with_janitor] {
        let dir = tempfile::tempdir().unwrap();
        let gateway = Gateway::spawn(&[(DATA_DIR, dir.path())]);
        eventually("initdb began", || {
            ["postgres.new/base/1", "postgres"].iter().any(|made| dir.path().join(made).exists())
        });
        kill(gateway);

        let server = PrivateServer::start(dir.path()).await.unwrap();
        assert_eq!(value(&server.url(), "1").await, "1");
        assert!(!dir.path().join("postgres.new").exists());
    }
}

#[tokio::test]
async fn a_killed_gateways_ephemeral_server_goes_with_it() {
    let temp = tempfile::tempdir().unwrap();
    let mut gateway = Gateway::spawn(&[("TMPDIR", temp.path())]);
    let url = gateway.url();
    let pid = postmaster(&url).await;
    let _session = PgConnection::connect(&url).await.unwrap();
    assert!(!is_empty(temp.path()));

    gateway.kill();
    eventually("nothing was left", || {
        !is_running(pid) && is_empty(temp.path()) && !socket_parent(&url).exists()
    });
}

#[tokio::test]
async fn a_later_start_removes_an_abandoned_ephemeral_server_and_spares_a_living_one() {
    let temp = tempfile::tempdir().unwrap();
    let start = || Gateway::spawn(&[("TMPDIR", temp.path())]);
    let (mut living, mut abandoned) = (start(), start());
    let (living_url, abandoned_url) = (living.url(), abandoned.url());
    let orphan = postmaster(&abandoned_url).await;
    abandoned.kill_with_janitor();

    let mut later = start();
    later.url();
    later.stop();
    eventually("the orphan was gone", || {
        !is_running(orphan) && !socket_parent(&abandoned_url).exists()
    });
    assert_eq!(value(&living_url, "1").await, "1");
    living.stop();
    assert!(is_empty(temp.path()));
}
