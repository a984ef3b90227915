//! Finding the credentials that could move real money, in the environment and in `.env` files.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

/// How the providers' live secret keys begin. Mercado Pago's test users have `APP_USR-` keys too, and
/// nothing tells those apart.
const PREFIXES: [&str; 5] = ["sk_live_", "rk_live_", "sk_org_", "nyx_live_", "APP_USR-"];

/// These files only show what to fill in.
const TEMPLATE_ENDINGS: [&str; 4] = [".example", ".sample", ".template", ".dist"];

/// The names of the variables that hold such a key, whole or inside a URL or a document.
pub fn variables() -> Vec<OsString> {
    let live = std::env::vars_os().filter(|(_, value)| holds_one(&value.to_string_lossy()));
    live.map(|(name, _)| name).collect()
}

/// A `.env` file that holds such a key: in this folder, in one directly inside it, or in one above it,
/// where loaders look too.
pub fn env_file() -> Option<PathBuf> {
    let here = std::env::current_dir().ok()?;
    let folders = here.ancestors().map(PathBuf::from).chain(entries(&here));
    let mut files = folders.flat_map(|folder| entries(&folder)).filter(|path| is_env_file(path));
    files.find(|path| {
        // Windows saves UTF-16, which is the same letters with zeros between them.
        let text = String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).replace('\0', "");
        text.lines().any(|line| !line.trim_start().starts_with('#') && holds_one(line))
    })
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn is_env_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    (name.ends_with(".env") || name.starts_with(".env."))
        && !TEMPLATE_ENDINGS.iter().any(|ending| name.ends_with(ending))
        && path.is_file()
}

fn holds_one(text: &str) -> bool {
    let is_word = |character: char| character.is_ascii_alphanumeric();
    PREFIXES.iter().flat_map(|prefix| text.match_indices(prefix)).any(|(start, prefix)| {
        !text[..start].ends_with(is_word) && text[start + prefix.len()..].starts_with(is_word)
    })
}
