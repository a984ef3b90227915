//! The provider's payment methods, and how long a Pix or boleto stays payable.

use chrono::{DateTime, TimeDelta, Utc};
use umavez_domain::brazil::sao_paulo_date;
use umavez_domain::{Method, Payment, Terms};
use umavez_gateway::Failure;
use umavez_http::input::invalid;
use umavez_http::wire::text_field;

use super::errors::NOT_IMPLEMENTED;

const METHODS: [(&str, Method); 11] = [
    ("visa", Method::CreditCard),
    ("master", Method::CreditCard),
    ("amex", Method::CreditCard),
    ("elo", Method::CreditCard),
    ("hipercard", Method::CreditCard),
    ("debvisa", Method::DebitCard),
    ("debmaster", Method::DebitCard),
    ("debelo", Method::DebitCard),
    ("pix", Method::Pix),
    ("bolbradesco", Method::Boleto),
    ("boleto", Method::Boleto),
];

const MAX_LIFETIME: TimeDelta = TimeDelta::days(30);

text_field!(
    MethodId((&'static str, Method)),
    max = 40,
    { "enum": METHODS.map(|(id, _)| id) },
    parse = |text| {
        METHODS.into_iter().find(|(id, _)| *id == text).ok_or_else(|| {
            let ids = METHODS.map(|(id, _)| id).join(", ");
            format!("must be one of {ids}: {NOT_IMPLEMENTED} any other")
        })
    }
);

const TYPES: [Method; 4] = [Method::CreditCard, Method::DebitCard, Method::Pix, Method::Boleto];

text_field!(MethodType(Method), max = 40, { "enum": TYPES.map(type_of) }, parse = |text| {
    TYPES.into_iter().find(|method| type_of(*method) == text).ok_or_else(|| {
        format!("must be one of {}: {NOT_IMPLEMENTED} any other", TYPES.map(type_of).join(", "))
    })
});

/// The provider's `payment_type_id`.
pub fn type_of(method: Method) -> &'static str {
    match method {
        Method::CreditCard | Method::HostedForm => "credit_card",
        Method::DebitCard => "debit_card",
        Method::Pix => "bank_transfer",
        Method::Boleto => "ticket",
    }
}

/// Makes a Pix or boleto expire at `at`, and returns a refusal if that is out of range. A retry must
/// replay even after its date has passed, so the terms stay valid and only a new request is refused.
pub fn expire_at(
    terms: &mut Terms,
    path: &str,
    at: DateTime<Utc>,
    now: DateTime<Utc>,
) -> Option<Failure> {
    let lifetime = (at - now).clamp(TimeDelta::seconds(1), MAX_LIFETIME);
    // Rounded up, so that a Pix is payable until the date that it shows.
    let part_of_a_second = u32::from(lifetime.subsec_nanos() > 0);
    terms.pix_lifetime_seconds = lifetime.num_seconds() as u32 + part_of_a_second;
    terms.boleto_term_days = (sao_paulo_date(now + lifetime) - sao_paulo_date(now)).num_days() as _;
    let is_out_of_range = !terms.method.uses_card() && (at <= now || at - now > MAX_LIFETIME);
    is_out_of_range
        .then(|| invalid(path, "must be within the next 30 days, on the account's clock"))
}

/// The last instant of a boleto, or the end of a Pix.
pub fn expiry(payment: &Payment) -> Option<DateTime<Utc>> {
    let of_boleto = payment.boleto().map(|boleto| boleto.expires_at() - TimeDelta::seconds(1));
    of_boleto.or(payment.pix_code().map(|code| code.expires_at))
}
