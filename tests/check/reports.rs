//! A report is never taken for another run's.

use std::fs;

use chrono::{DateTime, Utc};

use crate::harness::{Json, json};
use crate::run::{Check, Checked};

const FILES: [&str; 4] = ["--junit", "check.xml", "--html", "check.html"];

tests! {
    fn every_form_of_a_report_has_its_date_its_command_and_its_profile() {
        let (check, before) = (Check::shop("pix looks-up").only("clean").with(&FILES), Utc::now().timestamp());
        let home = check.home.clone();
        let checked = check.json();
        let report = checked.exits(0).report();
        report.has(json!({"profile": "pix"}));
        let (date, command) = (report.string("/date"), report.string("/command"));
        assert!((before..=Utc::now().timestamp()).contains(&DateTime::parse_from_rfc3339(&date).unwrap().timestamp()));
        assert!(command.ends_with(" as-shop pix looks-up"), "{command}");

        checked.says(&format!("Checked at {date}, in the pix profile: {command}"));
        for (file, profile) in [("check.xml", r#"name="profile" value="pix""#), ("check.html", "<b>pix</b> profile")] {
            let text = fs::read_to_string(home.join(file)).unwrap();
            for part in [date.trim_end_matches('Z'), &command, profile] {
                assert!(text.contains(part), "expected {part} in {text}");
            }
        }
    }

    fn a_run_that_cannot_start_leaves_no_old_report() {
        let check = Check::shop("pix");
        let leaves = |config: &str, words: &[&str]| {
            fs::write(check.home.join("umavez.toml"), config).unwrap();
            ["check.xml", "check.html"].iter().for_each(|file| fs::write(check.home.join(file), "Pass").unwrap());
            let checked = Checked::from(check.program("umavez").args(words).output().unwrap());
            (checked.code.unwrap(), ["check.xml", "check.html"].map(|file| check.home.join(file).exists()))
        };
        let url = &crate::harness::Target::shared().urls[0];
        let with_files = |words: &[&str]| leaves("", &[&["check"], words, &FILES, &["--", "true"]].concat());
        assert_eq!(with_files(&["--profile", "pix", "--url", url, "--admin-token", "wrong"]), (2, [false, false]));
        assert_eq!(with_files(&["--depth", "9"]), (2, [false, false]));
        assert_eq!(with_files(&["--help"]), (0, [true, true]));
        assert_eq!(leaves("html = 'check.html'\ndepth = = 1\njunit = 'check.xml'", &["check"]), (2, [false, false]));
        assert_eq!(leaves("", &["verdict", "--url", url, "--api-key", "wrong", "--junit=check.xml"]), (2, [false, true]));
        assert_eq!(leaves("", &["contract", "--junit", "check.xml"]), (2, [false, true]));
    }
}
