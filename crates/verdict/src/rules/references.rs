//! Rules on all that was paid under one reference.

use std::collections::{BTreeMap, HashSet};

use uuid::Uuid;

use crate::analysis::Analysis;
use crate::{Finding, Movement, Operation, Orders, Rule, amounts_of, fit, wording};

/// Compares each reference's operations with those that were declared. Where none were, two amounts
/// under one reference are only worth a warning, since an order may be paid in parts.
pub fn unexpected_operations(analysis: &Analysis, earlier: &[Finding]) -> Vec<Finding> {
    let duplicates = earlier.iter().filter(|finding| finding.rule == Rule::DuplicatePayment);
    let reported: HashSet<Uuid> =
        duplicates.flat_map(|finding| finding.request_ids.iter().copied()).collect();
    let expected = |movement| amounts_of(analysis.context.expected, movement);
    let is_declared =
        |movement| analysis.context.expected.iter().any(|each| each.movement == movement);

    let mut by_reference: BTreeMap<(&str, Movement), Vec<&Operation>> = BTreeMap::new();
    for operation in &analysis.evidence.operations {
        let movement = Movement::of(operation.kind);
        // Amounts are declared for what moves money. Undeclared, only operations that stand alone are compared.
        let counts = match is_declared(movement) {
            true => operation.moves_money() && analysis.context.orders == Orders::Unknown,
            false => operation.parent_id.is_none(),
        };
        let reference =
            operation.identity.as_deref().filter(|reference| !reference.trim().is_empty());
        if let Some(reference) =
            reference.filter(|_| counts && analysis.standing(operation).is_live())
        {
            by_reference.entry((reference, movement)).or_default().push(operation);
        }
    }

    let finding = |((reference, movement), operations): ((&str, Movement), Vec<&Operation>)| {
        let (amounts, expected) =
            (operations.iter().map(|each| each.amount_cents), expected(movement));
        let agree = match expected.is_empty() {
            true => amounts.clone().all(|amount| amount == operations[0].amount_cents),
            false => fit(amounts.clone(), &expected),
        };
        if agree || operations.iter().any(|each| reported.contains(&each.request_id)) {
            return None;
        }
        let currency = operations[0].currency;
        let has = format!(
            "The reference {reference:?} has {}",
            wording::movements(movement, amounts, currency)
        );
        let should = format!(
            "{has}, where an order makes {}.",
            wording::movements(movement, expected.clone(), currency)
        );
        let (rule, explanation, advice) = match expected.len() {
            0 => (
                Rule::ReferenceReused,
                format!(
                    "{has}. Either the order is paid in parts, or it was paid again for another amount."
                ),
                "If the order has parts, declare each with --expect. Otherwise give each order its own reference, and \
                 cancel a payment before making another in its place.",
            ),
            count if count < operations.len() => {
                (Rule::DuplicatePayment, should, wording::KEY_RECIPE)
            }
            _ => (Rule::WrongAmount, should, wording::AMOUNT_ADVICE),
        };
        let mut requests = Vec::from_iter(operations.iter().map(|each| each.request_id));
        requests.dedup();
        Some(Finding::new(rule, explanation, advice.to_owned(), requests))
    };
    by_reference.into_iter().filter_map(finding).collect()
}
