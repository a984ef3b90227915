//! A PostgreSQL server of the test's own. It cleans up after itself, however the run ends.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use umavez_private_postgres::{PrivateServer, binaries};

use super::{RUNTIME, Serve};

pub struct Database(PrivateServer);

impl Database {
    pub fn start() -> Self {
        Self(RUNTIME.block_on(PrivateServer::ephemeral()).expect("PostgreSQL starts"))
    }

    pub fn url(&self) -> String {
        self.0.url()
    }

    /// The Unix socket that it listens on.
    pub fn socket(&self) -> PathBuf {
        let url = url::Url::parse(&self.url()).unwrap();
        let (_, directory) = url.query_pairs().find(|(name, _)| name == "host").unwrap();
        format!("{directory}/.s.PGSQL.{}", url.port().unwrap()).into()
    }

    /// The options of a gateway on this database.
    pub fn serve(&self) -> Serve {
        Serve::with(&["--database-url", &self.url()])
    }

    /// The same, as another role or in another of the server's databases.
    pub fn serve_as(&self, role: &str, database: &str) -> Serve {
        let mut url = url::Url::parse(&self.url()).unwrap();
        url.set_username(role).unwrap();
        url.set_path(database);
        Serve::with(&["--database-url", url.as_str()])
    }

    /// Stops it in immediate mode.
    pub fn crash(&mut self) {
        RUNTIME.block_on(self.0.crash());
    }

    pub fn restart(&mut self) {
        RUNTIME.block_on(self.0.restart());
    }

    /// What `psql` printed, or its error.
    pub fn try_query(&self, sql: &str) -> Result<String, String> {
        self.run(
            "psql",
            &["--no-psqlrc", "--no-align", "--tuples-only", &format!("--command={sql}")],
        )
    }

    #[track_caller]
    pub fn query(&self, sql: &str) -> String {
        self.try_query(sql).unwrap()
    }

    /// Runs `sql`, which must print a line, and stays connected until the result is dropped.
    pub fn session(&self, sql: &str) -> Session {
        let mut psql = Command::new(binaries().unwrap().join("psql"));
        psql.args(["--dbname", &self.url(), "--no-psqlrc", "--quiet"]);
        psql.env("PGOPTIONS", "-c search_path=umavez");
        let mut child = psql.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        writeln!(child.stdin.as_mut().unwrap(), "{sql}").unwrap();
        BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Session(child)
    }

    /// Ends every session of every gateway.
    pub fn disconnect_gateways(&self) {
        self.query(
            "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE application_name = 'umavez'",
        );
    }

    /// Returns once a gateway's statement is waiting for a lock.
    #[track_caller]
    pub fn wait_for_blocked_gateway(&self) {
        let sql = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'umavez' AND wait_event_type = 'Lock'";
        super::eventually("a gateway waits for a lock", || (self.query(sql) != "0").then_some(()));
    }

    /// Runs a script of any size, such as a dump.
    #[track_caller]
    pub fn restore(&self, script: &str) {
        let file = super::scratch_dir().join("script.sql");
        std::fs::write(&file, script).unwrap();
        let file = format!("--file={}", file.display());
        self.run("psql", &["--no-psqlrc", "--set=ON_ERROR_STOP=1", "--single-transaction", &file])
            .unwrap();
    }

    pub fn dump(&self) -> String {
        self.run("pg_dump", &[]).unwrap()
    }

    /// How many other sessions are inside a transaction at this moment.
    pub fn open_transactions(&self) -> u32 {
        let sql = "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend' \
                   AND xact_start IS NOT NULL AND pid <> pg_backend_pid()";
        self.query(sql).parse().unwrap()
    }

    fn run(&self, program: &str, args: &[&str]) -> Result<String, String> {
        let mut command = Command::new(binaries().unwrap().join(program));
        let output = command.args(["--dbname", &self.url()]).args(args).output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    }
}

pub struct Session(Child);

impl Drop for Session {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        self.0.wait().unwrap();
    }
}
