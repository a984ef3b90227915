use proptest::prelude::*;
use serde_json::{Value, json};
use umavez_idempotency::{Fingerprint, differences};

fn read(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// Compares both ways that the crate offers, which must agree.
fn same(a: &Value, b: &Value) -> bool {
    let equal = Fingerprint::of(b"secret", a) == Fingerprint::of(b"secret", b);
    assert_eq!(equal, differences(a, b).is_empty(), "{a} against {b}");
    equal
}

#[test]
fn spelling_makes_no_difference() {
    for (a, b) in [
        (r#"{"a":1,"b":{"c":2,"d":3}}"#, r#"{ "b": {"d":3, "c":2}, "a": 1 }"#),
        (r#""\u00e3\/""#, r#""ã/""#),
        (r#"[{"a":null,"b":{"c":null}}]"#, r#"[{"b":{}}]"#),
        ("149.9", "149.90"),
        ("149.9", "1.499e2"),
        ("100", "1E+2"),
        ("0.05", "50e-3"),
        ("0", "-0.0"),
        ("0", "0e99"),
        ("1e999999", "10e999998"),
        ("1e9223372036854775808", "10e9223372036854775807"),
        ("0.1e9223372036854775808", "1e9223372036854775807"),
        ("10e-9223372036854775809", "1e-9223372036854775808"),
        (
            "10e99999999999999999999999999999999999999999",
            "1e100000000000000000000000000000000000000000",
        ),
        (
            "0.1e-99999999999999999999999999999999999999999",
            "1e-0100000000000000000000000000000000000000000",
        ),
    ] {
        assert!(same(&read(a), &read(b)), "{a} against {b}");
    }
}

#[test]
fn another_value_is_another_payload() {
    for (a, b) in [
        ("1", "-1"),
        ("1", "10"),
        ("1", r#""1e0""#),
        ("true", "false"),
        ("0.1", "0.10000000000000000001"),
        ("9007199254740992", "9007199254740993"),
        ("1e99999999999999999999", "1e99999999999999999998"),
        ("1e99999999999999999999", "1e-99999999999999999999"),
        ("[1,2]", "[2,1]"),
        ("[null]", "[]"),
        ("[[],1]", "[[1]]"),
        ("[]", "{}"),
        (r#"{"a":{}}"#, "{}"),
        (r#"{"ab":"c"}"#, r#"{"a":"bc"}"#),
    ] {
        assert!(!same(&read(a), &read(b)), "{a} against {b}");
    }
}

#[test]
fn the_secret_changes_the_fingerprint() {
    assert_ne!(Fingerprint::of(b"one", &json!({})), Fingerprint::of(b"two", &json!({})));
}

/// Fingerprints are stored: a change of the canonical form would turn every retry into a mismatch.
#[test]
fn the_canonical_form_is_stable() {
    let fingerprint = Fingerprint::of(b"secret", &read(r#"{"b":[true,null,"x"],"a":149.90}"#));
    let hex: String = fingerprint.as_bytes().iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(hex, "cb9cfd6874e2a7eff6b24c58ab54b27a011be4f715c9fcae448356a2ffb06adc");
}

#[test]
fn differences_are_named_by_path() {
    for (a, b, paths) in [
        (
            json!({"payer": {"email": "a", "name": "n"}}),
            json!({"payer": {"name": "n"}}),
            vec!["payer.email"],
        ),
        (
            json!({"z": 1, "items": [{"n": 1}]}),
            json!({"z": 2, "items": [{"n": 2}, 3]}),
            vec!["items[0].n", "items[1]", "z"],
        ),
        (json!([{}, {"card": {"n": 1}}]), json!([{}, {"card": null}]), vec!["[1].card"]),
        (json!({"tags": {"a.b": 1}}), json!({"tags": {}}), vec![r#"tags["a.b"]"#]),
        (json!({}), json!([]), vec!["$"]),
    ] {
        assert_eq!(differences(&a, &b), paths);
        assert_eq!(differences(&b, &a), paths);
    }
}

/// Few distinct leaves and names, so that two draws are often close.
fn value() -> impl Strategy<Value = Value> {
    prop::sample::select(vec!["null", "true", "1", "1.0", r#""""#, r#""a""#])
        .prop_map(read)
        .prop_recursive(3, 8, 2, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
                prop::collection::vec(("[ab]", inner), 0..3).prop_map(Value::from_iter),
            ]
        })
}

/// An independent model of equality for `value()`.
fn plain(value: &Value) -> Value {
    match value {
        Value::Number(_) => json!(1),
        Value::Array(items) => items.iter().map(plain).collect(),
        Value::Object(fields) => fields
            .iter()
            .filter(|(_, v)| !v.is_null())
            .map(|(k, v)| (k.clone(), plain(v)))
            .collect(),
        other => other.clone(),
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn equality_matches_a_simple_model(a in value(), b in value()) {
        prop_assert!(same(&a, &plain(&a)));
        prop_assert_eq!(same(&a, &b), plain(&a) == plain(&b));
    }

    #[test]
    fn moving_the_point_keeps_a_number(digits in 1..u64::MAX, exponent in any::<i128>(), scale in 0..127u32, zeros in 1..30usize) {
        let exponent = exponent >> scale >> 1;
        let number = read(&format!("{digits}e{exponent}"));
        let padding = "0".repeat(zeros);
        let padded = format!("{digits}{padding}e{}", exponent - zeros as i128);
        let fraction = format!("0.{padding}{digits}e{}", exponent + (zeros + digits.to_string().len()) as i128);
        let tenfold = format!("{digits}e{}", exponent + 1);
        prop_assert!(same(&number, &read(&padded)));
        prop_assert!(same(&number, &read(&fraction)));
        prop_assert!(!same(&number, &read(&tenfold)));
    }
}
