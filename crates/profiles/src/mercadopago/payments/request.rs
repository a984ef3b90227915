//! The bodies that create and change a payment.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use umavez_domain::{Kind, MerchantFields, Method, Terms};
use umavez_gateway::{
    CancelPayment, CapturePayment, CardSource, Command, CreatePaymentIntent, Failure,
    PaymentRequest, Target,
};
use umavez_http::input::{invalid, missing};
use umavez_http::wire::{self, Description, Reais, ReturnUrl, WebhookUrl};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::mercadopago::errors::{not_implemented, required};
use crate::mercadopago::fields::{
    Details, Digits, Echoed, ExternalReference, Ignored, Installments, Label, PartAmount,
    PreciseInstant, Token, Unimplemented,
};
use crate::mercadopago::metadata::Metadata;
use crate::mercadopago::methods::{self, MethodId};
use crate::mercadopago::payer::{Payer, PayerInput};

/// A new payment. A field that is not listed is refused.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "some fields are only accepted, or only refused")]
pub struct PaymentInput {
    transaction_amount: Reais,
    /// Required unless there is a `token`.
    payment_method_id: Option<MethodId>,
    token: Option<Token>,
    /// Required for a card.
    installments: Option<Installments>,
    payer: PayerInput,
    /// False only authorizes a credit card.
    capture: Option<bool>,
    /// True rejects a card that would be left `in_process`.
    binary_mode: Option<bool>,
    three_d_secure_mode: Option<ThreeDSecureMode>,
    /// For a Pix or boleto: within 30 days, and with milliseconds. By default a Pix lasts 24 hours, and a boleto 3 days.
    date_of_expiration: Option<PreciseInstant>,
    external_reference: Option<ExternalReference>,
    description: Option<Description>,
    statement_descriptor: Option<Label>,
    metadata: Option<Metadata>,
    additional_info: Option<Echoed>,
    notification_url: Option<WebhookUrl>,
    callback_url: Option<ReturnUrl>,
    issuer_id: Option<Digits>,
    payment_method: Option<PaymentMethodInput>,
    payment_method_option_id: Option<Ignored>,
    processing_mode: Option<Ignored>,
    merchant_account_id: Option<Ignored>,
    point_of_interaction: Option<Ignored>,
    transaction_details: Option<Ignored>,
    forward_data: Option<Ignored>,
    sponsor_id: Option<Ignored>,
    order: Option<Ignored>,
    application_fee: Option<Unimplemented>,
    coupon_amount: Option<Unimplemented>,
    coupon_code: Option<Unimplemented>,
    campaign_id: Option<Unimplemented>,
    differential_pricing_id: Option<Unimplemented>,
    shipping_amount: Option<Unimplemented>,
}

/// More about the method.
#[derive(Deserialize, ToSchema)]
#[expect(dead_code, reason = "its fields are only accepted, or only refused")]
struct PaymentMethodInput {
    r#type: Option<Ignored>,
    /// A boleto's discounts, fine and interest, or the result of your own 3DS. It is refused.
    data: Option<Unimplemented>,
}

/// Whether the issuer may challenge the buyer. By default it may not, and rejects a card that needs it.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum ThreeDSecureMode {
    NotSupported,
    Optional,
    Mandatory,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PaymentDetails {
    pub payment_method_id: Option<String>,
    pub payer: Payer,
    pub binary_mode: bool,
    pub date_of_expiration: Option<DateTime<Utc>>,
    pub statement_descriptor: Option<String>,
    pub issuer_id: Option<String>,
    pub additional_info: Map<String, Value>,
}

impl Details for PaymentDetails {}

