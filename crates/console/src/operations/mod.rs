//! How an operation is shown, on any page.

pub mod controls;
pub mod facts;

pub use controls::settle;
use maud::{Markup, html};
use umavez_domain::{Kind, Resource};

use crate::scope::Scope;
use crate::{badges, names};

/// An operation inside a purchase's card.
pub fn line(scope: &Scope, operation: &Resource) -> Markup {
    html! {
        div.operation id={ "operation-" (operation.id()) } {
            (name(scope, operation))
            (badges::status(&scope.gateway, operation))
            span {
                (facts::amount(operation))
                @if let Some(payment) = operation.payment().filter(|_| operation.kind() != Kind::PixCharge) {
                    " by " (facts::method(payment.method()))
                }
            }
            (facts::movement(operation))
            (controls::form(scope, operation))
        }
    }
}

pub fn name(scope: &Scope, operation: &Resource) -> Markup {
    let noun = names::noun(&scope.gateway, &operation.meta().profile, operation.kind());
    html! { span.kind { b { (noun) } " " (names::link(scope, operation)) } }
}
