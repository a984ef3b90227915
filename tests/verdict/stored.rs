//! A journal that an earlier release stored is judged as that release judged it.

use crate::harness::*;

#[test]
fn a_journal_of_release_0_1_0_gets_the_same_findings() {
    let rows = include_str!("0.1.0.sql");
    let expected: Value = serde_json::from_str(&rows.lines().next().unwrap()[3..]).unwrap();
    let database = Database::start();
    database.query(include_str!("../stored/0.1.0.sql"));
    database.query(rows);
    let gateway = database.serve().start();

    let verdict = Target::of(&gateway).call("GET", "/sandbox/v1/verdict").api_key("sk_test_judged");
    let findings = verdict.send().expect(200).list("/findings");
    let found =
        findings.iter().map(|each| json!({"rule": each["rule"], "requestIds": each["requestIds"]}));
    assert_eq!(Value::from_iter(found), expected);
    let advice = String::from_iter(findings.iter().map(|each| each.string("/advice")));
    assert!(advice.contains("idempotencyKey") && advice.contains("24 hours"), "{advice}");
}
