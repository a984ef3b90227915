//! Removes the reports of an earlier run, so that a run which fails or is killed leaves no old "Pass".
//!
//! This comes before the options are parsed, since a mistake in them is one way for a run to fail.

use std::fs;
use std::path::Path;

use crate::check::CONFIG_FILE;
use crate::paths::expand_home;

/// The options that name a report. Each is also a key of the check's file.
const OPTIONS: [&str; 2] = ["junit", "html"];

pub fn remove() {
    let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let words = Vec::from_iter(words.take_while(|word| word != "--"));
    let subcommand = words.first().map_or("", String::as_str);
    let asks_for_help = words.iter().any(|word| word == "--help" || word == "-h");
    if asks_for_help || !["check", "verdict", "contract"].contains(&subcommand) {
        return;
    }
    for option in OPTIONS {
        let saved = || in_config_file(option).filter(|_| subcommand == "check");
        if let Some(path) = on_command_line(option, &words).or_else(saved)
            && let Ok(path) = expand_home(path.into())
        {
            remove_report(&path);
        }
    }
}

fn on_command_line(option: &str, words: &[String]) -> Option<String> {
    words.iter().enumerate().find_map(|(index, word)| {
        match word.strip_prefix("--")?.strip_prefix(option)? {
            "" => words.get(index + 1).cloned(),
            rest => rest.strip_prefix('=').map(String::from),
        }
    })
}

/// Each line is read alone, so that a mistake on another line does not hide this one.
fn in_config_file(option: &str) -> Option<String> {
    let text = fs::read_to_string(CONFIG_FILE).ok()?;
    let mut lines = text.lines().filter_map(|line| line.parse::<toml::Table>().ok());
    lines.find_map(|line| Some(line.get(option)?.as_str()?.to_owned()))
}

/// A link is emptied and kept, and a device such as `/dev/stdout` is left alone. If the file cannot be
/// changed, the new report cannot be written either, and the run then says so.
fn remove_report(path: &Path) {
    if path.is_file() {
        let _ = if path.is_symlink() { fs::write(path, "") } else { fs::remove_file(path) };
    }
}
