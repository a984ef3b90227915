//! A key whose holder has died, has stalled, or has lost its client.

use std::time::{Duration, Instant};

use crate::rules::prelude::*;

/// How long an operation with no client to answer may take to commit.
const PATIENCE: Duration = Duration::from_secs(60);

pub fn an_abandoned_key_runs_once_when_its_lease_ends(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    purchase.call.crash()?;

    s.advance(LEASE - 1)?;
    purchase.is_in_flight(purchase.call.send()?)?;
    purchase.made(0)?;

    s.advance(1)?;
    if let Ok(changed) = purchase.changed() {
        purchase.mismatches(&changed)?;
    }
    let taken_over = purchase.replay()?;
    purchase.replays(&purchase.call, &taken_over)?;
    purchase.made(1)
}

pub fn only_one_of_many_retries_takes_over(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    purchase.call.crash()?;
    s.advance(LEASE)?;

    for reply in purchase.call.race(12)? {
        if reply.status != s.route.first_status {
            purchase.is_in_flight(reply)?;
        }
    }
    purchase.made(1)
}

pub fn a_former_holder_commits_nothing_and_answers_with_the_result(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let (hold, former) = purchase.call.hold()?;
    s.advance(LEASE)?;
    let successor = purchase.replay()?;
    hold.release()?;

    let former = former.reply()?.answers(s.route.replay_status)?;
    same("the id in the former holder's answer", purchase.id(&former)?, purchase.id(&successor)?)?;
    let explanation = s.entry(&former)?.string("/explanation")?;
    ensure(explanation.contains("taken over"), "the journal to say that the key was taken over")?;
    purchase.made(1)
}

pub fn a_former_holder_finds_its_successor_in_flight(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let (first_hold, former) = purchase.call.hold()?;
    s.advance(LEASE)?;
    let (second_hold, successor) = purchase.call.hold()?;

    first_hold.release()?;
    purchase.is_in_flight(former.reply()?)?;
    purchase.made(0)?;

    second_hold.release()?;
    successor.reply()?.answers(s.route.first_status)?;
    purchase.made(1)
}

pub fn a_former_holder_never_claims_again(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let (hold, former) = purchase.call.hold()?;
    s.advance(LEASE)?;
    s.arm("fail")?;
    purchase.call.refused(500)?;
    hold.release()?;

    ensure(former.reply()?.status >= 400, "the former holder to answer with an error")?;
    purchase.made(0)
}

pub fn a_disconnect_does_not_cancel_the_operation(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let (hold, client) = purchase.call.hold()?;
    drop(client);
    purchase.is_in_flight(purchase.call.send()?)?;
    hold.release()?;

    // The gateway has nobody left to tell when it is done.
    let deadline = Instant::now() + PATIENCE;
    while purchase.count()? == 0 && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(20));
    }
    purchase.made(1)?;
    purchase.replay()?;
    purchase.made(1)
}
