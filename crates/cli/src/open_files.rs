//! The limit on open files. It is usually 1,024 or less, which is fewer than the connections that one
//! test may hold, or that the scenarios of a check take together.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// The most that macOS grants.
const WANTED: u64 = 10_240;

pub fn raise_limit() -> std::io::Result<()> {
    let limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.unwrap_or(u64::MAX).min(WANTED);
    if limit.current.is_some_and(|current| current < wanted) {
        setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..limit })?;
    }
    Ok(())
}
