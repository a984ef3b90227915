use Status::*;

use super::*;
use crate::brazil::DeclineReason;
use crate::{Amount, Currency};

const DECLINE: Transition = Transition::Decline(DeclineReason::Generic);

fn cents(cents: i64) -> Amount {
    Amount::from_cents(cents).unwrap()
}

impl Transition {
    pub(crate) const DEFER: Self = Self::Defer { inquire_at: DateTime::<Utc>::MAX_UTC };
}

impl Payment {
    pub(crate) fn example(
        method: Method,
        amount_cents: i64,
        capture: bool,
        steps: &[Transition],
    ) -> Self {
        let mut payment =
            Self::open_example(&Terms { capture, ..Terms::new(method, cents(amount_cents)) })
                .unwrap();
        for step in steps {
            payment.apply(*step, payment.updated_at).unwrap();
        }
        payment
    }

    fn open_example(terms: &Terms) -> Result<Self, Refusal> {
        Self::open(NewPayment {
            meta: ResourceMeta::example(),
            terms,
            fee: Rate::DEFAULT_FEE,
            payer_secret: Uuid::nil(),
            card: None,
            processor_key: None,
        })
    }
}

#[test]
fn every_state_meets_every_step_as_the_table_says() {
    use Method::{CreditCard, HostedForm, Pix};
    use Transition::*;
    let new = |method, capture, steps: &[Transition]| Payment::example(method, 100, capture, steps);
    let open = |[approve, challenge, defer, pay]: [Option<Status>; 4]| {
        [approve, challenge, defer, pay, Some(Failed), Some(Expired), Some(Canceled)]
    };
    let steps = [Approve, Challenge, Transition::DEFER, Pay, DECLINE, Expire, Cancel];
    let table = [
        (
            new(CreditCard, true, &[]),
            open([Some(Status::Paid), Some(RequiresAction), Some(Processing), None]),
        ),
        (
            new(CreditCard, false, &[]),
            open([Some(Authorized), Some(RequiresAction), Some(Processing), None]),
        ),
        (new(CreditCard, true, &[Challenge]), open([Some(Status::Paid), None, None, None])),
        (new(CreditCard, false, &[Approve]), open([None, None, None, Some(Status::Paid)])),
        (new(HostedForm, true, &[]), open([Some(Status::Paid), None, None, None])),
        (new(Pix, true, &[]), open([Some(Pending), None, Some(Processing), None])),
        (new(Pix, true, &[Approve]), open([None, None, None, Some(Status::Paid)])),
        (new(CreditCard, true, &[Approve]), [None; 7]),
        (new(CreditCard, true, &[DECLINE]), [None; 7]),
        (new(Pix, true, &[Approve, Expire]), [None; 7]),
        (new(Pix, true, &[Approve, Cancel]), [None; 7]),
    ];
    for (before, row) in table {
        for (step, expected) in steps.into_iter().zip(row) {
            let mut after = before.clone();
            let result = after.apply(step, before.updated_at);
            let case = (before.method(), before.state, step);
            assert_eq!(result.is_ok().then_some(after.status()), expected, "{case:?}");
            assert_eq!(
                matches!(result, Ok(Some(_))),
                expected == Some(Status::Paid),
                "only paying posts: {case:?}"
            );
            assert!(result.is_ok() || after == before, "a refusal changes nothing: {case:?}");
            assert_eq!(after.state.check(&after.instrument, cents(100)), Ok(()), "{case:?}");
        }
    }
}

#[test]
fn a_state_that_does_not_fit_its_instrument_is_refused() {
    let expires_at = ResourceMeta::example().created_at;
    let over_refunded = state::Paid { at: expires_at, refunded_cents: 60, refunding_cents: 41 };
    for (method, state) in [
        (Method::Pix, PaymentState::Authorized { expires_at }),
        (Method::Boleto, PaymentState::AwaitingChallenge { expires_at }),
        (Method::Pix, PaymentState::AwaitingPayer),
        (Method::CreditCard, PaymentState::AwaitingPayer),
        (Method::CreditCard, PaymentState::Paid(over_refunded)),
    ] {
        let instrument = Payment::example(method, 100, true, &[]).instrument;
        assert!(state.check(&instrument, cents(100)).is_err(), "{method:?} {state:?}");
    }
}

#[test]
fn only_a_card_takes_another_currency_and_its_posting_is_in_it() {
    let dollars = Amount::new(100, "usd".parse().unwrap()).unwrap();
    let refusal = Payment::open_example(&Terms::new(Method::Pix, dollars));
    assert_eq!(refusal, Err(Refusal::WrongCurrency { expected: Currency::BRL }));

    let mut card = Payment::open_example(&Terms::new(Method::CreditCard, dollars)).unwrap();
    let now = card.updated_at;
    assert_eq!(card.apply(Transition::Approve, now).unwrap().unwrap().currency.as_str(), "USD");
    assert_eq!(card.reserve_refund(None, now), Ok(dollars));
}

#[test]
fn a_pix_cannot_be_paid_from_its_deadline_even_before_it_is_marked_expired() {
    let mut pix = Payment::example(Method::Pix, 100, true, &[Transition::Approve]);
    let deadline = pix.pix_code().unwrap().expires_at;
    assert_eq!(pix.apply(Transition::Pay, deadline), Err(Refusal::NotPayable));
    assert!(pix.apply(Transition::Pay, deadline - TimeDelta::microseconds(1)).is_ok());
}

#[test]
fn a_br_code_leads_back_to_its_payment() {
    let pix = Payment::example(Method::Pix, 100, true, &[Transition::Approve]);
    assert_eq!(PixCode::payment_id_in(&pix.pix_code().unwrap().br_code), Some(pix.meta.id));
}

#[test]
fn an_unsettled_refund_counts_against_the_payment_until_it_fails() {
    let mut paid = Payment::example(Method::CreditCard, 100, true, &[Transition::Approve]);
    let now = paid.updated_at;
    paid.reserve_refund(Some(60), now).unwrap();
    assert_eq!(
        paid.reserve_refund(Some(60), now),
        Err(Refusal::RefundExceedsPayment { refundable_cents: 40 })
    );
    paid.end_refund(cents(60), false, now);
    assert_eq!(paid.reserve_refund(None, now), Ok(cents(100)));
    assert_eq!((paid.status(), paid.refunded_cents()), (Status::Paid, 0));
    paid.end_refund(cents(100), true, now);
    assert_eq!((paid.status(), paid.refunded_cents()), (Refunded, 100));
}
