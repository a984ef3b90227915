//! A payment, with every field that the provider's has. Those for features that we lack are null,
//! zero or empty, as they are there when the feature is not used.

use serde::Serialize;
use serde_json::{Map, Value};
use umavez_domain::{self as domain, Method, Resource, Status, numeric_id};
use umavez_gateway::View;
use utoipa::ToSchema;

use super::instrument::{Barcode, Card, PointOfInteraction, ThreeDsInfo, TransactionDetails};
use super::request::PaymentDetails;
use super::status::{self, PaymentStatus};
use crate::mercadopago::card_tokens::CardDetails;
use crate::mercadopago::fields::{Details, Money, Timestamp};
use crate::mercadopago::payer::Payer;
use crate::mercadopago::refunds::Refund;
use crate::mercadopago::{ids, methods};

/// One attempt to collect one amount.
#[derive(Default, Serialize, ToSchema)]
pub struct Payment<'a> {
    id: u64,
    status: PaymentStatus,
    #[schema(examples("accredited"))]
    status_detail: &'a str,
    date_created: Timestamp,
    date_approved: Option<Timestamp>,
    date_last_updated: Timestamp,
    date_of_expiration: Option<Timestamp>,
    money_release_date: Option<Timestamp>,
    money_release_status: Option<&'a str>,
    operation_type: &'a str,
    payment_method_id: String,
    payment_type_id: &'a str,
    payment_method: PaymentMethod<'a>,
    issuer_id: Option<String>,
    currency_id: &'a str,
    /// After a partial capture, what was captured.
    transaction_amount: Money,
    transaction_amount_refunded: Money,
    installments: u8,
    transaction_details: TransactionDetails<'a>,
    fee_details: Vec<FeeDetail>,
    refunds: Vec<Refund<'a>>,
    captured: bool,
    binary_mode: bool,
    live_mode: bool,
    authorization_code: Option<String>,
    collector_id: u64,
    payer: Payer,
    /// Empty for a Pix or boleto.
    card: Card<'a>,
    point_of_interaction: PointOfInteraction<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    barcode: Option<Barcode<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    three_ds_info: Option<ThreeDsInfo>,
    description: Option<&'a str>,
    external_reference: Option<&'a str>,
    statement_descriptor: Option<String>,
    notification_url: Option<&'a str>,
    callback_url: Option<&'a str>,
    #[schema(value_type = Object)]
    metadata: Map<String, Value>,
    #[schema(value_type = Object)]
    additional_info: Map<String, Value>,
    processing_mode: &'a str,
    build_version: &'a str,

    #[schema(value_type = Object)]
    order: Map<String, Value>,
    #[schema(value_type = Vec<Object>)]
    charges_details: Vec<Value>,
    #[schema(value_type = Vec<Object>)]
    acquirer_reconciliation: Vec<Value>,
    taxes_amount: Money,
    shipping_amount: Money,
    shipping_cost: Money,
    coupon_amount: Money,
    sponsor_id: Option<u64>,
    money_release_schema: Option<&'a str>,
    counter_currency: Option<&'a str>,
    brand_id: Option<&'a str>,
    pos_id: Option<&'a str>,
    store_id: Option<&'a str>,
    integrator_id: Option<&'a str>,
    platform_id: Option<&'a str>,
    corporation_id: Option<&'a str>,
    marketplace_owner: Option<&'a str>,
    differential_pricing_id: Option<&'a str>,
    financing_group: Option<&'a str>,
    deduction_schema: Option<&'a str>,
    call_for_authorize_id: Option<&'a str>,
    merchant_account_id: Option<&'a str>,
    merchant_number: Option<&'a str>,
}

/// The same as `payment_method_id`, `payment_type_id` and `issuer_id`.
#[derive(Default, Serialize, ToSchema)]
struct PaymentMethod<'a> {
    id: String,
    r#type: &'a str,
    issuer_id: Option<String>,
}

/// The account's fee, once the payment is approved.
#[derive(Serialize, ToSchema)]
struct FeeDetail {
    r#type: &'static str,
    amount: Money,
    fee_payer: &'static str,
}

