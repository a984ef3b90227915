//! Runs the real `umavez check`, and reads what it says.

use std::ffi::OsStr;
use std::fmt;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use crate::harness::{Json, Target, Value, binary, scratch_dir};

/// Defines test functions, and `tests()` to list them for `main`.
macro_rules! tests {
    ($($(#[$doc:meta])* fn $name:ident() $body:block)*) => {
        $($(#[$doc])* fn $name() $body)*

        pub fn tests() -> Vec<libtest_mimic::Trial> {
            let module = module_path!().rsplit("::").next().unwrap();
            vec![$(libtest_mimic::Trial::test(format!("{module}::{}", stringify!($name)), || {
                $name();
                Ok(())
            })),*]
        }
    };
}

pub struct Check {
    profile: String,
    command: Vec<String>,
    options: Vec<String>,
    gateway: Vec<String>,
    /// Its working folder, `HOME` and `TMPDIR`.
    pub home: PathBuf,
}

pub struct Checked {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Check {
    pub fn of(profile: &str, command: &[&str]) -> Self {
        let target = Target::shared();
        let gateway = words(&["--url", &target.urls[0], "--admin-token", &target.admin_token]);
        Self {
            profile: profile.into(),
            command: words(command),
            options: Vec::new(),
            gateway,
            home: scratch_dir(),
        }
    }

    /// `flow_and_habits` is as [`crate::shop::Shop`] takes them.
    pub fn shop(flow_and_habits: &str) -> Self {
        let profile = match flow_and_habits.split(' ').next().unwrap() {
            "charge" | "charge-in-steps" | "charge-in-halves" | "charge-then-refund" => "charges",
            "pix" | "transfer" => "pix",
            _ => "intents",
        };
        let program = this_program();
        Self::of(
            profile,
            &[&program, "as-shop"]
                .into_iter()
                .chain(flow_and_habits.split(' '))
                .collect::<Vec<_>>(),
        )
    }

    pub fn with(mut self, options: &[&str]) -> Self {
        self.options.extend(words(options));
        self
    }

    pub fn only(self, scenario: &str) -> Self {
        self.with(&["--scenario", scenario])
    }

    /// Each basic step alone on each route, which is much quicker than a search.
    pub fn basic(self) -> Self {
        self.only(
            "request_lost,response_lost,response_truncated,error_before,error_after_commit,rate_limited,\
             store_unavailable,in_flight,gateway_crash,declined,undecided,client_killed,double_click,two_orders",
        )
    }

    /// With no options, the check starts a gateway of its own.
    pub fn reaching(self, options: &[&str]) -> Self {
        Self { gateway: words(options), ..self }
    }

    pub fn claiming(self, profile: &str) -> Self {
        Self { profile: profile.into(), ..self }
    }

    pub fn process(&self) -> Command {
        let mut process = self.program(binary());
        process.args(["check", "--profile", &self.profile]).args(&self.gateway).args(&self.options);
        process.arg("--").args(&self.command);
        process
    }

    /// Any program, in the surroundings that the check runs in.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let built = binary();
        let path =
            format!("{}:{}", built.parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut process = Command::new(program);
        process.env_clear().env("PATH", path).current_dir(&self.home);
        process.envs(["HOME", "TMPDIR", "SHOP_DATABASE"].map(|name| (name, &self.home)));
        process.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        process
    }

    pub fn text(&self) -> Checked {
        self.process().output().unwrap().into()
    }

    pub fn json(self) -> Checked {
        self.with(&["--json"]).text()
    }
}

impl Checked {
    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{self:?}");
        self
    }

    /// Line breaks and margins do not count.
    #[track_caller]
    pub fn says(&self, phrase: &str) -> &Self {
        let all = format!("{} {}", self.stdout, self.stderr)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        assert!(all.contains(phrase), "expected {phrase:?} in {self:?}");
        self
    }

    #[track_caller]
    pub fn report(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:?}"))
    }

    #[track_caller]
    pub fn scenarios(&self) -> Vec<Value> {
        self.report().list("/scenarios")
    }

    /// Asserts the exact rules of the last trial, the gravest first, and that errors alone fail the check.
    #[track_caller]
    pub fn finds(&self, rules: &[&str]) -> &Self {
        let findings = self.scenarios().last().unwrap().list("/findings");
        assert_eq!(
            findings.iter().map(|finding| finding.string("/rule")).collect::<Vec<_>>(),
            rules,
            "{self:?}"
        );
        self.exits(findings.iter().any(|finding| finding["severity"] == "error").into())
    }

    /// Asserts a pass with no finding, in which only these trials were skipped.
    #[track_caller]
    pub fn is_spotless(&self, skipped: &[&str]) -> &Self {
        let scenarios = self.exits(0).scenarios();
        assert!(scenarios.iter().all(|scenario| scenario.list("/findings").is_empty()), "{self:?}");
        let others = scenarios.iter().filter(|scenario| scenario["result"] != "pass");
        let others: Vec<_> = others
            .map(|each| format!("{} {}", each.string("/name"), each.string("/route")))
            .collect();
        assert_eq!(others, skipped, "{self:?}");
        self
    }
}

impl From<Output> for Checked {
    fn from(output: Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }
}

impl fmt::Debug for Checked {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "exit {:?}\n{}\n{}", self.code, self.stderr, self.stdout)
    }
}

pub fn this_program() -> String {
    std::env::current_exe().unwrap().display().to_string()
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(ToString::to_string).collect()
}
