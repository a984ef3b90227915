//! The two calls whose answers a fault can change.

use chrono::{DateTime, TimeDelta, Utc};
use umavez_domain::brazil::DeclineReason;
use umavez_domain::{Outlook, PayoutSchedule};

use super::simulator::UNDECIDED_FOR;
use super::{Authorization, AuthorizationRequest, Processor, ProcessorError, Recipient};
use crate::FaultKind;

/// How soon to ask about an authorization that got no answer.
const INQUIRE_AFTER: TimeDelta = TimeDelta::seconds(5);

/// It cannot fail. With no answer the card may have been charged, so the payment is undecided.
pub(crate) async fn authorize(
    processor: &dyn Processor,
    request: &AuthorizationRequest<'_>,
    fault: Option<FaultKind>,
) -> Authorization {
    if fault == Some(FaultKind::Decline) {
        return Authorization::Declined(DeclineReason::Generic);
    }
    match processor.authorize(request).await {
        _ if fault.is_some() => Authorization::Undecided { inquire_at: request.at + UNDECIDED_FOR },
        Ok(authorization) => authorization,
        Err(error) => {
            tracing::warn!(%error, key = request.key, "a payment is undecided");
            Authorization::Undecided { inquire_at: request.at + INQUIRE_AFTER }
        }
    }
}

pub(crate) async fn schedule_payout(
    processor: &dyn Processor,
    recipient: Recipient<'_>,
    now: DateTime<Utc>,
    fault: Option<FaultKind>,
) -> Result<PayoutSchedule, ProcessorError> {
    Ok(match fault {
        None => processor.schedule_payout(recipient, now).await?,
        Some(FaultKind::Decline) => super::Simulator::schedule(Outlook::Doomed, now),
        Some(_) => super::Simulator::schedule(Outlook::Undecided, now),
    })
}
