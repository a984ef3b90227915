//! An order. Unlike a payment, it leaves out the fields that do not apply.

use serde::Serialize;
use serde_json::{Map, Value};
use umavez_domain::{self as domain, Payment, PlannedCharge, Resource, Status, reais};
use umavez_gateway::View;
use umavez_http::wire::qr_png_base64;
use utoipa::ToSchema;

use super::request::{CaptureMode, OrderDetails, ProcessingMode, Security};
use super::status::{self, OrderStatus};
use super::transaction::OrderPaymentDetails;
use crate::mercadopago::fields::{Details, Timestamp};
use crate::mercadopago::payer::Payer;
use crate::mercadopago::payments::installment_cents;
use crate::mercadopago::{ids, methods};

/// An amount owed, and the one payment that tries to pay it. Amounts are in reais, with two decimals.
#[derive(Serialize, ToSchema)]
pub struct Order<'a> {
    #[schema(examples("ORD01JQ4S4KY8HWQ6NA5PXB65B3D3"))]
    id: String,
    r#type: &'a str,
    pub status: OrderStatus,
    status_detail: &'a str,
    processing_mode: ProcessingMode,
    capture_mode: CaptureMode,
    total_amount: String,
    /// For a card it is the whole amount once that was attempted, even if it was declined.
    total_paid_amount: String,
    currency: &'a str,
    country_code: &'a str,
    site_id: &'a str,
    user_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    external_reference: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    created_date: Timestamp,
    last_updated_date: Timestamp,
    payer: Payer,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(value_type = Vec<Object>, required = false)]
    items: Vec<Map<String, Value>>,
    #[schema(value_type = Object)]
    integration_data: Map<String, Value>,
    #[schema(value_type = Object)]
    config: Value,
    pub transactions: OrderTransactions<'a>,
}

/// The order's payment and its refunds.
#[derive(Serialize, ToSchema)]
pub struct OrderTransactions<'a> {
    pub payments: Vec<OrderPayment<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    refunds: Vec<OrderRefund>,
}

/// An order's payment.
#[derive(Serialize, ToSchema)]
pub struct OrderPayment<'a> {
    pub id: String,
    status: OrderStatus,
    pub status_detail: &'a str,
    amount: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    paid_amount: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    refunded_amount: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reference_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    date_of_expiration: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expiration_time: Option<String>,
    payment_method: OrderMethod<'a>,
}

/// How it is paid, and what the payer needs for that.
#[derive(Default, Serialize, ToSchema)]
struct OrderMethod<'a> {
    id: String,
    r#type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    token: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    installments: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    installment_amount: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    statement_descriptor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    transaction_security: Option<Challenge>,
    /// The payer's page for a Pix or boleto.
    #[serde(skip_serializing_if = "Option::is_none")]
    ticket_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    qr_code: Option<&'a str>,
    /// A search and a notification leave it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    qr_code_base64: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    e2e_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    barcode_content: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    digitable_line: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reference: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verification_code: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    financial_institution: Option<&'a str>,
}

/// A card's 3DS settings, and its challenge while one waits.
#[derive(Serialize, ToSchema)]
struct Challenge {
    #[serde(flatten)]
    settings: Security,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
}

/// Money given back from the order's payment.
#[derive(Serialize, ToSchema)]
struct OrderRefund {
    id: String,
    transaction_id: String,
    reference_id: String,
    amount: String,
    /// `processed`, unless a fault leaves it `processing` or `failed`.
    status: OrderStatus,
}

