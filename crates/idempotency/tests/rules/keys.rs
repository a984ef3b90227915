use proptest::prelude::*;
use umavez_idempotency::KeyFormat;

const TEXT: KeyFormat = KeyFormat::Text { min: 2, max: 4 };
const TOKEN: KeyFormat = KeyFormat::Token { max: 5, punctuation: "._-" };

#[test]
fn every_spelling_of_a_uuid_is_one_key() {
    let canonical = "0f8fad5b-d9cb-469f-a165-70867728950e";
    for digits in [canonical.to_owned(), canonical.replace('-', "")] {
        for spelling in
            [format!(" {digits}\t"), format!("{{{digits}}}"), format!("urn:uuid:{digits}"), digits]
        {
            for raw in [spelling.to_uppercase(), spelling] {
                assert_eq!(KeyFormat::Uuid.parse(&raw).unwrap().as_str(), canonical, "{raw}");
            }
        }
    }
}

#[test]
fn each_format_accepts_its_form_and_no_other() {
    for (format, raw, expected) in [
        (KeyFormat::Uuid, "", None),
        (KeyFormat::Uuid, "order-1042", None),
        (KeyFormat::Uuid, "0f8fad5b-d9cb-469f-a165-70867728950", None),
        (KeyFormat::Uuid, "{0f8fad5b-d9cb-469f-a165-70867728950e", None),
        (KeyFormat::Uuid, "{{0f8fad5b-d9cb-469f-a165-70867728950e}}", None),
        (TEXT, "  aB ", Some("aB")),
        (TEXT, "ação", Some("ação")),
        (TEXT, " a ", None),
        (TEXT, "abcde", None),
        (TOKEN, "a.B_1", Some("a.B_1")),
        (TOKEN, "abcdef", None),
        (TOKEN, "", None),
        (TOKEN, " a", None),
        (TOKEN, "a/b", None),
        (TOKEN, "ç", None),
    ] {
        assert_eq!(
            format.parse(raw).ok().as_ref().map(|key| key.as_str()),
            expected,
            "{raw:?} as {format}"
        );
    }
}

#[test]
fn a_refusal_names_the_form_and_not_the_value() {
    for (format, message) in [
        (KeyFormat::Uuid, "must be a UUID"),
        (TEXT, "must be 2 to 4 characters"),
        (TOKEN, "must be 1 to 5 characters from ASCII letters, digits and . _ -"),
        (KeyFormat::Token { max: 3, punctuation: "" }, "must be 1 to 3 ASCII letters and digits"),
    ] {
        assert_eq!(format.parse("a secret").unwrap_err().to_string(), message);
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_canonical_key_reads_back_as_itself(raw in " ?([a-fA-F0-9]{32}|[a-c.ç ]{0,6}|\\PC{0,40})") {
        for format in [KeyFormat::Uuid, TEXT, TOKEN] {
            if let Ok(key) = format.parse(&raw) {
                prop_assert_eq!(format.parse(key.as_str()), Ok(key));
            }
        }
    }
}
