//! The paths that options take.

use std::path::{Component, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};

/// Reads a leading `~` as a shell does. No shell has done so in `umavez.toml`, in a variable from a
/// `.env` file, or in `--junit=~/x.xml`.
pub fn parser() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(expand_home)
}

pub fn expand_home(path: PathBuf) -> Result<PathBuf, &'static str> {
    let mut components = path.components();
    match components.next() {
        Some(Component::Normal(first)) if first == "~" => {
            let home = dirs::home_dir().ok_or("there is no home folder for ~ to stand for")?;
            Ok(home.join(components))
        }
        Some(Component::Normal(first))
            if first.as_encoded_bytes().starts_with(b"~") && components.next().is_some() =>
        {
            Err("only ~/ stands for a home folder. Write the whole path, or put ./ before this one")
        }
        _ => Ok(path),
    }
}
