//! Finds PostgreSQL's server programs, which most systems keep off the PATH.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::PrivateServerError;
use crate::user::{ServerUser, output_of};

/// Where packages put one directory per version: the parent, the start of the name, and the way on to the programs.
const LAYOUTS: [(&str, &str, &str); 8] = [
    ("/usr/lib/postgresql", "", "bin"),
    ("/usr", "pgsql-", "bin"),
    ("/usr/libexec", "postgresql", ""),
    ("/usr/local", "pgsql", "bin"),
    ("/opt/homebrew/opt", "postgresql", "bin"),
    ("/usr/local/opt", "postgresql", "bin"),
    ("/home/linuxbrew/.linuxbrew/opt", "postgresql", "bin"),
    ("/Applications/Postgres.app/Contents/Versions", "", "bin"),
];

/// The first directory whose programs `user` can run, and that is of the `needed` major version if there is one.
pub(crate) fn find(needed: Option<&str>, user: ServerUser) -> Result<PathBuf, PrivateServerError> {
    let path = env::var_os("PATH").unwrap_or_default();
    let configured =
        std::iter::once_with(|| output_of(Command::new("pg_config").arg("--bindir"))).flatten();
    let candidates = env::split_paths(&path)
        .chain(configured.map(PathBuf::from))
        .chain(env::var_os("CONDA_PREFIX").map(|prefix| Path::new(&prefix).join("bin")))
        .chain(
            LAYOUTS
                .into_iter()
                .flat_map(|(parent, prefix, bin)| newest_first(Path::new(parent), prefix, bin)),
        )
        .chain([PathBuf::from("/usr/bin")]);
    choose(candidates, needed, user)
}

fn newest_first(parent: &Path, prefix: &str, bin: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| name.starts_with(prefix))
        .collect();
    names.sort_by_key(|name| Reverse(first_number(name)));
    names.iter().map(|name| parent.join(name).join(bin)).collect()
}

fn choose(
    candidates: impl Iterator<Item = PathBuf>,
    needed: Option<&str>,
    user: ServerUser,
) -> Result<PathBuf, PrivateServerError> {
    let (mut found, mut unusable) = (Vec::new(), Vec::new());
    // Links are followed, because the other programs of an installation are beside the real file.
    let real = candidates
        .filter_map(|dir| Some(dir.join("postgres").canonicalize().ok()?.parent()?.to_owned()));
    for dir in real.filter(|dir| dir.join("initdb").is_file()) {
        let printed = output_of(user.command(dir.join("postgres")).arg("--version"));
        match printed.as_deref().and_then(first_number).map(|major| major.to_string()) {
            Some(major) if needed.is_none_or(|needed| needed == major) => return Ok(dir),
            Some(major) if !found.contains(&major) => found.push(major),
            None if !unusable.contains(&dir) => unusable.push(dir),
            _ => {}
        }
    }
    Err(match needed {
        Some(needed) if !found.is_empty() => {
            PrivateServerError::VersionMismatch { needed: needed.to_owned(), found }
        }
        _ => PrivateServerError::NotInstalled { unusable },
    })
}

fn first_number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse().ok())
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn the_newest_version_is_chosen_unless_the_data_needs_another() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path().canonicalize().unwrap();
        for version in ["9", "17", "15", "18"] {
            let bin = root.join(format!("pgsql-{version}/bin"));
            fs::create_dir_all(&bin).unwrap();
            fs::write(
                bin.join("postgres"),
                format!("#!/bin/sh\necho 'postgres (PostgreSQL) {version}.4 (Debian 1)'"),
            )
            .unwrap();
            fs::write(bin.join("initdb"), "").unwrap();
            let mode = if version == "18" { 0o600 } else { 0o700 };
            fs::set_permissions(bin.join("postgres"), fs::Permissions::from_mode(mode)).unwrap();
        }
        let among = |prefix, needed| {
            choose(newest_first(&root, prefix, "bin").into_iter(), needed, ServerUser::Current)
        };

        assert_eq!(among("pgsql-", None).unwrap(), root.join("pgsql-17/bin"));
        assert_eq!(among("pgsql-", Some("15")).unwrap(), root.join("pgsql-15/bin"));
        let mismatch = among("pgsql-", Some("14")).unwrap_err().to_string();
        assert!(
            mismatch.contains("made by PostgreSQL 14, which is not installed; found 17, 15, 9."),
            "{mismatch}"
        );
        let unusable = among("pgsql-18", None).unwrap_err().to_string();
        assert!(
            unusable.contains("cannot run them") && unusable.contains("pgsql-18/bin"),
            "{unusable}"
        );
    }

    #[test]
    fn with_none_installed_the_message_names_the_ways_out() {
        let message =
            choose(std::iter::empty(), None, ServerUser::Current).unwrap_err().to_string();
        for way_out in ["apt install", "PATH", "--database-url", "docker compose"] {
            assert!(message.contains(way_out), "{message}");
        }
    }
}
