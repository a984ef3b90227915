//! The bodies that create and refund an order.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use umavez_domain::{AttemptSettings, Kind, MerchantFields};
use umavez_gateway::{Command, Failure, PlanCharge, RefundPayment, Target};
use umavez_http::input::{ROLE, Role, invalid};
use umavez_http::wire::{Description, ReturnUrl, field, text_refusal};
use utoipa::ToSchema;
use uuid::Uuid;

use super::transaction::{OrderPaymentDetails, Transactions};
use crate::mercadopago::errors::not_implemented;
use crate::mercadopago::fields::{
    AmountText, Details, Echoed, Ignored, Label, Lifetime, Unimplemented,
};
use crate::mercadopago::ids;
use crate::mercadopago::payer::{Payer, PayerInput};

const MAX_REFERENCE_CHARACTERS: u64 = 64;

// Its rule is checked apart from its reading, since only a new request is refused for breaking it.
field!(
    OrderReference(String),
    { "type": "string", "maxLength": MAX_REFERENCE_CHARACTERS, "description": "Your own name for the purchase, in ASCII letters, digits, `-` and `_`.", ROLE: Role::Label },
    |json| json.as_str().map(Into::into).ok_or_else(|| text_refusal(json, 0, MAX_REFERENCE_CHARACTERS))
);

impl OrderReference {
    fn refusal(&self) -> Option<Failure> {
        let is_plain =
            self.0.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        let problem = format!(
            "must have at most {MAX_REFERENCE_CHARACTERS} characters, each an ASCII letter, a digit, - or _"
        );
        (!is_plain || self.0.len() as u64 > MAX_REFERENCE_CHARACTERS)
            .then(|| invalid("external_reference", problem))
    }
}

/// A new order. A field that is not listed is refused.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "some fields are only accepted, or only refused")]
pub struct OrderInput {
    /// `online`. Umavez has no orders for terminals or QR codes.
    r#type: Label,
    total_amount: AmountText,
    transactions: Option<Transactions>,
    /// Required for a Pix or boleto.
    payer: Option<PayerInput>,
    processing_mode: Option<ProcessingMode>,
    capture_mode: Option<CaptureMode>,
    external_reference: Option<OrderReference>,
    description: Option<Description>,
    /// For a Pix or boleto that does not give its own.
    expiration_time: Option<Lifetime>,
    /// `BRL`.
    currency: Option<Label>,
    config: Option<ConfigInput>,
    items: Option<Vec<Echoed>>,
    integration_data: Option<Echoed>,
    shipment: Option<Ignored>,
    additional_info: Option<Ignored>,
    marketplace: Option<Ignored>,
    marketplace_fee: Option<Unimplemented>,
    checkout_available_at: Option<Unimplemented>,
}

/// `manual` leaves the order `created` until it is processed.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProcessingMode {
    #[default]
    Automatic,
    Manual,
}

/// `manual` only authorizes a credit card.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CaptureMode {
    Automatic,
    #[default]
    AutomaticAsync,
    Manual,
}

/// An order's settings.
#[derive(Deserialize, ToSchema)]
struct ConfigInput {
    online: Option<OnlineInput>,
}

/// The settings of an online order.
#[derive(Deserialize, ToSchema)]
struct OnlineInput {
    transaction_security: Option<Security>,
    callback_url: Option<ReturnUrl>,
}

/// Whether the issuer may challenge the buyer.
#[derive(Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
pub struct Security {
    pub validation: Validation,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub liability_shift: Option<LiabilityShift>,
}

/// With `never`, a card that needs a challenge is declined. The others all allow one.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Validation {
    #[default]
    Never,
    OnFraudRisk,
    Always,
    Supported,
    Required,
}

/// It decides nothing here.
#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum LiabilityShift {
    Required,
    Preferred,
    NotRequired,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct OrderDetails {
    pub processing_mode: ProcessingMode,
    pub capture_mode: CaptureMode,
    pub security: Security,
    pub payer: Payer,
    pub payment: OrderPaymentDetails,
    pub items: Vec<Map<String, Value>>,
    pub integration_data: Map<String, Value>,
}

