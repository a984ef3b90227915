//! An order's payment, as a request gives it.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use umavez_domain::{MerchantFields, Method, Terms};
use umavez_gateway::{Failure, MethodSource, NewMethodDetails, NewPaymentMethod};
use umavez_http::input::invalid;
use umavez_http::wire;
use utoipa::ToSchema;

use super::request::Security;
use crate::mercadopago::errors::{not_implemented, required};
use crate::mercadopago::fields::{
    AmountText, Ignored, Installments, Instant, Label, Lifetime, Token, Unimplemented,
};
use crate::mercadopago::ids;
use crate::mercadopago::methods::{self, MethodId, MethodType};

const METHOD: &str = "transactions.payments[0].payment_method";

/// What pays the order.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Transactions {
    /// Exactly one.
    payments: Vec<OrderPaymentInput>,
}

/// The order's payment.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "some fields are only accepted, or only refused")]
pub struct OrderPaymentInput {
    amount: AmountText,
    payment_method: OrderMethodInput,
    expiration_time: Option<Lifetime>,
    /// It outranks `expiration_time`.
    date_of_expiration: Option<Instant>,
    stored_credential: Option<Ignored>,
    subscription_data: Option<Ignored>,
    automatic_payments: Option<Unimplemented>,
}

/// How it is paid.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct OrderMethodInput {
    id: MethodId,
    r#type: MethodType,
    /// Required for a card.
    token: Option<Token>,
    installments: Option<Installments>,
    statement_descriptor: Option<Label>,
    transaction_security: Option<Security>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct OrderPaymentDetails {
    pub method_id: String,
    pub method_type: String,
    pub token: Option<String>,
    pub statement_descriptor: Option<String>,
    pub expiration_time: Option<String>,
}

pub struct PlannedPayment {
    pub terms: Terms,
    pub method: MethodSource,
    pub security: Option<Security>,
    pub details: OrderPaymentDetails,
    /// Set if the expiry is out of range on the account's clock. Only a new request gets it.
    pub refusal: Option<Failure>,
}

impl Transactions {
    pub fn only_payment(transactions: Option<Self>) -> Result<OrderPaymentInput, Failure> {
        let mut payments = transactions.into_iter().flat_map(|all| all.payments);
        match (payments.next(), payments.next()) {
            (Some(only), None) => Ok(only),
            (None, _) => {
                Err(not_implemented("transactions", "an order whose payment is added later")
                    .with_code("order_builder_without_transactions"))
            }
            _ => Err(not_implemented("transactions.payments", "an order with several payments")
                .with_code("exceeded_number_of_transactions")),
        }
    }
}

impl OrderPaymentInput {
    pub fn plan(
        self,
        capture: bool,
        order_lifetime: Option<Lifetime>,
        now: DateTime<Utc>,
    ) -> Result<PlannedPayment, Failure> {
        let input = self.payment_method;
        let MethodId((id, method)) = input.id;
        // Elo's test card is a debit card, and clients send it under either of Elo's ids.
        let method =
            if id == "elo" && input.r#type.0.uses_card() { input.r#type.0 } else { method };
        if input.r#type.0 != method {
            let problem = format!("must be {} for this id", methods::type_of(method));
            return Err(invalid(&format!("{METHOD}.type"), problem));
        }
        if !capture && method != Method::CreditCard {
            return Err(invalid("capture_mode", "can be manual only for a credit card"));
        }
        let new = |details| {
            NewPaymentMethod { details, merchant: MerchantFields::default(), lifetime: None }.into()
        };
        let (source, token) = match (method, input.token) {
            (Method::Pix, _) => (new(NewMethodDetails::Pix), None),
            (Method::Boleto, _) => (new(NewMethodDetails::Boleto), None),
            (_, Some(Token(id))) => (MethodSource::Stored(id), Some(ids::token(id))),
            (_, None) => return Err(required(&format!("{METHOD}.token"), "for a card")),
        };
        let installments = wire::installments(METHOD, input.installments.map(Into::into), method)?;
        let mut terms = Terms { installments, capture, ..Terms::new(method, self.amount.0) };
        let lifetime = self.expiration_time.or(order_lifetime).map(|lifetime| lifetime.0);
        let expiry = match (self.date_of_expiration, &lifetime) {
            (Some(Instant(at)), _) => Some(("transactions.payments[0].date_of_expiration", at)),
            (None, lifetime) => lifetime.as_ref().map(|(_, span)| ("expiration_time", now + *span)),
        };
        let refusal = expiry.and_then(|(path, at)| methods::expire_at(&mut terms, path, at, now));
        let details = OrderPaymentDetails {
            method_id: id.into(),
            method_type: methods::type_of(method).into(),
            token,
            statement_descriptor: input.statement_descriptor.map(|text| text.0),
            expiration_time: lifetime.map(|(text, _)| text),
        };
        Ok(PlannedPayment {
            terms,
            method: source,
            security: input.transaction_security,
            details,
            refusal,
        })
    }
}
