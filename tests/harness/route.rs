//! The routes that take a key, as data, so that one test can hold all of them to one claim.

use super::Profile;

pub(super) const AMOUNT: i64 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Charge,
    PayCharge,
    PayTransaction,
    Intent,
    Refund,
    Withdrawal,
    PixCharge,
    Transfer,
    StripePayment,
    StripeRefund,
    MpPayment,
    MpRefund,
    MpOrder,
}

/// Turns `fn claim(route: Route)` into one test per route: all of them, or those listed.
macro_rules! each_route {
    ($claim:ident) => {
        each_route!(
            $claim: Charge, PayCharge, PayTransaction, Intent, Refund, Withdrawal, PixCharge, Transfer,
            StripePayment, StripeRefund, MpPayment, MpRefund, MpOrder
        );
    };
    ($claim:ident with a body) => {
        each_route!(
            $claim: Charge, PayCharge, Intent, Refund, Withdrawal, PixCharge, Transfer,
            StripePayment, StripeRefund, MpPayment, MpRefund, MpOrder
        );
    };
    ($claim:ident per profile) => {
        each_route!($claim: Charge, Intent, PixCharge, StripePayment, MpPayment);
    };
    // The providers of these three leave bodies and errors unspecified, so they share ours.
    ($claim:ident per profile with our own body) => {
        each_route!($claim: Charge, Intent, PixCharge);
    };
    ($claim:ident: $($route:ident),+) => {
        #[allow(non_snake_case)]
        mod $claim {
            $(#[test]
            fn $route() {
                super::$claim($crate::harness::Route::$route);
            })+
        }
    };
}
pub(crate) use each_route;

impl Route {
    pub fn profile(self) -> Profile {
        match self {
            Self::Charge | Self::PayCharge | Self::PayTransaction => Profile::Charges,
            Self::Intent | Self::Refund | Self::Withdrawal => Profile::Intents,
            Self::PixCharge | Self::Transfer => Profile::Pix,
            Self::StripePayment | Self::StripeRefund => Profile::Stripe,
            Self::MpPayment | Self::MpRefund | Self::MpOrder => Profile::MercadoPago,
        }
    }

    pub fn first_status(self) -> u16 {
        match self {
            Self::PayCharge | Self::StripePayment | Self::StripeRefund => 200,
            Self::PayTransaction => 204,
            _ => 201,
        }
    }

    pub fn replay_status(self) -> u16 {
        if self.profile() == Profile::Pix { 200 } else { self.first_status() }
    }

    /// The `kind` of operation that it makes.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Charge | Self::StripePayment | Self::MpOrder => "charge",
            Self::PayCharge | Self::PayTransaction => "transaction",
            Self::Intent | Self::MpPayment => "payment_intent",
            Self::Refund | Self::StripeRefund | Self::MpRefund => "refund",
            Self::Withdrawal => "withdrawal",
            Self::PixCharge => "pix_charge",
            Self::Transfer => "pix_transfer",
        }
    }

    /// What one purchase does to the balance at once, at the default fee of 1%.
    pub(super) fn balance_change(self) -> i64 {
        match self {
            Self::Charge | Self::PayCharge | Self::PayTransaction | Self::Intent => 9_900,
            Self::Refund | Self::Withdrawal | Self::Transfer => -AMOUNT,
            Self::StripePayment | Self::MpPayment => 9_900,
            Self::StripeRefund | Self::MpRefund => -AMOUNT,
            Self::PixCharge | Self::MpOrder => 0,
        }
    }
}
