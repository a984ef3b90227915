//! The small files that a gateway keeps between runs.

use std::fs::{self, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::de::DeserializeOwned;

/// The mode of a file that only its owner may read.
pub const SECRET: u32 = 0o600;
pub const PUBLIC: u32 = 0o644;

/// A folder in the user's data directory.
pub fn default_folder(name: &str, option: &str) -> anyhow::Result<PathBuf> {
    let home = dirs::data_local_dir();
    Ok(home.with_context(|| format!("cannot find a data directory; give {option}"))?.join(name))
}

/// `None` if there is no such file.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> anyhow::Result<Option<T>> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => bytes.with_context(|| format!("cannot read {}", path.display()))?,
    };
    serde_json::from_slice(&bytes)
        .with_context(|| format!("{} is damaged; remove it to get a new one", path.display()))
}

/// The file is either whole or as it was, however the process ends.
pub fn save(path: &Path, bytes: &[u8], mode: u32) -> anyhow::Result<()> {
    let write = || -> std::io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        file.write_all(bytes)?;
        file.as_file().set_permissions(Permissions::from_mode(mode))?;
        file.persist(path)?.sync_all()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
