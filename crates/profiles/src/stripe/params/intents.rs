//! The five forms of a payment intent.

use serde::Deserialize;
use umavez_domain::{Amount, AttemptSettings, Kind};
use umavez_gateway::{
    Cause, ChangeCharge, ChargeAction, ChargeChange, Command, Failure, PlanCharge,
};
use umavez_http::input::invalid;
use umavez_http::wire::{field, text_field};
use utoipa::ToSchema;
use uuid::Uuid;

use super::fields::{Cents, Change, Clearable, Currency, Email, Line, Metadata, Shipping, choice};
use super::methods::MethodParams;
use super::plan::{
    CaptureMethod, Confirmation, DESCRIPTOR, FutureUsage, MethodOptions, PlanParams, ReturnUrl,
    check_descriptor,
};
use super::{Parsed, Vault};
use crate::stripe::errors::unimplemented;
use crate::stripe::expand::Shape;

const MAX_CENTS: i64 = 99_999_999;
const PIX_LIFETIME_SECONDS: u32 = 14_400;

choice!(ConfirmationMethod, ["automatic", "manual"]);
choice!(Redirects, ["always", "never"]);
choice!(CancellationReason, ["abandoned", "duplicate", "fraudulent", "requested_by_customer"]);

text_field!(Descriptor(String), max = 22, {});

field!(
    OffSession(bool),
    { "type": "boolean", "description": "The buyer is not there to pass 3DS. `one_off` and `recurring` mean true." },
    |json| {
        let flag = json.as_bool().or((json == "one_off" || json == "recurring").then_some(true));
        flag.ok_or_else(|| "must be true or false".into())
    }
);

/// Whether the kinds of method are left to the gateway, as they are by default.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct AutomaticMethods {
    enabled: bool,
    allow_redirects: Option<Redirects>,
}

/// Declares a form with the fields that creating, updating and confirming share. Serde cannot
/// refuse unknown fields in a struct that is flattened into another.
macro_rules! intent_form {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Deserialize, ToSchema)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            $($(#[$field_doc])* $field: $type,)*
            allowed_payment_method_types: Option<Vec<String>>,
            capture_method: Option<CaptureMethod>,
            excluded_payment_method_types: Option<Vec<String>>,
            expand: Option<Vec<String>>,
            /// A stored method, or a test card such as `pm_card_visa`.
            payment_method: Option<Line>,
            payment_method_data: Option<MethodParams>,
            payment_method_options: Option<MethodOptions>,
            payment_method_types: Option<Vec<String>>,
            receipt_email: Option<Email>,
            /// A card that is approved is attached to the intent's customer.
            setup_future_usage: Option<FutureUsage>,
            #[schema(value_type = Option<Shipping>)]
            shipping: Option<Clearable<Shipping>>,
        }

        impl $name {
            fn take_plan(&mut self) -> PlanParams {
                PlanParams {
                    allowed_types: self.allowed_payment_method_types.take(),
                    capture_method: self.capture_method.take(),
                    excluded_types: self.excluded_payment_method_types.take(),
                    method: self.payment_method.take(),
                    method_data: self.payment_method_data.take(),
                    options: self.payment_method_options.take().unwrap_or_default(),
                    types: self.payment_method_types.take(),
                    receipt_email: self.receipt_email.take(),
                    future_usage: self.setup_future_usage.take(),
                    shipping: self.shipping.take(),
                }
            }
        }
    };
}

intent_form! {
    /// A new payment intent.
    CreateParams {
        amount: Cents,
        currency: Currency,
        automatic_payment_methods: Option<AutomaticMethods>,
        confirm: Option<bool>,
        /// `manual` only with `confirm`, and it then declines a card that needs 3DS.
        confirmation_method: Option<ConfirmationMethod>,
        customer: Option<Line>,
        description: Option<Line>,
        error_on_requires_action: Option<bool>,
        metadata: Option<Metadata>,
        off_session: Option<OffSession>,
        return_url: Option<ReturnUrl>,
        /// It is refused if a card may pay the intent. A card takes `statement_descriptor_suffix`.
        statement_descriptor: Option<Descriptor>,
        statement_descriptor_suffix: Option<Descriptor>,
        transfer_group: Option<Line>,
        use_stripe_sdk: Option<bool>,
    }
}

