//! Three steps that show a new user a double payment. They stay until it has happened.

use maud::html;
use umavez_gateway::PurchaseHistory;

use crate::layout::empty;
use crate::page::copy_button;
use crate::scope::Scope;
use crate::{PageResult, action, curl, findings};

/// The tour takes three requests. An account with more than this is past needing it.
const MAX_REQUESTS: usize = 10;

/// `histories` are all that the account has.
pub async fn show(scope: &Scope, histories: &[PurchaseHistory]) -> PageResult {
    let requests: usize = histories.iter().map(|history| history.requests.len()).sum();
    let has_double = histories.iter().flat_map(|history| &history.flags).any(findings::is_double);
    let mut all = scope.profiles.all().iter();
    let tour = all.find_map(|api| Some((api, api.first_payment.as_ref()?)));
    let Some((api, payment)) = tour.filter(|_| requests <= MAX_REQUESTS && !has_double) else {
        return Ok(
            html! { @if requests == 0 { (empty("No requests yet", "They appear here as they arrive.")) } },
        );
    };
    let target = curl::Target::of(scope).await?;
    Ok(html! {
        section #first-steps.card.padded.stack {
            div {
                h2 { @if requests == 0 { "No requests yet" } @else { "See a double payment" } }
                p.muted { "Requests appear here as they arrive. Try losing a response:" }
            }
            ol.steps {
                li {
                    p { b { "Arm a fault." } " The next payment will be made, and its answer will never arrive." }
                    form method="post" action=(scope.url("/faults")) data-done="Armed." {
                        (action::guards(scope, ""))
                        button name="kind" value="drop_response" { "Arm a lost response" }
                    }
                }
                li {
                    p { b { "Send a payment twice." } " The first call gets no answer. The second has the same key, \
                         so it gets the charge that the first one made." }
                    (target.key_advice())
                    pre #command.block { (curl::first_payment(&target, api, payment)) }
                    div { (copy_button("command", "Copy", "Copied.")) }
                }
                li {
                    p { b { "Make the classic mistake." } " Send it once more with the key " code { (payment.second_key) }
                        ", and see a double payment flagged." }
                }
            }
        }
    })
}
