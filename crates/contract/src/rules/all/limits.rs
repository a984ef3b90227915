//! Limits and lists.

use crate::rules::prelude::*;

const MOST_CENTAVOS: i64 = 9_999_999_999;

pub fn json_may_nest_32_deep(s: &Session) -> Outcome {
    let call = s.purchase()?.call;
    let nested = |depth: usize| {
        let arrays = "[".repeat(depth - 1) + &"]".repeat(depth - 1);
        call.raw(call.body().to_string().replacen('{', &format!(r#"{{"deep":{arrays},"#), 1))
    };
    nested(33).refused(400)?.says("32")?;
    nested(10_000).refused(400)?.says("32")?;
    nested(32).expect(201).map(drop)
}

/// `asking` must make something that waits for its payer, so that no such sum is paid.
pub fn amounts<'a>(asking: impl Fn(i64) -> Call<'a>) -> Outcome {
    for (inside, outside) in [(1, 0), (MOST_CENTAVOS, MOST_CENTAVOS + 1)] {
        asking(inside).expect(201)?;
        asking(outside).invalid("amount")?;
    }
    Ok(())
}

/// Claims the amounts, in centavos, of all that a query finds.
pub fn finds(s: &Session, path: &str, query: &str, amounts: &[i64]) -> Outcome {
    let rows = amounts.iter().map(|cents| json!({"amount": (s.profile.amount)(*cents)}));
    let page = s.get(&format!("{path}?{query}")).expect(200)?;
    page.has(json!({"data": Value::from_iter(rows)})).map(drop)
}

pub fn a_list_comes_newest_first_in_pages(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let create = || purchase.id(&purchase.runs(&purchase.under(&new_key())).set_up()?);
    let mut made = (0..5).map(|_| create()).collect::<Outcome<Vec<_>>>()?;
    made.reverse();
    let next = if s.profile.name == "charges" { "/next_cursor" } else { "/nextCursor" };
    let list = |query: &str| s.get(&format!("{}?{query}", purchase.list()));
    let ids = |page: &Value| -> Outcome<Vec<_>> {
        page.list("/data")?.iter().map(|row| row.id_at(s.route.listing.id_at)).collect()
    };

    let first = list("limit=3").expect(200)?;
    // An arrival between two pages must not shift the second.
    create()?;
    let second = list(&format!("limit=2&cursor={}", first.string(next)?)).expect(200)?;

    same("the ids on the two pages", [ids(&first)?, ids(&second)?], made.split_at(3))?;
    ensure(second.pointer(next) == Some(&Value::Null), "a null cursor on the last page")?;
    for query in ["limit=101", "limit=0", "limit=many", "cursor=nonsense", "status=nonsense"] {
        list(query).invalid(query.split('=').next().unwrap_or_default())?;
    }
    Ok(())
}