intent_form! {
    /// Changes to a payment intent. Once it is paid, only what describes it can change.
    UpdateParams {
        amount: Option<Cents>,
        currency: Option<Currency>,
        customer: Option<Line>,
        description: Option<Line>,
        metadata: Option<Metadata>,
        /// It is refused if a card may pay the intent. A card takes `statement_descriptor_suffix`.
        statement_descriptor: Option<Descriptor>,
        statement_descriptor_suffix: Option<Descriptor>,
        transfer_group: Option<Line>,
    }
}

intent_form! {
    /// Last changes to a payment intent, before an attempt to pay it.
    ConfirmParams {
        error_on_requires_action: Option<bool>,
        off_session: Option<OffSession>,
        return_url: Option<ReturnUrl>,
        use_stripe_sdk: Option<bool>,
    }
}

/// How much of an authorization to take. The rest is released.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CaptureParams {
    amount_to_capture: Option<Cents>,
    expand: Option<Vec<String>>,
    /// It must be true, since an authorization is captured once.
    final_capture: Option<bool>,
    metadata: Option<Metadata>,
    /// It is refused if a card may pay the intent. A card takes `statement_descriptor_suffix`.
    statement_descriptor: Option<Descriptor>,
    statement_descriptor_suffix: Option<Descriptor>,
}

/// Why an intent is canceled.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CancelParams {
    cancellation_reason: Option<CancellationReason>,
    expand: Option<Vec<String>>,
}

impl CreateParams {
    pub fn command(mut self, vault: &Vault) -> Result<Command, Failure> {
        let confirm = self.confirm.unwrap_or(false);
        let is_manual =
            self.confirmation_method.as_ref().is_some_and(|method| method.0 == "manual");
        for (param, is_given) in [
            ("error_on_requires_action", self.error_on_requires_action == Some(true)),
            ("off_session", self.off_session.as_ref().is_some_and(|flag| flag.0)),
            ("return_url", self.return_url.is_some()),
        ] {
            if is_given && !confirm {
                return Err(invalid(param, "can only be used with confirm=true"));
            }
        }
        if is_manual && !confirm {
            return Err(unimplemented(
                "confirmation_method",
                "manual confirmation without confirm=true",
            ));
        }
        let mut plan_params = self.take_plan();
        let mut merchant = metadata_and_descriptors(
            self.metadata,
            self.statement_descriptor,
            self.statement_descriptor_suffix,
        );
        match (self.automatic_payment_methods, &plan_params.types) {
            (Some(AutomaticMethods { enabled: true, .. }), Some(_)) => {
                return Err(invalid(
                    "payment_method_types",
                    "cannot be used with automatic_payment_methods",
                ));
            }
            (Some(AutomaticMethods { enabled: false, .. }), None) => {
                plan_params.types = Some(vec!["card".into()])
            }
            (automatic, _) => {
                merchant.set("allow_redirects", automatic.and_then(|each| each.allow_redirects))
            }
        }
        merchant.set("confirmation_method", self.confirmation_method);
        set_customer_and_labels(
            &mut merchant,
            self.customer,
            self.description,
            self.transfer_group,
        )?;
        let confirmation = Confirmation {
            is_unattended: is_manual
                || is_unattended(self.off_session, self.error_on_requires_action),
            return_url: self.return_url,
            use_stripe_sdk: self.use_stripe_sdk,
        };
        let ChargeChange { merchant, attempt: change, method, .. } =
            plan_params.change(merchant, Some(confirmation), vault)?;

        let cents = within_limit(self.amount)?;
        let amount = Amount::new(cents, self.currency.0).expect("the amount was checked");
        let mut plan = AttemptSettings {
            pix_lifetime_seconds: PIX_LIFETIME_SECONDS,
            ..AttemptSettings::default()
        };
        plan.change(&change);
        let (merchant, method) = (Change(merchant).into_fields()?, method.flatten());
        let refusal_if_new = check_descriptor(&merchant).err();
        let command =
            Command::from(PlanCharge { merchant, amount, settings: plan, method, confirm });
        Ok(command.expanding(Shape::Intent.check(self.expand)?).refused_if_new(refusal_if_new))
    }
}

