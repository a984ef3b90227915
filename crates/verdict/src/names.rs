//! What the names of two attempts say about whether they are for one order.

use std::collections::HashSet;

use crate::attempt::PaymentAttempt;

/// The identities that name an order. A key that the route saves as the reference may be a random
/// one, so it counts only if it has an attempt number, or if another key adds one to it.
pub struct OrderNames<'a>(HashSet<&'a str>);

impl<'a> OrderNames<'a> {
    pub fn among(attempts: &'a [PaymentAttempt]) -> Self {
        let numbered =
            attempts.iter().filter(|each| each.is_named_by_key() && each.name() != each.identity());
        Self(numbered.filter_map(PaymentAttempt::identity).collect())
    }

    pub fn of<'b>(&self, attempt: &'b PaymentAttempt) -> Option<&'b str> {
        attempt
            .identity()
            .filter(|identity| !attempt.is_named_by_key() || self.0.contains(identity))
    }

    /// Only a name that is plainly another order's sets two attempts apart. A random key does not,
    /// nor does a missing name, nor the same name with something added.
    pub fn plainly_differ(&self, one: &PaymentAttempt, other: &PaymentAttempt) -> bool {
        let Some((a, b)) = one.identity().zip(other.identity()) else { return false };
        let comparable = match (self.of(one), self.of(other)) {
            (Some(_), Some(_)) => true,
            (None, None) => false,
            _ => without_digits(a).eq(without_digits(b)),
        };
        comparable && !contains_whole(a, b) && !contains_whole(b, a)
    }
}

/// `order-7` is whole in `order-7-retry`, but not in `order-70`.
fn contains_whole(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(start, _)| {
        !text[..start].ends_with(char::is_alphanumeric)
            && !text[start + name.len()..].starts_with(char::is_alphanumeric)
    })
}

fn without_digits(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|character| !character.is_ascii_digit())
}
