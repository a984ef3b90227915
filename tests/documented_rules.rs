//! The docs and the contract tests name the same rules.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

type Rule = (String, u32);

const FAMILIES: [&str; 6] = ["ALL", "CH", "IN", "PX", "STR", "MP"];

/// The text of the files directly inside a folder of the repository.
fn read(folder: &str, extension: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder);
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let wanted = paths.filter(|path| path.extension().is_some_and(|found| found == extension));
    wanted.map(|path| fs::read_to_string(path).unwrap()).collect()
}

/// The rule that `word` begins with, such as `CH-5` or `ch_05_replay`.
fn rule(word: &str, separator: char) -> Option<Rule> {
    let mut parts = word.split(separator);
    let (family, number) = (parts.next()?.to_uppercase(), parts.next()?.parse().ok()?);
    FAMILIES.contains(&family.as_str()).then_some((family, number))
}

#[test]
fn every_rule_in_the_docs_has_a_contract_test_and_every_tested_rule_is_documented() {
    let docs = read("docs", "md");
    let words = docs.split(|c: char| !c.is_ascii_uppercase() && !c.is_ascii_digit() && c != '-');
    let documented: BTreeSet<Rule> = words.filter_map(|word| rule(word, '-')).collect();

    // A claim that no attribute or macro turns into a test is dead code, which clippy refuses.
    let tests =
        ["tests/rules", "tests/stripe", "tests/mercadopago"].map(|at| read(at, "rs")).concat();
    let functions = tests.lines().filter_map(|line| line.strip_prefix("fn "));
    let tested: BTreeSet<Rule> = functions.filter_map(|name| rule(name, '_')).collect();

    assert!(!tested.is_empty());
    let one_sided: Vec<&Rule> = documented.symmetric_difference(&tested).collect();
    assert!(one_sided.is_empty(), "in the docs or in the tests, but not both: {one_sided:?}");
}
