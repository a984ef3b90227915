//! Sharing a payment's net amount among other recipients.

use serde::{Deserialize, Serialize};

use crate::brazil::PixKey;
use crate::{Amount, Rate, Refusal};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Portion {
    Fixed(Amount),
    Percentage(Rate),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SplitRule {
    pub recipient: PixKey,
    pub portion: Portion,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Share {
    pub rule: SplitRule,
    pub amount_cents: i64,
}

/// Rounds every share down, then hands the whole centavos that this left over to the largest
/// remainders, so percentages that add up to 100 give away exactly `net_cents`.
pub(crate) fn divide(net_cents: i64, rules: &[SplitRule]) -> Result<Vec<Share>, Refusal> {
    const UNIT: i64 = Rate::WHOLE_BPS;
    let exact = |rule: &SplitRule| match rule.portion {
        Portion::Fixed(amount) => amount.cents() * UNIT,
        Portion::Percentage(rate) => net_cents * rate.bps(),
    };
    if rules.iter().map(exact).sum::<i64>() > net_cents * UNIT {
        return Err(Refusal::SplitExceedsNet { net_cents });
    }
    let mut shares: Vec<Share> = rules
        .iter()
        .map(|rule| Share { rule: rule.clone(), amount_cents: exact(rule) / UNIT })
        .collect();
    let left_over = rules.iter().map(|rule| exact(rule) % UNIT).sum::<i64>() / UNIT;
    let mut by_remainder: Vec<&mut Share> = shares.iter_mut().collect();
    by_remainder.sort_by_key(|share| -(exact(&share.rule) % UNIT));
    for (share, _) in by_remainder.into_iter().zip(0..left_over) {
        share.amount_cents += 1;
    }
    Ok(shares)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn shares(
        net_cents: i64,
        portions: impl IntoIterator<Item = Portion>,
    ) -> Result<Vec<i64>, Refusal> {
        let recipient = PixKey::parse("loja@example.com", None).unwrap();
        let rules: Vec<_> = portions
            .into_iter()
            .map(|portion| SplitRule { recipient: recipient.clone(), portion })
            .collect();
        Ok(divide(net_cents, &rules)?.iter().map(|share| share.amount_cents).collect())
    }

    fn percentage(bps: i64) -> Portion {
        Portion::Percentage(Rate::from_bps(bps).unwrap())
    }

    #[test]
    fn the_spare_centavo_goes_to_the_largest_remainder() {
        assert_eq!(shares(100, [3333, 3334, 3333].map(percentage)), Ok(vec![33, 34, 33]));
    }

    #[test]
    fn more_than_the_net_amount_is_refused() {
        let portions = [Portion::Fixed(Amount::from_cents(50).unwrap()), percentage(5000)];
        assert_eq!(shares(100, portions), Ok(vec![50, 50]));
        assert_eq!(shares(99, portions), Err(Refusal::SplitExceedsNet { net_cents: 99 }));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_whole_split_makes_and_loses_no_centavo(
            net_cents in 0..=Amount::MAX_CENTS,
            mut cuts in prop::collection::vec(0..=10_000i64, 0..20),
        ) {
            cuts.extend([0, 10_000]);
            cuts.sort();
            let portions = cuts.windows(2).map(|pair| percentage(pair[1] - pair[0]));
            prop_assert_eq!(shares(net_cents, portions).unwrap().iter().sum::<i64>(), net_cents);
        }
    }
}