impl<'a> Order<'a> {
    pub fn of(resource: &'a Resource, view: View<'a>) -> Option<Self> {
        let Resource::PlannedCharge(order) = resource else { return None };
        let (meta, attempt) = (&order.meta, order.last_attempt());
        let mut details = OrderDetails::read(&meta.merchant.details);
        details.integration_data.insert("application_id".into(), ids::COLLECTOR.to_string().into());
        let payment = OrderPayment::of(order, details.payment, details.security, view);
        let refunds = attempt.into_iter().flat_map(|attempt| view.refunds_of(attempt.meta.id));
        let refunds = refunds.map(|refund| OrderRefund::of(refund, &payment.id)).collect();
        let status_detail = match payment.status {
            ended @ (OrderStatus::Failed | OrderStatus::Canceled) => ended.into(),
            _ => payment.status_detail,
        };
        Some(Self {
            id: ids::ulid(ids::ORDER, meta.id),
            r#type: "online",
            status: payment.status,
            status_detail,
            processing_mode: details.processing_mode,
            capture_mode: details.capture_mode,
            total_amount: text(order.amount().cents()),
            total_paid_amount: payment.paid_amount.clone().unwrap_or(text(0)),
            currency: "BRL",
            country_code: "BRA",
            site_id: "MLB",
            user_id: ids::COLLECTOR.to_string(),
            external_reference: meta.merchant.reference.as_deref(),
            description: meta.merchant.description.as_deref(),
            created_date: Timestamp::utc(meta.created_at),
            last_updated_date: Timestamp::utc(order.updated_at()),
            payer: details.payer,
            items: details.items,
            integration_data: details.integration_data,
            config: serde_json::json!({ "online": { "transaction_security": details.security } }),
            transactions: OrderTransactions { payments: vec![payment], refunds },
        })
    }

    pub fn with_image(resource: &'a Resource, view: View<'a>) -> Option<Self> {
        let (Resource::PlannedCharge(charge), mut order) = (resource, Self::of(resource, view)?)
        else {
            return None;
        };
        let code = charge.last_attempt().and_then(Payment::pix_code);
        order.transactions.payments[0].payment_method.qr_code_base64 =
            code.map(|code| qr_png_base64(&code.br_code));
        Some(order)
    }
}

impl<'a> OrderPayment<'a> {
    fn of(
        order: &'a PlannedCharge,
        details: OrderPaymentDetails,
        settings: Security,
        view: View<'_>,
    ) -> Self {
        let ((status, status_detail), attempt) = (status::of(order), order.last_attempt());
        let is_card = details.token.is_some();
        let challenged = attempt.filter(|attempt| attempt.status() == Status::RequiresAction);
        let paid = attempt.filter(|attempt| is_card || attempt.paid().is_some());
        Self {
            id: ids::ulid(ids::ORDER_PAYMENT, order.meta.id),
            status,
            status_detail,
            amount: text(order.amount().cents()),
            paid_amount: paid.map(|_| text(order.amount().cents())),
            refunded_amount: Some(order.transactions.refunded_cents())
                .filter(|cents| *cents > 0)
                .map(text),
            reference_id: attempt.map(|attempt| ids::reference(attempt.meta.id)),
            date_of_expiration: attempt.and_then(methods::expiry).map(Timestamp::utc),
            expiration_time: details.expiration_time,
            payment_method: OrderMethod {
                id: details.method_id,
                r#type: details.method_type,
                token: details.token,
                installments: is_card.then_some(order.settings().installments),
                statement_descriptor: details.statement_descriptor,
                transaction_security: is_card.then(|| Challenge {
                    settings,
                    url: challenged.map(|attempt| view.payer_url(attempt)),
                }),
                ..attempt.map(|attempt| OrderMethod::of(attempt, view)).unwrap_or_default()
            },
        }
    }
}

impl<'a> OrderMethod<'a> {
    /// The fields that only an attempt has.
    fn of(attempt: &'a Payment, view: View<'_>) -> Self {
        let boleto = attempt.boleto();
        let reference = boleto.map(|_| ids::reference(attempt.meta.id));
        Self {
            installment_amount: attempt.card().map(|_| text(installment_cents(attempt))),
            ticket_url: methods::expiry(attempt).map(|_| view.payer_url(attempt)),
            qr_code: attempt.pix_code().map(|code| code.br_code.as_str()),
            e2e_id: attempt.end_to_end_id(),
            barcode_content: boleto.map(|boleto| boleto.barcode.as_str()),
            digitable_line: boleto.map(|boleto| boleto.line.as_str()),
            verification_code: reference.clone(),
            reference,
            financial_institution: boleto.map(|_| "bradesco"),
            ..Self::default()
        }
    }
}

impl OrderRefund {
    fn of(refund: &domain::Refund, payment_id: &str) -> Self {
        let payout = &refund.payout;
        Self {
            id: ids::ulid(ids::ORDER_REFUND, payout.meta.id),
            transaction_id: payment_id.into(),
            reference_id: domain::numeric_id::number(payout.meta.id).to_string(),
            amount: text(payout.price.amount.cents()),
            status: OrderStatus::of_refund(payout.status()),
        }
    }
}

fn text(cents: i64) -> String {
    reais(cents).to_string()
}
