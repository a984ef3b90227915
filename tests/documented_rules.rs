//! The docs and `umavez contract` name the same rules, with the same evidence.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use umavez_contract::{Mark, PROFILES};

fn docs() -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| fs::read_to_string(path).unwrap()).collect()
}

/// The rows of every table of rules, by id, as each column's heading and cell.
fn rows(docs: &str) -> BTreeMap<&str, Vec<(&str, &str)>> {
    let (mut rows, mut headings) = (BTreeMap::new(), Vec::new());
    for line in docs.lines() {
        let cells = Vec::from_iter(line.split('|').skip(1).map(str::trim));
        match cells.first().copied() {
            None => headings.clear(),
            Some("Id") => headings = cells,
            Some(id) if !headings.is_empty() && id != "---" => {
                let row = headings.iter().copied().zip(cells).collect();
                assert!(rows.insert(id, row).is_none(), "{id} has two rows");
            }
            Some(_) => {}
        }
    }
    rows
}

fn has_mark(row: &[(&str, &str)], profile: &str, mark: Mark) -> bool {
    let name = format!("{mark:?}");
    row.iter().any(|(heading, cell)| match *heading {
        "Documented or recorded" => cell.contains(&name),
        // The rules for all profiles say in words where they are documented.
        "Evidence" => {
            let is_documented = cell.contains(&format!("documented in `{profile}`"));
            match mark {
                Mark::Documented => is_documented,
                Mark::Recorded => false,
                Mark::Assumed => !(is_documented && cell.contains("assumed elsewhere")),
            }
        }
        heading => heading == name && !cell.is_empty(),
    })
}

#[test]
fn the_docs_and_the_contract_have_the_same_rules() {
    let docs = docs();
    let rules = PROFILES.iter().flat_map(|profile| profile.rules());
    let checked = BTreeSet::from_iter(rules.map(|rule| rule.id));
    assert_eq!(checked, BTreeSet::from_iter(rows(&docs).into_keys()));

    let family = |word: &str| {
        Some(word.split_once('-').filter(|(_, n)| n.parse::<u32>().is_ok())?.0.to_owned())
    };
    let families = BTreeSet::from_iter(checked.iter().map(|id| family(id)));
    for word in docs.split(|c: char| !c.is_ascii_alphanumeric() && c != '-') {
        assert!(!families.contains(&family(word)) || checked.contains(word), "{word} is no rule");
    }
}

#[test]
fn each_rule_has_the_evidence_that_the_docs_give_it() {
    let docs = docs();
    let rows = rows(&docs);
    for profile in PROFILES {
        for rule in profile.rules() {
            let mut marks = vec![Mark::Documented, Mark::Recorded, Mark::Assumed];
            marks.retain(|mark| has_mark(&rows[rule.id], profile.name, *mark));
            assert_eq!(rule.marks, marks, "{} in {}", rule.id, profile.name);
        }
    }
}

#[test]
fn every_profile_that_is_served_has_a_contract() {
    let served = umavez_profiles::ALL.iter().map(|served| served.profile.name());
    assert_eq!(BTreeSet::from_iter(served), BTreeSet::from(PROFILES.map(|profile| profile.name)));
}
