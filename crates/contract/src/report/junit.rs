//! JUnit XML: a suite for each rule, and a case for each check. A difference is a failure, what is
//! not testable is skipped, and what makes the run inconclusive is an error.

use quick_junit::{NonSuccessKind, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::{CheckReport, Finding, ProfileReport, text};

pub fn document(profiles: &[ProfileReport]) -> Result<String, SerializeError> {
    let mut report = quick_junit::Report::new("umavez contract");
    for profile in profiles {
        for rule in &profile.rules {
            let mut cases = Vec::from_iter(rule.checks.iter().map(case));
            if cases.is_empty() {
                let why = rule.reason.clone().unwrap_or_default();
                cases.push(case(&CheckReport::untested(rule.summary.into(), why, false)));
            }
            report.add_test_suite(suite(&format!("{} {}", profile.profile, rule.id), cases));
        }
        if let Some((why, check)) = profile.doubt().filter(|_| profile.count(Finding::Differs) == 0)
        {
            let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
            status.set_message(why).set_description(check.map(text::details).unwrap_or_default());
            report.add_test_suite(suite(profile.profile, vec![TestCase::new("the run", status)]));
        }
    }
    report.to_string()
}

fn suite(name: &str, cases: Vec<TestCase>) -> TestSuite {
    let mut suite = TestSuite::new(name);
    for mut case in cases {
        case.set_classname(name);
        suite.add_test_case(case);
    }
    suite
}

fn case(check: &CheckReport) -> TestCase {
    let mut status = match check.result {
        Finding::Holds => TestCaseStatus::success(),
        Finding::Differs => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Finding::NotTestable if check.is_error => {
            TestCaseStatus::non_success(NonSuccessKind::Error)
        }
        Finding::NotTestable => TestCaseStatus::skipped(),
    };
    if let Some(reason) = &check.reason {
        status.set_message(reason).set_description(text::details(check));
    }
    TestCase::new(&check.name, status)
}
