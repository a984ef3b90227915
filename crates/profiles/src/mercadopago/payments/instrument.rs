//! The parts of a payment that depend on how it is paid.

use serde::Serialize;
use serde_json::{Value, json};
use umavez_domain::Payment;
use umavez_gateway::View;
use umavez_http::wire::qr_png_base64;
use utoipa::ToSchema;

use crate::mercadopago::card_tokens::{CardDetails, Cardholder};
use crate::mercadopago::fields::{Money, Timestamp};
use crate::mercadopago::ids;

/// What was kept of the card.
#[derive(Default, Serialize, ToSchema)]
pub struct Card<'a> {
    /// Null, since no card is saved.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    id: Option<Option<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    first_six_digits: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_four_digits: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expiration_month: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expiration_year: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    date_created: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    date_last_updated: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cardholder: Option<Cardholder>,
}

impl<'a> Card<'a> {
    pub fn of(payment: &'a Payment, details: CardDetails) -> Self {
        let Some(card) = payment.card() else { return Self::default() };
        Self {
            id: Some(None),
            first_six_digits: Some(details.first_six_digits),
            last_four_digits: Some(&card.last4),
            expiration_month: Some(card.expiry.month),
            expiration_year: Some(card.expiry.year),
            date_created: Some(payment.meta.created_at.into()),
            date_last_updated: Some(payment.meta.created_at.into()),
            cardholder: Some(details.cardholder),
        }
    }
}

/// The amounts, and what the payer needs to pay a boleto.
#[derive(Default, Serialize, ToSchema)]
pub struct TransactionDetails<'a> {
    /// The whole amount, even before it is paid.
    total_paid_amount: Money,
    /// Zero until it is approved.
    net_received_amount: Money,
    overpaid_amount: Money,
    installment_amount: Money,
    /// The boleto's page.
    external_resource_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    digitable_line: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    barcode: Option<Barcode<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verification_code: Option<String>,
    payment_method_reference_id: Option<String>,
    financial_institution: Option<&'a str>,
    /// For a paid Pix, `PIX` and its end-to-end id.
    transaction_id: Option<String>,
    bank_transfer_id: Option<u64>,
    acquirer_reference: Option<&'a str>,
    payable_deferral_period: Option<&'a str>,
}

impl<'a> TransactionDetails<'a> {
    pub fn of(payment: &'a Payment, view: View<'_>) -> Self {
        let (cents, boleto) = (payment.price.amount.cents(), payment.boleto());
        let reference = boleto.map(|_| ids::reference(payment.meta.id));
        Self {
            total_paid_amount: Money::of(cents),
            net_received_amount: Money::of(payment.paid().map_or(0, |_| payment.price.net_cents())),
            installment_amount: Money::of(payment.card().map_or(0, |_| installment_cents(payment))),
            external_resource_url: boleto.map(|_| view.payer_url(payment)),
            digitable_line: boleto.map(|boleto| boleto.line.as_str()),
            barcode: Barcode::of(payment),
            verification_code: reference.clone(),
            payment_method_reference_id: reference,
            financial_institution: boleto.map(|_| "bradesco"),
            transaction_id: pix_transaction_id(payment),
            ..Self::default()
        }
    }
}

fn pix_transaction_id(payment: &Payment) -> Option<String> {
    payment.end_to_end_id().map(|id| format!("PIX{id}"))
}

/// Rounded half up. Umavez charges no interest.
pub fn installment_cents(payment: &Payment) -> i64 {
    let count = i64::from(payment.installments());
    (payment.price.amount.cents() + count / 2) / count
}

/// The 44 digits of a boleto's barcode.
#[derive(Serialize, ToSchema)]
pub struct Barcode<'a> {
    content: &'a str,
}

impl<'a> Barcode<'a> {
    pub fn of(payment: &'a Payment) -> Option<Self> {
        payment.boleto().map(|boleto| Self { content: &boleto.barcode })
    }
}

/// Where the payment is made. A Pix has its code here.
#[derive(Default, Serialize, ToSchema)]
pub struct PointOfInteraction<'a> {
    r#type: &'a str,
    #[schema(value_type = Object)]
    business_info: Value,
    #[schema(value_type = Object)]
    location: Value,
    #[schema(value_type = Object)]
    application_data: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    transaction_data: Option<PixData<'a>>,
}

/// What the payer needs to pay by Pix.
#[derive(Serialize, ToSchema)]
struct PixData<'a> {
    /// The BR Code.
    qr_code: &'a str,
    /// The same as a PNG image. A search leaves it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    qr_code_base64: Option<String>,
    /// The payer's page.
    ticket_url: String,
    transaction_id: Option<String>,
    e2e_id: Option<String>,
    bank_transfer_id: Option<u64>,
    financial_institution: Option<u64>,
    #[schema(value_type = Object)]
    bank_info: Value,
}

impl<'a> PointOfInteraction<'a> {
    pub fn of(payment: &'a Payment, view: View<'_>) -> Self {
        let transaction_data = payment.pix_code().map(|code| PixData {
            qr_code: code.br_code.as_str(),
            qr_code_base64: None,
            ticket_url: view.payer_url(payment),
            transaction_id: pix_transaction_id(payment),
            e2e_id: payment.end_to_end_id(),
            bank_transfer_id: None,
            financial_institution: None,
            bank_info: json!({
                "payer": { "account_id": null, "id": null, "long_name": null, "external_account_id": null },
                "collector": { "account_id": null, "long_name": null, "account_holder_name": "Umavez Sandbox", "transfer_account_id": null },
                "is_same_bank_account_owner": null, "origin_bank_id": null, "origin_wallet_id": null,
            }),
        });
        Self {
            r#type: if transaction_data.is_some() { "OPENPLATFORM" } else { "UNSPECIFIED" },
            business_info: json!({ "unit": "online_payments", "sub_unit": "default" }),
            location: json!({ "state_id": null, "source": null }),
            application_data: json!({ "name": null, "version": null }),
            transaction_data,
        }
    }

    pub fn add_image(&mut self, payment: &Payment) {
        if let (Some(data), Some(code)) = (&mut self.transaction_data, payment.pix_code()) {
            data.qr_code_base64 = Some(qr_png_base64(&code.br_code));
        }
    }
}

/// The 3DS challenge: post `creq` to the URL as a form, or just open the URL.
#[derive(Serialize, ToSchema)]
pub struct ThreeDsInfo {
    external_resource_url: String,
    creq: String,
}

impl ThreeDsInfo {
    pub fn of(payment: &Payment, view: View<'_>) -> Self {
        Self { external_resource_url: view.payer_url(payment), creq: ids::token(payment.meta.id) }
    }
}
