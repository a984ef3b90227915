//! Request bodies. Each becomes a command, and the payload that a retry must repeat: the fields
//! that the provider compares, normalised and with their defaults (PX-6 to PX-8).

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use umavez_domain::brazil::{self, BrCode, PixKey};
use umavez_domain::{
    Amount, Buyer, Destination, MerchantFields, Method, Portion, Rate, SplitRule, Terms,
};
use umavez_gateway::{Command, CreatePixCharge, Failure, KeptUseCase, PaymentRequest, TransferPix};
use umavez_http::input::{ROLE, Role, invalid};
use umavez_http::profile::key_field;
use umavez_http::wire::{
    CustomerInput, Description, Percentage, PixKeyText, Reais, Reference, Text, WebhookUrl,
    integer_field,
};
use umavez_idempotency::{Key, KeyFormat};
use utoipa::{IntoParams, ToSchema};

use super::responses::TransactionStatus;

pub const KEY_FORMAT: KeyFormat = KeyFormat::Token { max: 100, punctuation: "._:/-" };
key_field!(ExternalId, KEY_FORMAT);

const YEAR_SECONDS: i64 = 365 * 86_400;

integer_field!(ExpiresIn(u32), min = 1, max = YEAR_SECONDS, { "description": "In seconds. A day by default.", ROLE: Role::Label });

/// A new Pix charge.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChargeInput {
    amount: Reais,
    payer: CustomerInput,
    #[serde(rename = "externalId")]
    _key: Option<ExternalId>,
    description: Option<Description>,
    /// True adds the fee to what the payer pays, so that you net `amount`. False by default.
    cover_fee: Option<bool>,
    /// Taken from the net amount. The amounts add up to at most `amount`, and the percentages to 100.
    #[schema(max_items = 100)]
    split: Option<Vec<SplitInput>>,
    webhook_url: Option<WebhookUrl>,
    expires_in: Option<ExpiresIn>,
}

/// One share of the net amount, with either `amount` or `percentage`.
#[derive(Deserialize, ToSchema)]
struct SplitInput {
    recipient: PixKeyText,
    amount: Option<Reais>,
    percentage: Option<Percentage>,
}

/// A new Pix transfer.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TransferInput {
    amount: Reais,
    destination: DestinationInput,
    pix_key_type: Option<PixKeyType>,
    #[serde(rename = "externalId")]
    _key: Option<ExternalId>,
    description: Option<Description>,
    /// True debits the fee on top, so that the recipient gets `amount`. False by default.
    cover_fee: Option<bool>,
    webhook_url: Option<WebhookUrl>,
}

/// Where the money goes; it needs `value` or `key`.
/// `{"type": "cpf", "key": ...}` means the same as `pix_key` with that `value` and `pixKeyType`.
#[derive(Deserialize, ToSchema)]
struct DestinationInput {
    r#type: DestinationType,
    /// The Pix key or the BR Code. A code that states an amount must state this transfer's.
    value: Option<Text>,
    /// Another name for `value`.
    key: Option<Text>,
}

/// `pix_key`, `br_code`, or the type of a key.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum DestinationType {
    PixKey,
    BrCode,
    Cpf,
    Cnpj,
    Email,
    Phone,
    Evp,
}

/// Inferred when absent. Eleven bare digits are then a CPF.
#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum PixKeyType {
    Cpf,
    Cnpj,
    Email,
    Phone,
    Evp,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TransactionFilter {
    /// Only those with this status.
    pub status: Option<TransactionStatus>,
    /// Only the one with this `externalId`.
    #[param(inline)]
    pub reference: Option<Reference>,
}

impl ChargeInput {
    pub fn command(self, key: Option<&Key>) -> Result<Command, Failure> {
        let (amount, cover_fee, payer) =
            (self.amount.0, self.cover_fee.unwrap_or(false), Buyer::from(self.payer));
        let split = split_rules(self.split.unwrap_or_default(), amount)?;
        let merchant = MerchantFields {
            customer: Some(payer),
            ..merchant(key, self.description, self.webhook_url)
        };
        let compared_split = split.iter().map(|rule| match rule.portion {
            Portion::Fixed(amount) => {
                json!({ "recipient": rule.recipient.as_str(), "amount": amount.cents() })
            }
            Portion::Percentage(rate) => {
                json!({ "recipient": rule.recipient.as_str(), "percentage": rate })
            }
        });
        let payload = json!({
            "amount": amount.cents(),
            "payer": merchant.customer,
            "description": merchant.description,
            "coverFee": cover_fee,
            "split": Vec::from_iter(compared_split),
        });
        let pix_lifetime_seconds =
            self.expires_in.map_or(Terms::DEFAULT_PIX_LIFETIME_SECONDS, |field| field.0);
        let terms =
            Terms { cover_fee, split, pix_lifetime_seconds, ..Terms::new(Method::Pix, amount) };
        let payment = PaymentRequest { terms, card: None };
        let command = KeptUseCase::CreatePixCharge(CreatePixCharge { merchant, payment });
        Ok(Command::from(command).comparing(payload, None))
    }
}

