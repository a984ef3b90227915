//! The list of the kinds of thing that a gateway stores.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

macro_rules! kinds {
    (
        operations { $($operation:ident: $operation_noun:literal, $role:ident;)* }
        records { $($record:ident: $record_noun:literal;)* }
    ) => {
        /// Its name in snake case is stored, and is shown by the control API, so it must never change.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, Display, EnumString, IntoStaticStr)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum Kind { $($operation,)* $($record,)* }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$operation,)* $(Self::$record,)*];
            /// The kinds that are about money.
            pub const OPERATIONS: [Self; [$(Self::$operation),*].len()] = [$(Self::$operation),*];

            /// What a sentence calls it.
            pub fn noun(self) -> &'static str {
                match self {
                    $(Self::$operation => $operation_noun,)*
                    $(Self::$record => $record_noun,)*
                }
            }

            /// Only an operation has one.
            pub fn role(self) -> Option<Role> {
                match self {
                    $(Self::$operation => Some(Role::$role),)*
                    $(Self::$record)|* => None,
                }
            }
        }
    };
}

kinds! {
    operations {
        Charge: "charge", Holder;
        Transaction: "transaction", Attempt;
        PaymentIntent: "payment intent", Payment;
        Refund: "refund", Refund;
        Withdrawal: "withdrawal", Payout;
        PixCharge: "Pix charge", Payment;
        PixTransfer: "Pix transfer", Payout;
    }
    records {
        Customer: "customer";
        PaymentMethod: "payment method";
        CardToken: "card token";
        ThreeDsSession: "3DS session";
    }
}

impl Kind {
    /// The kinds that are built on the state machine of money coming in.
    pub const PAYMENTS: [Self; 3] = [Self::Transaction, Self::PaymentIntent, Self::PixCharge];
    /// The kinds that are built on the state machine of money going out.
    pub const PAYOUTS: [Self; 3] = [Self::Refund, Self::Withdrawal, Self::PixTransfer];

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// What an operation does with money. The verdict and the check judge it by this, and never by its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It moves no money itself, and holds the attempts that do.
    Holder,
    /// It collects money for the holder that is its parent.
    Attempt,
    /// It collects money by itself.
    Payment,
    /// It gives back money that its parent collected.
    Refund,
    /// It sends money from the balance.
    Payout,
}

impl Role {
    pub fn has_parent(self) -> bool {
        match self {
            Self::Attempt | Self::Refund => true,
            Self::Holder | Self::Payment | Self::Payout => false,
        }
    }
}
