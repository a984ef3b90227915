//! A payment method.

use serde::Serialize;
use serde_json::{Value, json};
use umavez_domain::{Expiry, Kind, Method, MethodState, Payment, VaultedCard};
use umavez_gateway::{NewMethodDetails, NewPaymentMethod};
use utoipa::ToSchema;
use uuid::Uuid;

use super::fields::{Link, Metadata, Null, Part};
use crate::stripe::ids;
use crate::stripe::params::MethodDetails;
use crate::stripe::test_cards::Behaviour;

/// A card, Pix or boleto to pay with. It has the one field that its `type` names.
#[derive(Default, Serialize, ToSchema)]
pub struct PaymentMethod {
    id: String,
    object: &'static str,
    allow_redisplay: String,
    billing_details: Part,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    boleto: Option<Part>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    card: Option<Part>,
    created: i64,
    customer: Link,
    customer_account: Null,
    livemode: bool,
    metadata: Metadata,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    pix: Option<Part>,
    r#type: &'static str,
}

impl PaymentMethod {
    pub fn of(method: &umavez_domain::PaymentMethod) -> Self {
        let (meta, is_checked) = (&method.meta, method.method_state() != MethodState::Unused);
        let details = MethodDetails::read(&meta.merchant.details);
        Self {
            customer: Link::to(Kind::Customer, method.customer_id()),
            metadata: Metadata::of(&meta.merchant),
            ..Self::new(
                meta.id,
                method.method(),
                method.card().map(last4_and_expiry),
                &details,
                is_checked,
            )
        }
    }

    /// From the copy that the attempt keeps, which has no customer or metadata.
    pub fn of_attempt(attempt: &Payment) -> Option<Self> {
        let (id, details) = (attempt.used_method.as_ref()?.id, MethodDetails::of_attempt(attempt));
        Some(Self::new(id, attempt.method(), attempt.card().map(last4_and_expiry), &details, true))
    }

    pub fn of_test_card(name: String, new: &NewPaymentMethod) -> Option<Self> {
        let (NewMethodDetails::Card(card), details) =
            (&new.details, MethodDetails::read(&new.merchant.details))
        else {
            return None;
        };
        let last4_and_expiry = Some((card.number.last4(), card.expiry));
        Some(Self {
            id: name,
            ..Self::new(Uuid::nil(), Method::CreditCard, last4_and_expiry, &details, false)
        })
    }

    fn new(
        id: Uuid,
        method: Method,
        card: Option<(&str, Expiry)>,
        details: &MethodDetails,
        is_checked: bool,
    ) -> Self {
        Self {
            id: ids::spell(Kind::PaymentMethod, id),
            object: "payment_method",
            allow_redisplay: details.allow_redisplay.clone().unwrap_or("unspecified".into()),
            billing_details: Part::of(&details.billing_details),
            boleto: (method == Method::Boleto).then(|| Part(json!({ "tax_id": details.tax_id }))),
            card: card.map(|card| Part(details.card(card, is_checked))),
            created: details.created,
            pix: (method == Method::Pix).then(Part::empty),
            r#type: match method {
                Method::Pix => "pix",
                Method::Boleto => "boleto",
                _ => "card",
            },
            ..Self::default()
        }
    }
}

fn last4_and_expiry(card: &VaultedCard) -> (&str, Expiry) {
    (&card.last4, card.expiry)
}

impl MethodDetails {
    /// The issuer checks only what was given, and only once the card is attached or charged.
    pub fn checks(&self, is_checked: bool) -> Value {
        use Behaviour::*;
        let address = &self.billing_details.address;
        let check = |is_given: bool, fails: bool, is_unavailable: bool| {
            is_given.then_some(match () {
                () if !is_checked => "unchecked",
                () if fails => "fail",
                () if is_unavailable => "unavailable",
                () => "pass",
            })
        };
        let of_address = |is_given, fails_alone| {
            let fails = self.behaviour == AddressFails || self.behaviour == fails_alone;
            check(is_given, fails, self.behaviour == AddressUnavailable)
        };
        let wrong_cvc = Declines(umavez_domain::brazil::DeclineReason::WrongSecurityCode);
        json!({
            "address_line1_check": of_address(address.line1.is_some(), Line1Fails),
            "address_postal_code_check":
                of_address(address.postal_code.is_some(), PostalCodeFails),
            "cvc_check": check(self.was_code_given, [CvcFails, wrong_cvc].contains(&self.behaviour), false),
        })
    }

    fn card(&self, (last4, expiry): (&str, Expiry), is_checked: bool) -> Value {
        let display_brand = match self.brand.as_str() {
            "amex" => "american_express",
            "diners" => "diners_club",
            "unionpay" => "union_pay",
            "unknown" => "other",
            brand => brand,
        };
        json!({
            "brand": self.brand,
            "checks": self.checks(is_checked),
            "country": self.country,
            "display_brand": display_brand,
            "exp_month": expiry.month,
            "exp_year": expiry.year,
            "fingerprint": self.fingerprint,
            "funding": self.funding,
            "generated_from": null,
            "last4": last4,
            "networks": { "available": [self.brand], "preferred": null },
            "regulated_status": "unregulated",
            "three_d_secure_usage": { "supported": true },
            "wallet": null,
        })
    }
}
