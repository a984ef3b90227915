//! What buyers type is cleaned up, and what programmers get wrong is refused.

use crate::rules::prelude::*;

const GZIP_OF_AN_EMPTY_OBJECT: &[u8] =
    b"\x1f\x8b\x08\0\0\0\0\0\0\x03\xab\xae\x05\0\x43\xbf\xa6\xa3\x02\0\0\0";

fn party(s: &Session) -> &'static str {
    if s.profile.name == "pix" { "payer" } else { "customer" }
}

pub fn is_a_validation_error(s: &Session, call: &Call) -> Outcome {
    let reply = if s.is_ours() { call.fails(400, "validation_error") } else { call.refused(400) }?;
    ensure(!reply.code().contains("idempotency"), "an error about the body, and not about the key")
}

/// Claims that each call is refused with the name that was meant.
pub fn misspelt(s: &Session, cases: &[(Call, &str)]) -> Outcome {
    let operations = || s.is_ours().then(|| s.operations("")).transpose();
    let before = operations()?;
    for (call, meant) in cases {
        call.invalid(meant)?.says(&format!("did you mean {meant}?"))?;
    }
    same("the operations", operations()?, before)
}

/// What a payment by the card that ends in 0002 shows. Only Umavez is known to decline it.
pub fn declined_card(s: &Session) -> Value {
    let card = json!({"card": {"last4": "0002"}});
    if s.is_ours() { set(card, "/decline/code", "05") } else { card }
}

pub fn a_document_is_accepted_as_people_type_it(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let typed = [
        ("123.456.789-09", CPF),
        (" 12345678909 ", CPF),
        ("11.222.333/0001-81", "11222333000181"),
        ("12.ABC.345/01DE-35", "12ABC34501DE35"),
        ("12abc34501de35", "12ABC34501DE35"),
    ];
    for (document, clean) in typed {
        let call = purchase.under(&new_key()).set(&format!("/{}/document", party(s)), document);
        let created = call.expect(201)?;
        if s.profile.name == "charges" {
            created.has(json!({"customer": {"document": clean}}))?;
        }
    }
    purchase.made(typed.len())
}

pub fn a_byte_order_mark_and_crlf_read_the_same(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let saved = format!("\u{feff}{:#}\n", purchase.call.body()).replace('\n', "\r\n");
    let first = purchase.runs(&purchase.call.raw(saved))?;
    purchase.replays(&purchase.call, &first)?;
    purchase.made(1)
}

pub fn a_malformed_amount_is_refused_and_never_rounded(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let (fraction, form) =
        if s.profile.name == "pix" { ("1.005", "decimal") } else { ("100.5", "centavos") };
    purchase.with_amount(number(fraction)).invalid("amount")?.says(form)?;

    let numbers =
        ["1e999999", "1e-999999", "18446744073709551616", "100.000000000000014210854715202004"];
    let others = [json!("100"), json!("1,00"), json!(true), json!([100]), json!({}), json!(-100)];
    for amount in others.into_iter().chain(numbers.map(number)) {
        purchase.with_amount(amount).invalid("amount")?;
    }
    purchase.made(0)?;
    purchase.run().set_up().map(drop)
}

pub fn a_bad_buyer_is_refused_by_field(s: &Session) -> Outcome {
    let (purchase, party) = (s.purchase()?, party(s));
    for (field, value) in [
        ("document", json!("12345678900")),
        ("document", json!("11111111111")),
        ("document", json!("12.ABC.345/01DE-36")),
        ("document", json!(12345678909_i64)),
        ("document", Value::Null),
        ("name", json!("")),
        ("name", json!("   ")),
        ("name", json!("nul\u{0}here")),
        ("name", Value::Null),
        ("email", json!("no-at-sign")),
    ] {
        purchase
            .call
            .set(&format!("/{party}/{field}"), value)
            .invalid(&format!("{party}.{field}"))?;
    }
    purchase.made(0)?;
    purchase.run().set_up().map(drop)
}

pub fn a_body_that_is_not_one_json_value_is_refused(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let text = purchase.call.body().to_string();
    let repeated = text.replacen(r#""amount":"#, r#""amount":1,"amount":"#, 1);
    purchase.call.raw(repeated).refused(400)?.says("amount")?;

    let cut_short = text.strip_suffix(['}', ']']).unwrap_or_default();
    for broken in [cut_short, &text.repeat(2), "amount=100", "7", "\"text\""] {
        purchase.call.raw(broken).refused(400)?;
    }
    purchase.call.raw(b"{\"description\":\"S\xE3o Paulo\"}").refused(400)?;
    purchase.made(0)?;
    purchase.run().set_up().map(drop)
}

pub fn a_nul_is_refused_even_in_an_unknown_field(s: &Session) -> Outcome {
    let (purchase, path) = (s.purchase()?, s.route.path);
    purchase.call.set("/description", "a\u{0}b").invalid("description")?;
    purchase.call.set("/note", "a\u{0}b").invalid("note")?;
    purchase.call.set("/no\u{0}te", 1).refused(400)?;

    s.get(&format!("{path}/a%00b")).refused(404)?;
    s.get(&format!("{path}?status=a%00b")).refused(400)?;
    s.get(&format!("{path}?cursor=a%00b")).refused(400)?;
    purchase.made(0)
}

pub fn two_different_key_headers_are_refused(s: &Session) -> Outcome {
    let (purchase, header) = (s.purchase()?, s.profile.key_header);
    purchase.call.also(header, &new_key()).refused(400)?.says(header)?;
    purchase.made(0)?;

    let first = purchase.runs(&purchase.call.also(header, &purchase.key))?;
    purchase.replays(&purchase.call, &first)?;
    purchase.made(1)
}

pub fn a_wrong_content_type_or_encoding_is_415(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    for wrong in ["text/plain", "application/x-www-form-urlencoded"] {
        purchase.call.header("Content-Type", wrong).refused(415)?.says("application/json")?;
    }
    let compressed = purchase.call.raw(GZIP_OF_AN_EMPTY_OBJECT).header("Content-Encoding", "gzip");
    compressed.refused(415)?.says("gzip")?;
    purchase.made(0)?;

    purchase
        .runs(&purchase.call.header("Content-Type", "Application/JSON; charset=UTF-8"))
        .map(drop)
}

pub fn a_wrong_method_or_path_gets_the_profiles_error(s: &Session) -> Outcome {
    let path = s.route.path;
    let reply = s.call(Method::PUT, path).refused(405)?;
    ensure(
        reply.header("Allow").is_some_and(|allowed| allowed.contains("POST")),
        "Allow to name POST",
    )?;
    for rest in ["x", "/not-an-id", "/%FF"] {
        s.get(&format!("{path}{rest}")).refused(404)?;
    }
    s.post(&format!("{path}/"), json!({})).refused(404)?.says("trailing slash")?;
    s.get(&format!("/{path}")).refused(404)?.says("doubled slash").map(drop)
}
