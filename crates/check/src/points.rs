//! Which of the points on a request's path a request got to.

use umavez_evidence::{Decision, Evidence, FaultKind, Point, Request, Told};

/// Whether a fault at this point counts the request.
pub fn reaches(request: &Request, point: Point, evidence: &Evidence) -> bool {
    let was_hit_at = |point| request.faults.iter().any(|&fault| Point::of(fault) == point);
    let is_money = request.purchase.is_some();
    let had_a_result = request.decision.ran() || request.decision == Decision::Replayed;
    let was_connected = !request.was_hit_by(FaultKind::DropInFlight)
        && (request.delivered || !was_hit_at(Point::Hold));
    was_hit_at(point)
        || match point {
            Point::Arrival => is_money || request.decision == Decision::Read,
            _ if !is_money || was_hit_at(Point::Arrival) => false,
            Point::Claim => request.key.is_some(),
            Point::Replay => request.decision == Decision::Replayed,
            Point::Hold | Point::Abort => {
                let was_refused_by_a_rule =
                    request.decision == Decision::Refused && request.told == Some(Told::Rejected);
                request.decision.ran() || was_hit_at(Point::Abort) || was_refused_by_a_rule
            }
            Point::Processor => {
                let mut made =
                    evidence.operations.iter().filter(|each| each.request_id == request.id);
                request.decision.ran() && made.any(|each| each.moves_money())
            }
            Point::Delay => had_a_result && was_connected,
            Point::Response => {
                had_a_result && was_connected && (request.delivered || !was_hit_at(Point::Delay))
            }
            Point::Forgery | Point::EventTiming | Point::EventCopies => false,
        }
}
