//! Request bodies, and the commands that they become.

use serde::Deserialize;
use umavez_domain::{MerchantFields, Method, Terms};
use umavez_gateway::{CardSource, CreateCharge, Failure, PaymentRequest};
use umavez_http::input::{field_path, invalid};
use umavez_http::wire::{
    self, CardNumber, Centavos, CustomerInput, Description, ExpiryMonth, ExpiryYear, Installments,
    Name, Reference, ReturnUrl, SecurityCode, WebhookUrl,
};
use utoipa::{IntoParams, ToSchema};

use super::responses::{ChargeStatus, PaymentMethod};

/// A new charge.
#[derive(Deserialize, ToSchema)]
pub struct ChargeInput {
    amount: Centavos,
    customer: CustomerInput,
    reference: Option<Reference>,
    description: Option<Description>,
    webhook_url: Option<WebhookUrl>,
    /// Together, at most `amount`.
    #[schema(max_items = 100)]
    payments: Option<Vec<PaymentInput>>,
}

/// The payments to try, in order.
#[derive(Deserialize, ToSchema)]
#[schema(min_items = 1, max_items = 100)]
pub struct PaymentsInput(Vec<PaymentInput>);

/// One attempt to pay, which becomes a transaction.
#[derive(Deserialize, ToSchema)]
pub struct PaymentInput {
    method: PaymentMethod,
    amount: Centavos,
    installments: Option<Installments>,
    /// False only authorizes a card; paying the transaction then captures it. True by default.
    capture: Option<bool>,
    return_url: Option<ReturnUrl>,
    card: Option<CardInput>,
}

/// Required for `credit_card` and `debit_card`.
#[derive(Deserialize, ToSchema)]
pub struct CardInput {
    number: CardNumber,
    #[serde(rename = "holder_name")]
    _holder_name: Name,
    exp_month: ExpiryMonth,
    exp_year: ExpiryYear,
    cvv: SecurityCode,
}

/// How much to refund.
#[derive(Deserialize, ToSchema)]
#[schema(examples(json!({ "amount": 500 })))]
pub struct RefundInput {
    /// In centavos. By default, all that is left.
    pub amount: Option<Centavos>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ChargeFilter {
    /// Only those with this status.
    pub status: Option<ChargeStatus>,
    /// Only those with this reference.
    #[param(inline)]
    pub reference: Option<Reference>,
}

impl ChargeInput {
    pub fn command(self) -> Result<CreateCharge, Failure> {
        let payments = payments("payments", self.payments.unwrap_or_default())?;
        if payments.iter().map(|payment| payment.terms.amount.cents()).sum::<i64>()
            > self.amount.0.cents()
        {
            return Err(invalid("payments", "must add up to at most the charge's amount"));
        }
        let merchant = MerchantFields {
            reference: self.reference.map(|field| field.0),
            description: self.description.map(|field| field.0),
            customer: Some(self.customer.into()),
            webhook_url: self.webhook_url.map(|field| field.0),
            ..MerchantFields::default()
        };
        Ok(CreateCharge { merchant, amount: self.amount.0, payments })
    }
}

impl PaymentsInput {
    pub fn payments(self) -> Result<Vec<PaymentRequest>, Failure> {
        if self.0.is_empty() {
            Err(invalid("", "must be a list of at least one payment"))
        } else {
            payments("", self.0)
        }
    }
}

fn payments(path: &str, inputs: Vec<PaymentInput>) -> Result<Vec<PaymentRequest>, Failure> {
    inputs
        .into_iter()
        .enumerate()
        .map(|(index, input)| input.payment(&format!("{path}[{index}]")))
        .collect()
}

impl PaymentInput {
    fn payment(self, path: &str) -> Result<PaymentRequest, Failure> {
        let (method, card_path) = (Method::from(self.method), field_path(path, "card"));
        let card = match (method, self.card) {
            (Method::CreditCard | Method::DebitCard, Some(card)) => {
                Some(CardSource::Typed(wire::card(
                    &field_path(&card_path, "cvv"),
                    card.number,
                    card.cvv,
                    card.exp_month,
                    card.exp_year,
                )?))
            }
            (Method::CreditCard | Method::DebitCard, None) => {
                return Err(invalid(&card_path, "is required for this method"));
            }
            _ => None,
        };
        let terms = Terms {
            installments: wire::installments(path, self.installments, method)?,
            capture: self.capture.unwrap_or(true),
            return_url: self.return_url.map(|field| field.0),
            ..Terms::new(method, self.amount.0)
        };
        Ok(PaymentRequest { terms, card })
    }
}