impl<'a> Payment<'a> {
    pub fn of(resource: &'a Resource, view: View<'a>) -> Option<Self> {
        let payment = resource.payment()?;
        let (id, order, method) = (payment.meta.id, &payment.meta.merchant, payment.method());
        let (details, card) = (PaymentDetails::read(&order.details), CardDetails::of(payment));
        let approved: Option<Timestamp> = payment.paid().map(|paid| paid.at.into());
        let was_authorized = payment.was_approved();
        let method_id = match (method, details.payment_method_id) {
            (Method::CreditCard, _) | (_, None) => card.payment_method_id.clone(),
            (Method::Boleto, _) => "bolbradesco".into(),
            (_, Some(id)) => id,
        };
        let issuer_id = method.uses_card().then(|| details.issuer_id.unwrap_or("24".into()));
        let asked_expiry = details.date_of_expiration.filter(|_| method == Method::Pix);
        let payer_id = details.payer.id.clone().unwrap_or((ids::COLLECTOR + 1).to_string());
        Some(Self {
            id: numeric_id::number(id),
            status: PaymentStatus::of(payment.status()),
            status_detail: status::detail(payment, card.holder()),
            date_created: payment.meta.created_at.into(),
            date_last_updated: payment.updated_at().into(),
            date_of_expiration: asked_expiry.or(methods::expiry(payment)).map(Into::into),
            money_release_date: approved.clone(),
            money_release_status: approved.as_ref().map(|_| "released"),
            operation_type: "regular_payment",
            payment_method: PaymentMethod {
                id: method_id.clone(),
                r#type: methods::type_of(method),
                issuer_id: issuer_id.clone(),
            },
            payment_method_id: method_id,
            payment_type_id: methods::type_of(method),
            issuer_id,
            currency_id: "BRL",
            transaction_amount: Money::of(payment.price.amount.cents()),
            transaction_amount_refunded: Money::of(payment.refunded_cents()),
            installments: payment.installments(),
            transaction_details: TransactionDetails::of(payment, view),
            fee_details: Vec::from_iter(FeeDetail::of(payment)),
            refunds: view.refunds_of(id).into_iter().map(Refund::of).collect(),
            captured: approved.is_some()
                || payment.instrument().card_payment().is_none_or(|card| card.capture),
            binary_mode: details.binary_mode,
            authorization_code: (was_authorized && method.uses_card())
                .then(|| format!("{:06}", ids::digits(id, 6))),
            date_approved: approved,
            collector_id: ids::COLLECTOR,
            payer: Payer { id: Some(payer_id), ..details.payer },
            card: Card::of(payment, card),
            point_of_interaction: PointOfInteraction::of(payment, view),
            barcode: Barcode::of(payment),
            three_ds_info: (payment.status() == Status::RequiresAction)
                .then(|| ThreeDsInfo::of(payment, view)),
            description: order.description.as_deref(),
            external_reference: order.reference.as_deref(),
            statement_descriptor: details.statement_descriptor,
            notification_url: order.webhook_url.as_deref(),
            callback_url: payment.return_url.as_deref(),
            metadata: order.metadata.clone().unwrap_or_default(),
            additional_info: additional_info(details.additional_info),
            processing_mode: "aggregator",
            build_version: "umavez",
            ..Self::default()
        })
    }

    pub fn with_image(resource: &'a Resource, view: View<'a>) -> Option<Self> {
        let mut payment = Self::of(resource, view)?;
        payment.point_of_interaction.add_image(resource.payment()?);
        Some(payment)
    }
}

impl FeeDetail {
    fn of(payment: &domain::Payment) -> Option<Self> {
        let amount = Money::of(payment.price.fee_cents);
        payment.paid().map(|_| Self { r#type: "mercadopago_fee", amount, fee_payer: "collector" })
    }
}

/// The provider gives an item's numbers back as strings, and adds three fields of its own.
fn additional_info(mut info: Map<String, Value>) -> Map<String, Value> {
    let items = info.get_mut("items").and_then(Value::as_array_mut).into_iter().flatten();
    for (name, value) in items.filter_map(Value::as_object_mut).flatten() {
        if matches!(name.as_str(), "quantity" | "unit_price") && value.is_number() {
            *value = value.to_string().into();
        }
    }
    for name in ["available_balance", "nsu_processadora", "authentication_code"] {
        info.entry(name).or_insert(Value::Null);
    }
    info
}