impl TransferInput {
    /// Its payload has a `destination` and a charge's never does, so their keys always conflict (PX-11).
    pub fn command(self, key: Option<&Key>) -> Result<Command, Failure> {
        let (amount, cover_fee) = (self.amount.0, self.cover_fee.unwrap_or(false));
        let destination = self.destination.destination(self.pix_key_type, amount)?;
        let merchant = merchant(key, self.description, self.webhook_url);
        let (compared, key_type) = match &destination {
            Destination::PixKey(key) => {
                (json!({ "type": "pix_key", "value": key.as_str() }), json!(key.kind()))
            }
            other => (
                json!({ "type": "br_code", "value": other.address() }),
                // Version 0.1.0 compared a null here, whatever type was stated. This is never null, so
                // `former_payload` below matches only the keys which that version stored.
                self.pix_key_type.map_or(json!("none"), |stated| json!(stated)),
            ),
        };
        let payload = json!({
            "amount": amount.cents(),
            "destination": compared,
            "pixKeyType": key_type,
            "description": merchant.description,
            "coverFee": cover_fee,
        });
        let former_payload = matches!(destination, Destination::BrCode(_)).then(|| {
            let mut former = payload.clone();
            former["pixKeyType"] = Value::Null;
            former
        });
        let command =
            KeptUseCase::TransferPix(TransferPix { merchant, amount, cover_fee, destination });
        Ok(Command::from(command).comparing(payload, former_payload))
    }
}

impl DestinationInput {
    fn destination(
        self,
        stated: Option<PixKeyType>,
        amount: Amount,
    ) -> Result<Destination, Failure> {
        use brazil::PixKeyType::{Cnpj, Cpf, Email, Evp, Phone};
        let (path, value) = match (self.value, self.key) {
            (Some(value), Some(key)) if value.0 != key.0 => {
                return Err(invalid("destination.key", "must equal destination.value"));
            }
            (Some(value), _) => ("destination.value", value.0),
            (None, Some(key)) => ("destination.key", key.0),
            (None, None) => return Err(invalid("destination.value", "is required")),
        };
        let stated = stated.map(|stated| match stated {
            PixKeyType::Cpf => Cpf,
            PixKeyType::Cnpj => Cnpj,
            PixKeyType::Email => Email,
            PixKeyType::Phone => Phone,
            PixKeyType::Evp => Evp,
        });
        let key_type = match self.r#type {
            DestinationType::BrCode => return br_code(path, &value, amount),
            DestinationType::PixKey => stated,
            DestinationType::Cpf => Some(Cpf),
            DestinationType::Cnpj => Some(Cnpj),
            DestinationType::Email => Some(Email),
            DestinationType::Phone => Some(Phone),
            DestinationType::Evp => Some(Evp),
        };
        if stated.is_some() && stated != key_type {
            return Err(invalid("pixKeyType", "must agree with destination.type"));
        }
        PixKey::parse(&value, key_type)
            .map(Destination::PixKey)
            .map_err(|error| invalid(path, error))
    }
}

fn br_code(path: &str, value: &str, amount: Amount) -> Result<Destination, Failure> {
    let code = BrCode::parse(value).map_err(|error| invalid(path, error))?;
    if code.amount_cents().is_some_and(|cents| cents != amount.cents()) {
        return Err(invalid("amount", "must be the amount that the BR Code asks for"));
    }
    Ok(Destination::BrCode(code))
}

/// The key is saved as the operation's reference (PX-4).
fn merchant(
    key: Option<&Key>,
    description: Option<Description>,
    webhook_url: Option<WebhookUrl>,
) -> MerchantFields {
    MerchantFields {
        reference: key.map(Key::to_string),
        description: description.map(|field| field.0),
        webhook_url: webhook_url.map(|field| field.0),
        ..MerchantFields::default()
    }
}

fn split_rules(inputs: Vec<SplitInput>, amount: Amount) -> Result<Vec<SplitRule>, Failure> {
    let (mut rules, mut fixed_cents, mut bps) = (Vec::new(), 0, 0);
    for (index, input) in inputs.into_iter().enumerate() {
        let recipient = PixKey::parse(&input.recipient.0, None);
        let recipient =
            recipient.map_err(|error| invalid(&format!("split[{index}].recipient"), error))?;
        let portion = match (input.amount, input.percentage) {
            (Some(Reais(amount)), None) => {
                fixed_cents += amount.cents();
                Portion::Fixed(amount)
            }
            (None, Some(Percentage(rate))) => {
                bps += rate.bps();
                Portion::Percentage(rate)
            }
            _ => {
                return Err(invalid(
                    &format!("split[{index}]"),
                    "must have either amount or percentage",
                ));
            }
        };
        rules.push(SplitRule { recipient, portion });
    }
    if fixed_cents > amount.cents() || bps > Rate::WHOLE_BPS {
        return Err(invalid("split", "must add up to at most the amount, or 100 percent"));
    }
    Ok(rules)
}
