//! The parameters that say how an intent is to be paid. Creating, updating and confirming share them.

use serde::Deserialize;
use serde_json::json;
use umavez_domain::{AttemptChange, MerchantFields, Method};
use umavez_gateway::{Cause, ChargeChange, Failure};
use umavez_http::input::invalid;
use umavez_http::wire::{integer_field, text_field};
use utoipa::ToSchema;

use super::Vault;
use super::fields::{Change, Clearable, Email, Line, Shipping, choice};
use super::methods::{MethodParams, MethodType};
use crate::stripe::errors::unimplemented;
use crate::stripe::objects::allows_type;

pub const DESCRIPTOR: &str = "statement_descriptor";

choice!(CaptureMethod, ["automatic", "automatic_async", "manual"]);
choice!(FutureUsage, ["off_session", "on_session", ""]);
choice!(ThreeDSecure, ["any", "automatic", "challenge"]);

integer_field!(PixSeconds(u32), min = 60, max = 1_209_600, { "description": "4 hours by default." });
integer_field!(BoletoDays(u16), min = 0, max = 60, { "description": "3 by default." });

// An app may be returned to by a scheme of its own, but a script must not be.
text_field!(ReturnUrl(String), max = 2000, { "format": "uri" }, parse = |text| {
    let url = url::Url::parse(text).ok().filter(|url| url.has_host() && url.scheme() != "javascript");
    url.map(|_| text.into()).ok_or_else(|| "must be a whole URL, with its scheme".into())
});

/// Settings for each kind of method.
#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MethodOptions {
    boleto: Option<BoletoOptions>,
    card: Option<CardOptions>,
    pix: Option<PixOptions>,
}

/// When a boleto falls due.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct BoletoOptions {
    expires_after_days: Option<BoletoDays>,
}

/// It is only shown again: the test card decides whether there is a challenge.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CardOptions {
    request_three_d_secure: Option<ThreeDSecure>,
}

/// How long a Pix can be paid.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PixOptions {
    expires_after_seconds: Option<PixSeconds>,
}

/// The fields that `intent_form!` gives to each of the three forms.
pub struct PlanParams {
    pub allowed_types: Option<Vec<String>>,
    pub capture_method: Option<CaptureMethod>,
    pub excluded_types: Option<Vec<String>>,
    pub method: Option<Line>,
    pub method_data: Option<MethodParams>,
    pub options: MethodOptions,
    pub types: Option<Vec<String>>,
    pub receipt_email: Option<Email>,
    pub future_usage: Option<FutureUsage>,
    pub shipping: Option<Clearable<Shipping>>,
}

/// How the buyer can be reached for a 3DS challenge.
pub struct Confirmation {
    /// Nobody is there to pass a challenge, so a card that needs one is declined.
    pub is_unattended: bool,
    pub return_url: Option<ReturnUrl>,
    pub use_stripe_sdk: Option<bool>,
}

impl PlanParams {
    pub fn change(
        self,
        mut merchant: Change,
        confirmation: Option<Confirmation>,
        vault: &Vault,
    ) -> Result<ChargeChange, Failure> {
        let MethodOptions { boleto, card, pix } = &self.options;
        let mut plan = AttemptChange {
            boleto_term_days: boleto
                .as_ref()
                .and_then(|boleto| Some(boleto.expires_after_days.as_ref()?.0)),
            capture: self.capture_method.as_ref().map(|method| method.0 != "manual"),
            methods: self.methods()?,
            pix_lifetime_seconds: pix
                .as_ref()
                .and_then(|pix| Some(pix.expires_after_seconds.as_ref()?.0)),
            saves_method: self.future_usage.as_ref().map(|usage| !usage.0.is_empty()),
            ..AttemptChange::default()
        };
        if let Some(Confirmation { is_unattended, return_url, use_stripe_sdk }) = confirmation {
            plan.allows_challenge = Some(!is_unattended);
            plan.return_url =
                Some(return_url.filter(|_| use_stripe_sdk != Some(true)).map(|url| url.0));
            merchant.set("allows_challenge", plan.allows_challenge);
        }
        merchant.set(
            "request_three_d_secure",
            card.as_ref().and_then(|card| card.request_three_d_secure.as_ref()),
        );
        // An intent that was stored with both can still be paid.
        let may_conflict = plan.methods.is_some() || merchant.0.details.contains_key(DESCRIPTOR);
        merchant.set("allowed_payment_method_types", self.allowed_types);
        merchant.set("capture_method", self.capture_method);
        merchant.set("excluded_payment_method_types", self.excluded_types);
        merchant.set("payment_method_types", self.types);
        merchant.set("receipt_email", self.receipt_email.map(Line::from));
        merchant.set("setup_future_usage", self.future_usage);
        merchant.set("shipping", self.shipping);
        let method = match (self.method.map(Line::filled), self.method_data) {
            (Some(Some(_)), Some(_)) => {
                return Err(invalid("payment_method_data", "cannot be used with payment_method"));
            }
            (_, Some(data)) => Some(Some(vault.typed("payment_method_data.", data)?)),
            (Some(Some(id)), None) => Some(Some(vault.named(&id, Some("payment_method"))?)),
            (Some(None), None) => Some(None),
            (None, None) => None,
        };
        let check = may_conflict.then_some(check_descriptor as _);
        Ok(ChargeChange { merchant: merchant.0, attempt: plan, method, check })
    }

    /// The kinds of method that may pay, if the form limits them.
    fn methods(&self) -> Result<Option<Vec<Method>>, Failure> {
        let mut methods = vec![Method::CreditCard, Method::Pix, Method::Boleto];
        let mut is_limited = false;
        for (param, names, is_wanted) in [
            ("payment_method_types", &self.types, true),
            ("allowed_payment_method_types", &self.allowed_types, true),
            ("excluded_payment_method_types", &self.excluded_types, false),
        ] {
            let Some(names) = names else { continue };
            let named: Vec<MethodType> = Deserialize::deserialize(json!(names))
                .map_err(|problem| invalid(param, problem))?;
            methods
                .retain(|method| named.iter().any(|named| named.0 == Some(*method)) == is_wanted);
            if methods.is_empty() {
                return Err(unimplemented(param, "any payment method but card, pix and boleto"));
            }
            is_limited = true;
        }
        Ok(is_limited.then_some(methods))
    }
}

/// Stripe refuses a whole descriptor on any intent that a card may pay.
pub fn check_descriptor(merchant: &MerchantFields) -> Result<(), Failure> {
    if merchant.details.contains_key(DESCRIPTOR) && allows_type(merchant, "card") {
        let message = "The statement_descriptor parameter is not supported for the payment_method_type \
                       `card`. Send statement_descriptor_suffix in its place, or leave it out.";
        return Err(Cause::Invalid.because(message).at(DESCRIPTOR));
    }
    Ok(())
}
