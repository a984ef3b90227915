//! `umavez contract`: the gateway passes it, and servers that are wrong on purpose do not.

mod command_line;
mod front;
mod gateway;
mod wrong_servers;

use std::process::Command;

use crate::harness::*;

struct Run {
    code: i32,
    stdout: String,
    stderr: String,
}

fn command(line: &str) -> Command {
    let mut command = Command::new(binary());
    command.env_clear().arg("contract").args(line.split_whitespace());
    command
}

fn contract(line: &str) -> Run {
    Run::of(command(line).output().unwrap())
}

/// In JSON, with nothing but the key of this account.
fn with_key(profile: &str, url: &str, app: &TestApp, more: &str) -> Run {
    contract(&format!(
        "--profile {profile} --base-url {url} --api-key {} --json {more}",
        app.api_key
    ))
}

impl Run {
    fn of(output: std::process::Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        Self { code: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}\n{}", self.stderr, self.all_but_what_holds());
        self
    }

    fn all_but_what_holds(&self) -> String {
        let Ok(report) = serde_json::from_str::<Value>(&self.stdout) else {
            return self.stdout.clone();
        };
        let rules = report.list("/profiles/0/rules");
        let checks = rules.iter().flat_map(|rule| rule.list("/checks"));
        checks
            .filter(|check| check["result"] != "holds")
            .map(|check| format!("{check}\n"))
            .collect()
    }

    #[track_caller]
    fn report(&self) -> Value {
        serde_json::from_str(&self.stdout).expect(&self.stderr)
    }

    #[track_caller]
    fn rule(&self, id: &str) -> Value {
        self.report().list("/profiles/0/rules").into_iter().find(|rule| rule["id"] == id).expect(id)
    }

    /// The ids of the rules with this result, in the report's order.
    #[track_caller]
    fn rules_that(&self, result: &str) -> String {
        let rules = self.report().list("/profiles/0/rules");
        let found = rules.iter().filter(|rule| rule["result"] == result);
        Vec::from_iter(found.map(|rule| rule.string("/id"))).join(" ")
    }
}