impl PaymentInput {
    pub fn command(self, now: DateTime<Utc>) -> Result<Command, Failure> {
        let (method, card) = self.method()?;
        let binary_mode = self.binary_mode.unwrap_or(false);
        let mode = self.three_d_secure_mode.unwrap_or(ThreeDSecureMode::NotSupported);
        let mut terms = Terms {
            installments: wire::installments("", self.installments.map(Into::into), method)?,
            capture: self.capture.unwrap_or(true),
            allows_challenge: mode != ThreeDSecureMode::NotSupported && !binary_mode,
            allows_wait: !binary_mode,
            return_url: self.callback_url.map(|url| url.0),
            ..Terms::new(method, self.transaction_amount.0)
        };
        let (expires_at, is_precise) = self.date_of_expiration.map(|date| date.0).unzip();
        let out_of_range =
            expires_at.and_then(|at| methods::expire_at(&mut terms, "date_of_expiration", at, now));
        let imprecise = (is_precise == Some(false)).then(|| {
            invalid(
                "date_of_expiration",
                "must have milliseconds, as in 2030-05-30T23:59:59.000-03:00",
            )
        });
        let details = PaymentDetails {
            payment_method_id: self.payment_method_id.map(|MethodId((id, _))| id.into()),
            payer: self.payer.payer(method)?,
            binary_mode,
            date_of_expiration: expires_at,
            statement_descriptor: self.statement_descriptor.map(|text| text.0),
            issuer_id: self.issuer_id.map(|id| id.0),
            additional_info: self.additional_info.map(|info| info.0).unwrap_or_default(),
        };
        if details.payer.email.is_none() {
            return Err(missing("payer.email"));
        }
        details.payer.check_document()?;
        let refusal =
            imprecise.or(out_of_range).or(details.payer.address_refusal(method, "federal_unit"));
        let merchant = MerchantFields {
            reference: self.external_reference.and_then(ExternalReference::filled),
            description: self.description.map(|text| text.0),
            customer: details.payer.buyer(),
            webhook_url: self.notification_url.map(|url| url.0),
            metadata: self.metadata.map(|metadata| metadata.0),
            details: details.stored(),
            ..MerchantFields::default()
        };
        let command = CreatePaymentIntent { merchant, payment: PaymentRequest { terms, card } };
        Ok(Command::from(command).refused_if_new(refusal))
    }

    fn method(&self) -> Result<(Method, Option<CardSource>), Failure> {
        let method = match (&self.payment_method_id, &self.token) {
            (Some(MethodId((_, method))), _) => *method,
            (None, Some(_)) => Method::CreditCard,
            (None, None) => return Err(required("payment_method_id", "with no token")),
        };
        if self.capture == Some(false) && method != Method::CreditCard {
            return Err(invalid("capture", "can be false only for a credit card"));
        }
        match (method.uses_card(), &self.token, &self.installments) {
            (false, ..) => Ok((method, None)),
            (true, None, _) => Err(required("token", "for a card")),
            (true, _, None) => Err(required("installments", "for a card, even if it is 1")),
            (true, Some(token), _) => Ok((method, Some(CardSource::Method(token.0)))),
        }
    }
}

/// A capture or a cancellation.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PaymentUpdate {
    /// True captures an authorized payment.
    capture: Option<bool>,
    /// With `capture`: a part of what was authorized. The rest is released.
    transaction_amount: Option<PartAmount>,
    status: Option<NewStatus>,
}

/// The one status that a payment can be given.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum NewStatus {
    Cancelled,
}

impl PaymentUpdate {
    pub fn command(self, id: Uuid) -> Result<Command, Failure> {
        let payment = Target { kind: Kind::PaymentIntent, id };
        match (self.capture, self.status, self.transaction_amount) {
            (Some(true), None, amount) => {
                Ok(CapturePayment { payment, amount_cents: amount.map(|amount| amount.0.cents()) }
                    .into())
            }
            (Some(true), Some(_), _) => Err(invalid("status", "cannot be given with capture")),
            (_, Some(NewStatus::Cancelled), None) => Ok(CancelPayment(payment).into()),
            _ => Err(not_implemented("", "any change but a capture or a cancellation")),
        }
    }
}
