use Status::*;

use super::*;
use crate::Kind;

const DECLINE: Step = Step::Decline(DeclineReason::Generic);

fn cents(cents: i64) -> Amount {
    Amount::from_cents(cents).unwrap()
}

impl Transaction {
    pub(crate) fn example(
        method: Method,
        amount_cents: i64,
        capture: bool,
        steps: &[Step],
    ) -> Self {
        let terms = Terms { capture, ..Terms::new(method, cents(amount_cents)) };
        let mut transaction =
            Self::open(Head::example(Kind::Transaction), terms, Rate::DEFAULT_FEE, Uuid::nil())
                .unwrap();
        for step in steps {
            transaction.apply(*step, transaction.updated_at).unwrap();
        }
        transaction
    }
}

#[test]
fn every_state_meets_every_step_as_the_table_says() {
    use Method::{CreditCard, HostedForm, Pix};
    use Step::*;
    let new = |method, capture, steps: &[Step]| Transaction::example(method, 100, capture, steps);
    let open = |[approve, challenge, defer, pay]: [Option<Status>; 4]| {
        [approve, challenge, defer, pay, Some(Failed), Some(Expired), Some(Canceled)]
    };
    let steps = [Approve, Challenge, Defer, Pay, DECLINE, Expire, Cancel];
    let table = [
        (
            new(CreditCard, true, &[]),
            open([Some(Paid), Some(RequiresAction), Some(Processing), None]),
        ),
        (
            new(CreditCard, false, &[]),
            open([Some(Authorized), Some(RequiresAction), Some(Processing), None]),
        ),
        (new(CreditCard, true, &[Challenge]), open([Some(Paid), None, None, None])),
        (new(CreditCard, false, &[Approve]), open([None, None, None, Some(Paid)])),
        (
            new(HostedForm, true, &[]),
            open([Some(Paid), Some(RequiresAction), Some(Processing), None]),
        ),
        (new(Pix, true, &[]), open([Some(Pending), None, Some(Processing), None])),
        (new(Pix, true, &[Approve]), open([None, None, None, Some(Paid)])),
        (new(CreditCard, true, &[Approve]), [None; 7]),
        (new(CreditCard, true, &[DECLINE]), [None; 7]),
        (new(Pix, true, &[Approve, Expire]), [None; 7]),
        (new(Pix, true, &[Approve, Cancel]), [None; 7]),
    ];
    for (before, row) in table {
        for (step, expected) in steps.into_iter().zip(row) {
            let mut after = before.clone();
            let result = after.apply(step, before.updated_at);
            let case = (before.terms.method, before.status, step);
            assert_eq!(result.is_ok().then_some(after.status), expected, "{case:?}");
            assert_eq!(
                matches!(result, Ok(Some(_))),
                expected == Some(Paid),
                "only paying posts: {case:?}"
            );
            assert!(result.is_ok() || after == before, "a refusal changes nothing: {case:?}");
        }
    }
}

#[test]
fn a_pix_cannot_be_paid_from_its_deadline_even_before_it_is_marked_expired() {
    let mut pix = Transaction::example(Method::Pix, 100, true, &[Step::Approve]);
    let deadline = pix.expires_at.unwrap();
    assert_eq!(pix.apply(Step::Pay, deadline), Err(Refusal::NotPayable));
    assert!(pix.apply(Step::Pay, deadline - TimeDelta::microseconds(1)).is_ok());
}

#[test]
fn a_br_code_leads_back_to_its_transaction() {
    let pix = Transaction::example(Method::Pix, 100, true, &[Step::Approve]);
    assert_eq!(Transaction::id_in(pix.br_code.as_ref().unwrap()), Some(pix.head.id));
}

#[test]
fn an_unsettled_refund_counts_against_the_payment_until_it_fails() {
    let mut paid = Transaction::example(Method::CreditCard, 100, true, &[Step::Approve]);
    let now = paid.updated_at;
    paid.reserve_refund(Some(cents(60)), now).unwrap();
    assert_eq!(
        paid.reserve_refund(Some(cents(60)), now),
        Err(Refusal::RefundExceedsPayment { refundable_cents: 40 })
    );
    paid.end_refund(cents(60), false, now);
    assert_eq!(paid.reserve_refund(None, now), Ok(cents(100)));
    assert_eq!((paid.status, paid.refunded_cents), (Paid, 0));
    paid.end_refund(cents(100), true, now);
    assert_eq!((paid.status, paid.refunded_cents), (Refunded, 100));
}
