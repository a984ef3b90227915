//! `umavez exec` as a wrapper around a command.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rustix::process::{Pid, kill_process, kill_process_group};

use crate::harness::*;

fn exec(options: &[&str]) -> Command {
    let mut command = Command::new(binary());
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command.env("TMPDIR", scratch_dir()).stdin(Stdio::null()).arg("exec").args(options).arg("--");
    command
}

fn on_shared_gateway() -> Command {
    exec(&["--url", &Stack::shared().gateways[0].url])
}

#[test]
fn a_private_gateway_takes_the_given_key_and_names_and_leaves_nothing() {
    let script = r#"curl -fsS https://pay.test/v1/charges -H 'api_key: sk_test_mine' &&
        curl -fsS "$UMAVEZ_URL/sandbox/v1/accounts" -H "Authorization: Bearer $UMAVEZ_ADMIN_TOKEN""#;
    let temporary = scratch_dir();
    let mut command = exec(&["--api-key", "sk_test_mine", "--allow-host", "pay.test=charges"]);
    let output = command.args(["sh", "-c", script]).env("TMPDIR", &temporary).output().unwrap();
    // A system that gives no mount namespace gets a warning.
    let is_quiet = output.stderr.lines().all(|line| line.unwrap().contains("not guaranteed"));
    assert!(output.status.success() && is_quiet, "{output:?}");
    assert!(String::from_utf8_lossy(&output.stdout).contains("Default account"), "{output:?}");
    assert_eq!(temporary.read_dir().unwrap().count(), 0);
}

#[test]
fn the_commands_ending_becomes_the_exit_code() {
    for (words, code) in [
        (&["sh", "-c", "exit 7"][..], 7),
        (&["sh", "-c", "kill -KILL $$"], 137),
        (&["no-such-program"], 127),
    ] {
        assert_eq!(on_shared_gateway().args(words).output().unwrap().status.code(), Some(code));
    }
}

#[test]
fn a_signal_reaches_the_command_which_may_tidy_up() {
    let script = "trap 'kill $!; exit 3' TERM INT; sleep 60 & echo ready; wait";
    for signal in [Signal::TERM, Signal::INT] {
        let mut command = on_shared_gateway();
        let mut child = command.args(["sh", "-c", script]).stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(3));
    }
}

#[test]
fn the_command_reads_our_standard_input() {
    let mut child = on_shared_gateway()
        .arg("cat")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(b"typed").unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, b"typed");
}

#[test]
fn a_daemon_is_stopped_even_when_our_whole_process_group_is_killed() {
    let daemon = "trap 'echo stopped; exit' TERM; echo ready; sleep 20 & wait";
    let mut command = on_shared_gateway();
    command.args(["sh", "-c", r#"(setsid sh -c "$0" &); sleep 20"#, daemon]);
    let mut child = command.process_group(0).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "ready");
    kill_process_group(Pid::from_child(&child), Signal::KILL).unwrap();
    child.wait().unwrap();
    assert_eq!(Vec::from_iter(lines), ["stopped"]);
}

#[test]
fn the_command_does_not_run_unless_its_calls_can_be_intercepted() {
    let mut gone = Stack::shared().database.serve().start();
    gone.terminate();
    let mut behind_socks = on_shared_gateway();
    behind_socks.env("ALL_PROXY", gone.url.replace("http", "socks5"));
    for (mut command, says) in [
        (exec(&["--url", &gone.url]), "no gateway is ready"),
        (exec(&["--url", &gone.url.replace("http", "https")]), "own http://HOST:PORT"),
        (behind_socks, "only to an http:// proxy"),
    ] {
        let output = command.args(["echo", "ran"]).output().unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(125), 0), "{output:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(says), "{output:?}");
    }
}