impl UpdateParams {
    pub fn command(mut self, id: Uuid, vault: &Vault) -> Parsed {
        let plan_params = self.take_plan();
        let mut merchant = metadata_and_descriptors(
            self.metadata,
            self.statement_descriptor,
            self.statement_descriptor_suffix,
        );
        set_customer_and_labels(
            &mut merchant,
            self.customer,
            self.description,
            self.transfer_group,
        )?;
        let mut change = plan_params.change(merchant, None, vault)?;
        change.attempt.amount_cents = self.amount.map(within_limit).transpose()?;
        change.attempt.currency = self.currency.map(|currency| currency.0);
        act(id, change, ChargeAction::Keep, self.expand)
    }
}

impl ConfirmParams {
    pub fn command(mut self, id: Uuid, vault: &Vault) -> Parsed {
        let plan_params = self.take_plan();
        let confirmation = Confirmation {
            is_unattended: is_unattended(self.off_session, self.error_on_requires_action),
            return_url: self.return_url,
            use_stripe_sdk: self.use_stripe_sdk,
        };
        let change = plan_params.change(Change::default(), Some(confirmation), vault)?;
        act(id, change, ChargeAction::Confirm, self.expand)
    }
}

impl CaptureParams {
    pub fn command(self, id: Uuid) -> Parsed {
        if self.final_capture == Some(false) {
            return Err(unimplemented("final_capture", "several captures of one authorization"));
        }
        let merchant = metadata_and_descriptors(
            self.metadata,
            self.statement_descriptor,
            self.statement_descriptor_suffix,
        )
        .0;
        let action = ChargeAction::Capture(self.amount_to_capture.map(|amount| amount.0));
        let check = merchant.details.contains_key(DESCRIPTOR).then_some(check_descriptor as _);
        act(id, ChargeChange { merchant, check, ..ChargeChange::default() }, action, self.expand)
    }
}

impl CancelParams {
    pub fn command(self, id: Uuid) -> Parsed {
        let mut merchant = Change::default();
        merchant.set("cancellation_reason", self.cancellation_reason);
        act(
            id,
            ChargeChange { merchant: merchant.0, ..ChargeChange::default() },
            ChargeAction::Cancel,
            self.expand,
        )
    }
}

fn is_unattended(off_session: Option<OffSession>, error_on_requires_action: Option<bool>) -> bool {
    off_session.is_some_and(|flag| flag.0) || error_on_requires_action == Some(true)
}

fn metadata_and_descriptors(
    metadata: Option<Metadata>,
    descriptor: Option<Descriptor>,
    suffix: Option<Descriptor>,
) -> Change {
    let mut merchant = Change::of(metadata).with_reference();
    merchant.set(DESCRIPTOR, descriptor.map(|text| Line(text.0)));
    merchant.set("statement_descriptor_suffix", suffix.map(|text| Line(text.0)));
    merchant
}

fn set_customer_and_labels(
    merchant: &mut Change,
    customer: Option<Line>,
    description: Option<Line>,
    transfer_group: Option<Line>,
) -> Result<(), Failure> {
    merchant.0.customer_id = customer.map(|id| id.id(Kind::Customer, "customer")).transpose()?;
    merchant.0.description = description.map(Line::filled);
    merchant.set("transfer_group", transfer_group);
    Ok(())
}

/// One that is too small is refused later, since Stripe saves that error under the key.
fn within_limit(Cents(cents): Cents) -> Result<i64, Failure> {
    if cents > MAX_CENTS {
        let message = format!("Amount must be no more than {MAX_CENTS} cents.");
        return Err(Cause::Invalid.because(message).at("amount").with_code("amount_too_large"));
    }
    Ok(cents)
}

fn act(
    charge_id: Uuid,
    change: ChargeChange,
    action: ChargeAction,
    expand: Option<Vec<String>>,
) -> Parsed {
    Ok(Command::from(ChangeCharge { charge_id, change, action })
        .expanding(Shape::Intent.check(expand)?))
}
