//! A small process that cleans up after a gateway that had no chance to, as after `kill -9`.

use std::io::{self, PipeWriter, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::user::ServerUser;

/// Standard input names the process to stop, and ends when the gateway dies. Descriptor 1 is the
/// reading end of PostgreSQL's output, and ends when the last of its processes has exited.
const SCRIPT: &str = r#"
exec 3<&1 >/dev/null
pid=
while read -r line; do pid=$line; done
[ -z "$pid" ] || kill -INT "$pid"
cat <&3
rm -rf -- "$@"
"#;

#[derive(Debug)]
pub(crate) struct Janitor {
    process: Child,
    output: PipeWriter,
}

impl Janitor {
    pub(crate) fn start<'a>(to_remove: impl Iterator<Item = &'a Path>) -> io::Result<Self> {
        let (reader, output) = io::pipe()?;
        let mut command = ServerUser::Current.command("/bin/sh");
        command.args(["-c", SCRIPT, "umavez-janitor"]).args(to_remove).env("PATH", "/usr/bin:/bin");
        let process = command.stdin(Stdio::piped()).stdout(reader).stderr(Stdio::null()).spawn()?;
        Ok(Self { process, output })
    }

    /// Starts the process that the janitor is to stop.
    pub(crate) fn spawn(&mut self, mut command: Command) -> io::Result<Child> {
        let child = command.stdout(self.output.try_clone()?).spawn()?;
        self.tell(&child.id().to_string());
        Ok(child)
    }

    /// To be called once that process has been waited for, since its id may now be reused.
    pub(crate) fn forget(&mut self) {
        self.tell("");
    }

    /// If the janitor is gone, the next start does its work.
    fn tell(&mut self, pid: &str) {
        if let Some(input) = &mut self.process.stdin {
            let _ = input.write_all(format!("{pid}\n").as_bytes());
        }
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
