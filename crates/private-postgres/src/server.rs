//! The life of the server: initdb, start and shutdown. Everything here blocks.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::cluster::{IdleCluster, PidFile};
use crate::data_dir::DataDir;
use crate::error::cannot;
use crate::janitor::Janitor;
use crate::scratch::Scratch;
use crate::user::{NAMELESS, ServerUser, lend_name};
use crate::{PrivateServerError, installation, wait_until};

const SUPERUSER: &str = "umavez";
/// Only names the socket file: nothing listens on TCP.
const PORT: &str = "5432";
/// A socket's path holds about 100 bytes, which neither the data directory nor TMPDIR is sure to leave.
/// The data directory serves only where this is read-only, as in a container.
const SOCKET_PARENT: &str = "/tmp";
/// Long enough to recover from a crash on a slow disk.
const START_PATIENCE: Duration = Duration::from_secs(300);
const STOP_PATIENCE: Duration = Duration::from_secs(30);

const SETTINGS: [&str; 7] = [
    "listen_addresses=",
    "max_connections=400",
    // initdb scales this down with our small log segments, which would mean a checkpoint every few seconds under load.
    "max_wal_size=2GB",
    // A statement's error can quote its values, so it goes to the client alone. For the log, ERROR ranks below LOG.
    "log_min_messages=log",
    "log_min_error_statement=panic",
    "log_error_verbosity=terse",
    "log_checkpoints=off",
];

/// Nobody reads ephemeral data after a power cut. The operating system still keeps every commit through a crash of PostgreSQL.
const EPHEMERAL_SETTINGS: [&str; 2] = ["fsync=off", "full_page_writes=off"];

#[derive(Clone, Copy)]
pub(crate) enum Shutdown {
    /// Ends the sessions and writes a checkpoint.
    Fast,
    Immediate,
}

/// The fields are dropped in this order, so the janitor outlasts what it would have to remove.
#[derive(Debug)]
pub(crate) struct Server {
    postmaster: Option<Child>,
    binaries: PathBuf,
    user: ServerUser,
    data_dir: DataDir,
    socket_dir: PathBuf,
    socket_parent: Scratch,
    ephemeral: Option<Scratch>,
    janitor: Janitor,
}

impl Server {
    /// With no `data_dir`, the data is ephemeral.
    pub(crate) fn start(data_dir: Option<&Path>) -> Result<Self, PrivateServerError> {
        let (data_dir, ephemeral) = match data_dir {
            Some(path) => (DataDir::open(path)?, None),
            None => {
                let scratch = Scratch::create_in(&std::env::temp_dir())?;
                (DataDir::open(&scratch.data_dir())?, Some(scratch))
            }
        };
        let user = ServerUser::for_cluster(&data_dir.cluster())?;
        let binaries = installation::find(data_dir.version().as_deref(), user)?;

        let socket_parent = Scratch::create_in(Path::new(SOCKET_PARENT))
            .or_else(|_| Scratch::create_in(data_dir.path()))?;
        let socket_dir = socket_parent.path().join("socket");
        user.create_dir(&socket_dir)?;
        let janitor = Janitor::start(ephemeral.iter().chain([&socket_parent]).map(Scratch::path))
            .map_err(cannot("run", "/bin/sh"))?;

        let mut server = Self {
            postmaster: None,
            binaries,
            user,
            data_dir,
            socket_dir,
            socket_parent,
            ephemeral,
            janitor,
        };
        if !server.data_dir.cluster().exists() {
            server.create_cluster()?;
        }
        server.restart()?;
        Ok(server)
    }

    /// Spells out every part that a client would otherwise take from its `PG*` variables.
    pub(crate) fn url(&self) -> String {
        format!(
            "postgres://{SUPERUSER}@localhost:{PORT}/postgres?host={}&sslmode=disable",
            self.socket_dir.display()
        )
    }

