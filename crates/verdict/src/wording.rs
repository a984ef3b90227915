//! The words that findings and reports share.

use crate::{Currency, Key, Movement, Operation, Request};

/// How many things a sentence names before it counts the rest.
const NAMED_AT_MOST: usize = 4;

/// Centavos as Brazilians write them: `R$ 1.234,56`.
pub fn reais(cents: i64) -> String {
    format!("R$ {},{:02}", in_thousands(cents / 100, '.'), cents % 100)
}

fn in_thousands(number: i64, separator: char) -> String {
    let mut digits = number.to_string();
    for position in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(position, separator);
    }
    digits
}

/// Any other currency is written as `USD 1,234.56`.
pub fn money(cents: i64, currency: Currency) -> String {
    match currency {
        Currency::BRL => reais(cents),
        _ => format!("{currency} {}.{:02}", in_thousands(cents / 100, ','), cents % 100),
    }
}

/// `payment intent pi_123 of R$ 10,00`, in its profile's words.
pub fn operation(operation: &Operation) -> String {
    let amount = money(operation.amount_cents, operation.currency);
    format!("{} {} of {amount}", operation.noun, operation.shown_id())
}

/// `1 charge`, `2 charges`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a, b and c`, cut short when it is long.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    let mut items = items.into_iter();
    let mut named: Vec<String> = items.by_ref().take(NAMED_AT_MOST).collect();
    match items.count() {
        0 => {}
        rest => named.push(format!("{rest} more")),
    }
    match named.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => named.concat(),
    }
}

/// The client's own text is quoted and escaped, so that it cannot pass for ours or steer a terminal.
pub fn key(key: Option<&Key>) -> String {
    key.map_or_else(|| "no key".to_owned(), |key| format!("key {:?}", key.value))
}

/// `a charge of R$ 10,00 for "order-7"`. `made` lends its profile's word, if it is of the same kind.
pub(crate) fn purchase(request: &Request, made: Option<&Operation>) -> Option<String> {
    let purchase = request.purchase.as_ref()?;
    let currency = purchase.currency.unwrap_or(Currency::BRL);
    let amount = purchase.amount_cents.map(|cents| format!(" of {}", money(cents, currency)));
    let noun = made
        .filter(|made| made.kind == purchase.kind)
        .map_or(purchase.kind.noun(), |made| &made.noun);
    let article = if noun.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" };
    let reference =
        request.reference().map(|reference| format!(" for {reference:?}")).unwrap_or_default();
    Some(format!("{article} {noun}{}{reference}", amount.unwrap_or_default()))
}

/// `24 hours`, `90 minutes`.
pub fn period(seconds: u32) -> String {
    let units = [(3600, "hour"), (60, "minute")];
    let unit = units.into_iter().find(|(size, _)| seconds.is_multiple_of(*size));
    let (size, name) = unit.unwrap_or((1, "second"));
    count((seconds / size) as usize, name)
}

/// How to make a key that is the same on every retry and every run.
pub const KEY_RECIPE: &str = "Send one key on every retry and every rerun of an order: derive it from the order's id, \
                              the step and the attempt's number, or save a random one with the order before the first call.";

pub const AMOUNT_ADVICE: &str = "Work the amount out once, in whole centavos, save it with the order, and send that \
                                 on every try. Check whether the route counts in centavos or in reais.";

/// `2 payments of R$ 30,00 and R$ 20,00`, `no refund`.
pub fn movements(
    movement: Movement,
    amounts: impl IntoIterator<Item = i64>,
    currency: Currency,
) -> String {
    match &Vec::from_iter(amounts)[..] {
        [] => format!("no {movement}"),
        amounts => {
            let each = list(amounts.iter().map(|cents| money(*cents, currency)));
            format!("{} of {each}", count(amounts.len(), &movement.to_string()))
        }
    }
}
