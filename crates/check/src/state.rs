//! Reads what the `--state` command printed.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::client::ShopState;
use crate::process::MAX_ANSWER_BYTES;

/// A warning may come before the state or after it. An object inside another is never the state,
/// since an order's payment or shipment has a status too. So JSON that is not whole is refused: nobody
/// can tell what its objects were inside of. The error completes "Its answer ...".
pub fn read(answer: &[u8]) -> Result<ShopState, String> {
    if answer.len() > MAX_ANSWER_BYTES {
        return Err(format!("is longer than the limit of {} MiB", MAX_ANSWER_BYTES >> 20));
    }
    let answer = String::from_utf8_lossy(answer);
    // The depth counts braces that are not JSON's, such as those of a dictionary that Python printed.
    let (mut rest, mut depth, mut state) = (&*answer, 0_usize, None);
    while let Some(start) = rest.find(['{', '[', '}']) {
        rest = &rest[start..];
        let mut length = 1;
        if begins_as_json(rest) {
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
            match values.next() {
                Some(Err(error)) if error.is_eof() => return Err("is cut short".to_owned()),
                Some(Err(error)) => return Err(format!("is not valid JSON: {error}")),
                _ => length = values.byte_offset(),
            }
            state = state_in(&rest[..length]).filter(|_| depth == 0).or(state);
        } else if rest.starts_with('{') {
            depth += 1;
        } else if rest.starts_with('}') {
            depth = depth.checked_sub(1).ok_or("is not valid JSON: a } closes nothing")?;
        }
        rest = &rest[length..];
    }
    match depth {
        0 => state.ok_or_else(|| "has no such object".to_owned()),
        _ => Err("is cut short".to_owned()),
    }
}

/// Whether it begins as an object does, or as a list of objects.
fn begins_as_json(text: &str) -> bool {
    let object = text.strip_prefix('[').map_or(text, str::trim_start);
    object.strip_prefix('{').is_some_and(|fields| fields.trim_start().starts_with('"'))
}

/// A database's client prints its one row in a list.
fn state_in(json: &str) -> Option<ShopState> {
    let alone = serde_json::from_str::<[ShopState; 1]>(json).map(|[state]| state);
    alone.or_else(|_| serde_json::from_str(json)).ok()
}

/// Many shops keep `fulfilled` as a flag.
pub fn count_or_flag<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<u64>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Null => Ok(None),
        Value::Bool(flag) => Ok(Some(flag.into())),
        other => other.as_u64().map(Some).ok_or_else(|| serde::de::Error::custom("not a count")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::client::OrderStatus;

    const ORDER: &str =
        r#"{"status": "paid", "fulfilled": 2, "shipment": {"status": "pending"}, "note": "}"}"#;

    #[test]
    fn the_state_is_found_among_other_output() {
        let paid = ShopState { status: OrderStatus::Paid, fulfilled: Some(2) };
        for answer in [
            ORDER.to_owned(),
            format!("\u{feff}[\r\n{ORDER}\r\n]"),
            format!("[INFO] {{ação}} {{}} 100%\n{ORDER}\n{{\"ms\": 3}} done"),
        ] {
            assert_eq!(read(answer.as_bytes()), Ok(paid), "{answer}");
        }
    }

    #[test]
    fn an_object_inside_something_else_is_never_the_state() {
        for answer in [
            ORDER.replace("paid", "new"),
            ORDER.replace("2", "NaN"),
            ORDER.replacen("\"status\"", "status", 1),
            format!("[{ORDER}, {ORDER}]"),
            format!("{{'order': {ORDER}}}"),
        ] {
            assert!(read(answer.as_bytes()).is_err(), "{answer}");
        }
        for cut in 1..ORDER.len() {
            assert_eq!(read(&ORDER.as_bytes()[..cut]), Err("is cut short".to_owned()), "{cut}");
            assert!(read(&ORDER.as_bytes()[cut..]).is_err(), "{cut}");
        }
    }
}