impl Details for OrderDetails {}

impl OrderInput {
    pub fn command(self, now: DateTime<Utc>) -> Result<Command, Failure> {
        if self.r#type.0 != "online" {
            return Err(
                not_implemented("type", "any type but online").with_code("invalid_order_type")
            );
        }
        if self.currency.is_some_and(|currency| currency.0 != "BRL") {
            return Err(not_implemented("currency", "any currency but BRL"));
        }
        let capture_mode = self.capture_mode.unwrap_or_default();
        let payment = Transactions::only_payment(self.transactions)?;
        let planned =
            payment.plan(capture_mode != CaptureMode::Manual, self.expiration_time, now)?;
        let terms = planned.terms;
        if terms.amount != self.total_amount.0 {
            let unequal = invalid("total_amount", "must equal the amount of its payment");
            return Err(unequal.with_code("invalid_total_amount"));
        }
        let (security, callback_url) = match self.config.and_then(|config| config.online) {
            Some(online) => (online.transaction_security, online.callback_url),
            None => (None, None),
        };
        let details = OrderDetails {
            processing_mode: self.processing_mode.unwrap_or_default(),
            capture_mode,
            security: planned.security.or(security).unwrap_or_default(),
            payer: self.payer.unwrap_or_default().payer(terms.method)?,
            payment: planned.details,
            items: self.items.into_iter().flatten().map(|item| item.0).collect(),
            integration_data: self.integration_data.map(|data| data.0).unwrap_or_default(),
        };
        let plan = AttemptSettings {
            capture: terms.capture,
            installments: terms.installments,
            pix_lifetime_seconds: terms.pix_lifetime_seconds,
            boleto_term_days: terms.boleto_term_days,
            return_url: callback_url.map(|url| url.0),
            allows_challenge: details.security.validation != Validation::Never,
            single_attempt: true,
            ..AttemptSettings::default()
        };
        let refusal_if_new = (self.external_reference.as_ref().and_then(OrderReference::refusal))
            .or(planned.refusal)
            .or(details.payer.address_refusal(terms.method, "state"));
        let merchant = MerchantFields {
            reference: self.external_reference.map(|text| text.0).filter(|text| !text.is_empty()),
            description: self.description.map(|text| text.0),
            customer: details.payer.buyer(),
            details: details.stored(),
            ..MerchantFields::default()
        };
        let confirm = details.processing_mode == ProcessingMode::Automatic;
        let (amount, method) = (terms.amount, Some(planned.method));
        let command =
            Command::from(PlanCharge { merchant, amount, settings: plan, method, confirm });
        Ok(command.refused_if_new(refusal_if_new))
    }
}

/// It takes no field.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({})))]
pub struct NoFields {}

/// A refund of an order. A field that is not listed is refused.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({})))]
pub struct OrderRefundInput {
    /// The order's one payment. Leave it out to refund all that is left.
    transactions: Option<Vec<RefundedTransaction>>,
}

/// What to refund of a payment.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct RefundedTransaction {
    /// It begins with `PAY`.
    id: Label,
    amount: Option<AmountText>,
}

impl OrderRefundInput {
    pub fn command(self, id: Uuid) -> Result<RefundPayment, Failure> {
        let amount_cents = match self.transactions.as_deref() {
            None => None,
            Some([only]) if ids::parse_ulid(ids::ORDER_PAYMENT, &only.id.0) == Some(id) => {
                only.amount.as_ref().map(|amount| amount.0.cents())
            }
            Some([_]) => {
                let stranger =
                    invalid("transactions[0].id", "is not the id of this order's payment");
                return Err(stranger.with_code("invalid_transaction_id"));
            }
            Some(_) => {
                return Err(invalid("transactions", "must hold one transaction, or be left out"));
            }
        };
        let whole = RefundPayment::new(Target { kind: Kind::Charge, id }, amount_cents);
        Ok(RefundPayment { shows_payment: true, at_once: true, ..whole })
    }
}