    fn create_cluster(&mut self) -> Result<(), PrivateServerError> {
        let path = self.data_dir.unfinished_cluster();
        if path.exists() {
            IdleCluster::claim(&path)?;
            fs::remove_dir_all(&path).map_err(cannot("remove", &path))?;
        }
        self.user.create_dir(&path)?;

        let mut initdb =
            IdleCluster::claim(&path)?.command(&self.binaries.join("initdb"), self.user);
        initdb.args([
            "--username",
            SUPERUSER,
            "--encoding=UTF8",
            "--locale=C",
            "--auth-local=trust",
            "--auth-host=reject",
            // Every commit waits while a new segment of the log is filled with zeros. The default is 16 MB.
            "--wal-segsize=2",
        ]);
        if self.ephemeral.is_some() {
            initdb.arg("--no-sync");
        }
        let is_nameless = self.user.is_nameless();
        if is_nameless {
            let folder = self.socket_parent.path();
            lend_name(&mut initdb, folder).map_err(cannot("write in", folder))?;
        }
        let status = self.spawn(initdb)?.wait();
        self.janitor.forget();
        if !status.is_ok_and(|status| status.success()) {
            return Err(self.data_dir.failure(match is_nameless {
                true => NAMELESS,
                false => "initdb could not create the database",
            }));
        }
        self.data_dir.finish_cluster()
    }

    pub(crate) fn restart(&mut self) -> Result<(), PrivateServerError> {
        self.shut_down(Shutdown::Fast);
        let cluster = self.data_dir.cluster();
        let mut postgres =
            IdleCluster::claim(&cluster)?.command(&self.binaries.join("postgres"), self.user);
        postgres
            .args(["-p", PORT, "-k"])
            .arg(&self.socket_dir)
            .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        if self.ephemeral.is_some() {
            postgres.args(EPHEMERAL_SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        }

        let mut postmaster = self.spawn(postgres)?;
        let settled = wait_until(START_PATIENCE, || {
            has_exited(&mut postmaster) || PidFile::read(&cluster).is_ready()
        });
        let ready = settled && !has_exited(&mut postmaster);
        self.postmaster = Some(postmaster);
        if ready { Ok(()) } else { Err(self.data_dir.failure("PostgreSQL did not start")) }
    }

    pub(crate) fn restart_if_exited(&mut self) -> Result<(), PrivateServerError> {
        match self.postmaster.as_mut().map(Child::try_wait) {
            Some(Ok(None)) => return Ok(()),
            Some(Ok(Some(status))) => {
                let exit = self.data_dir.failure("the private PostgreSQL exited");
                tracing::error!(%status, "{exit}");
            }
            // The last restart failed, and said why.
            None | Some(Err(_)) => {}
        }
        self.restart().inspect_err(|_| self.shut_down(Shutdown::Immediate))?;
        tracing::info!("the private PostgreSQL is running again");
        Ok(())
    }

    fn spawn(&mut self, mut command: Command) -> Result<Child, PrivateServerError> {
        command.stderr(self.data_dir.log()?);
        self.janitor.spawn(command).map_err(cannot("run the programs in", &self.binaries))
    }

    pub(crate) fn shut_down(&mut self, mode: Shutdown) {
        let Some(mut postmaster) = self.postmaster.take() else { return };
        let escalation: &[Signal] = match mode {
            Shutdown::Fast => &[Signal::INT, Signal::QUIT, Signal::KILL],
            Shutdown::Immediate => &[Signal::QUIT, Signal::KILL],
        };
        for signal in escalation {
            if !has_exited(&mut postmaster) {
                let _ = kill_process(Pid::from_child(&postmaster), *signal);
                wait_until(STOP_PATIENCE, || has_exited(&mut postmaster));
            }
        }
        self.janitor.forget();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // A checkpoint is wasted on data that is about to be deleted.
        self.shut_down(if self.ephemeral.is_some() { Shutdown::Immediate } else { Shutdown::Fast });
    }
}

fn has_exited(child: &mut Child) -> bool {
    !matches!(child.try_wait(), Ok(None))
}
