use std::io;
use std::path::{Path, PathBuf};

/// Why the private server did not start, and what to do about it.
#[derive(Debug, thiserror::Error)]
pub enum PrivateServerError {
    #[error(
        "PostgreSQL's server programs (postgres and initdb) were not found{}. Install them \
         (`apt install postgresql`, `dnf install postgresql-server` or `brew install postgresql@17`), add their \
         directory to PATH, pass --database-url to use a server that you already have, or run `docker compose up`",
        list(", except where the server's unprivileged user cannot run them: ", unusable.iter().map(|dir| dir.display()))
    )]
    NotInstalled { unusable: Vec<PathBuf> },

    #[error(
        "the data directory was made by PostgreSQL {needed}, which is not installed{}. Install PostgreSQL {needed}, \
         or start with no data by passing another --data-dir or --ephemeral",
        list("; found ", found.iter())
    )]
    VersionMismatch { needed: String, found: Vec<String> },

    #[error(
        "PostgreSQL refuses to run as root, and there is no user `postgres` or `nobody` to run it as. Add one, or pass --database-url"
    )]
    NoUser,

    #[error(
        "another gateway is using the data directory {0}. Stop it, or pass another --data-dir or --ephemeral"
    )]
    InUse(PathBuf),

    #[error(
        "a PostgreSQL server is still running in {0}. Stop it, or pass another --data-dir or --ephemeral"
    )]
    StillRunning(PathBuf),

    #[error(
        "{0} is not empty and is not an Umavez data directory. Pass a --data-dir that is new or empty"
    )]
    NotOurs(PathBuf),

    #[error("{problem}. The end of its log:\n{log}")]
    Failed { problem: &'static str, log: String },

    #[error("cannot {action} {path}: {cause}")]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
}

/// For `map_err`: says what was being done, and to which path.
pub(crate) fn cannot(
    action: &'static str,
    path: impl AsRef<Path>,
) -> impl FnOnce(io::Error) -> PrivateServerError {
    move |cause| PrivateServerError::Io { action, path: path.as_ref().to_owned(), cause }
}

fn list(opening: &str, items: impl Iterator<Item = impl ToString>) -> String {
    let items: Vec<String> = items.map(|item| item.to_string()).collect();
    if items.is_empty() { String::new() } else { format!("{opening}{}", items.join(", ")) }
}
