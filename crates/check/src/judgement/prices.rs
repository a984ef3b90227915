//! Whether a trial paid the clean run's amounts, in the clean run's currencies.

use umavez_evidence::{Currency, Evidence, Operation};
use umavez_verdict::{Finding, Movement, Rule, wording};

use super::baseline::taken;
use super::{Baseline, Case};

/// Shops give a discount for Pix and add a fee to a boleto. An amount that is further than this from
/// the clean run's is a mistake whatever the method, such as reais that are sent as centavos.
const METHOD_LATITUDE_PERCENT: i64 = 25;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Price {
    pub cents: i64,
    pub currency: Currency,
}

impl Price {
    pub fn of(operation: &Operation) -> Self {
        Self { cents: operation.amount_cents, currency: operation.currency }
    }
}

/// What differs from one order to the next even when nothing goes wrong, and so cannot be judged.
#[derive(Clone, Copy, Default)]
pub struct Variation {
    pub amounts: bool,
    pub currencies: bool,
}

impl Variation {
    /// Compares two clean runs. One that made more or fewer operations went wrong, and excuses nothing.
    pub fn between(one: &Baseline, other: &Baseline) -> Self {
        if one.kinds().chain(other.kinds()).any(|kind| one.count(kind) != other.count(kind)) {
            return Self::default();
        }
        let pairs = || one.prices.values().flatten().zip(other.prices.values().flatten());
        Self {
            amounts: pairs().any(|(one, other)| one.cents != other.cents),
            currencies: pairs().any(|(one, other)| one.currency != other.currency),
        }
    }

    /// Whether each price can be paired with an allowed one of its own.
    fn fits(self, prices: &[Price], mut allowed: Vec<Price>, latitude_percent: i64) -> bool {
        prices.iter().all(|price| {
            let distance = |other: &Price| (price.cents - other.cents).abs();
            let matches = |other: &Price| {
                (self.currencies || price.currency == other.currency)
                    && (self.amounts || distance(other) * 100 <= other.cents * latitude_percent)
            };
            let candidates = (0..allowed.len()).filter(|&index| matches(&allowed[index]));
            let nearest = candidates.min_by_key(|&index| distance(&allowed[index]));
            nearest.map(|index| allowed.swap_remove(index)).is_some()
        })
    }
}

impl Case<'_> {
    pub(super) fn wrong_amount(&self, evidence: &Evidence) -> Option<Finding> {
        let latitude = if self.has_own_price(evidence) { METHOD_LATITUDE_PERCENT } else { 0 };
        let explanation = self.other_prices(evidence, latitude)?;
        Some(self.finding(Rule::WrongAmount, explanation, wording::AMOUNT_ADVICE))
    }

    /// Whether the trial passes only because another method of payment may have another price.
    pub(super) fn paid_another_methods_price(&self) -> bool {
        let mut snapshots = self.record.runs.iter().map(|run| &run.evidence);
        snapshots.any(|each| self.has_own_price(each) && self.other_prices(each, 0).is_some())
    }

    /// Whether the order is paid by a method that the clean run did not use. An amount that `--expect`
    /// declares holds for every method.
    fn has_own_price(&self, evidence: &Evidence) -> bool {
        let mut methods = taken(evidence).into_values().flatten().filter_map(|each| each.method);
        self.plan.criteria.expected.iter().all(|each| each.movement != Movement::Payment)
            && !self.baseline.methods.is_empty()
            && methods.any(|method| !self.baseline.methods.contains(&method))
    }

    /// Says how the prices differ from the clean run's, if they do.
    fn other_prices(&self, evidence: &Evidence, latitude_percent: i64) -> Option<String> {
        taken(evidence).into_iter().find_map(|(kind, operations)| {
            // A capture may take less than was authorized, so an authorization has no final amount yet.
            let uncaptured = self.baseline.uncaptured(evidence, kind);
            let is_final = |each: &&Operation| uncaptured.iter().all(|other| other.id != each.id);
            let prices = Vec::from_iter(operations.into_iter().filter(is_final).map(Price::of));
            let allowed = self.allowed(kind);
            let words = |prices: &[Price]| {
                let each = prices.iter().map(|price| wording::money(price.cents, price.currency));
                let count = wording::count(prices.len(), &Movement::of(kind).to_string());
                format!("{count} of {}", wording::list(each))
            };
            (!self.variation.fits(&prices, allowed.clone(), latitude_percent)).then(|| {
                let (made, clean) = (words(&prices), words(&allowed));
                format!("The order made {made}, where the clean run made {clean}.")
            })
        })
    }
}
