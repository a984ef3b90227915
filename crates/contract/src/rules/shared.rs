//! Claims that several profiles make, each under a rule of its own.

use super::prelude::*;
use crate::purchase::Purchase;
use crate::rule::{Basis, Check};

/// How often, and with how many copies, a race is tried where no fault can hold a request.
const ROUNDS: usize = 6;
const COPIES: usize = 6;

pub fn takes_a_key() -> Check {
    let claim = |s: &Session| {
        let purchase = s.purchase()?;
        let reply = purchase.call.send()?;
        // A refusal for any other reason, such as a body that the server does not take, is no rule's.
        let is_about_the_key = reply.is_about_the_key();
        let ran = reply.answers(s.route.first_status);
        if is_about_the_key { ran } else { ran.set_up() }?;
        purchase.made(1).set_up()
    };
    Check::new("a request under a new key runs", claim, None).establishing(Basis::Runs)
}

pub fn replays() -> Check {
    check!(Runs, a_repeat_gets_the_same_resource_and_makes_nothing).establishing(Basis::Replays)
}

fn a_repeat_gets_the_same_resource_and_makes_nothing(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let first = purchase.first()?;
    purchase.replays(&purchase.call, &first)?;
    purchase.made(1)
}

pub fn compares() -> Check {
    check!(Replays, another_amount_is_refused_and_the_original_still_replays)
        .establishing(Basis::Compares)
}

fn another_amount_is_refused_and_the_original_still_replays(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let first = purchase.first()?;
    purchase.mismatches(&purchase.changed()?)?;
    purchase.replays(&purchase.call, &first)?;
    purchase.made(1)
}

pub fn another_layout_of_the_body_is_a_replay(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let first = purchase.first()?;
    let body = purchase.call.body();
    let fields = body.as_object().into_iter().flatten().rev();
    let fields = Vec::from_iter(fields.map(|(name, value)| format!("{name:?} : {value:#}")));
    purchase.replays(&purchase.call.raw(format!("{{ {} }}", fields.join(" , "))), &first)?;
    purchase.made(1)
}

pub fn with_no_key_a_repeat_pays_again(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    purchase.runs(&purchase.keyless())?;
    purchase.runs(&purchase.keyless())?;
    purchase.made(2)
}

/// Meets a key in flight, claims the route's answer to that, and lets `more` claim the rest.
pub fn in_flight(s: &Session, more: impl Fn(&Purchase, &Reply) -> Outcome) -> Outcome {
    if !s.is_ours() {
        return race(s, more);
    }
    let purchase = s.purchase()?;
    let (hold, first) = purchase.call.hold()?;
    more(&purchase, &purchase.is_in_flight(purchase.call.send()?)?)?;
    hold.release()?;
    let first = first.reply()?.answers(s.route.first_status)?;
    purchase.replays(&purchase.call, &first)?;
    purchase.made(1)
}

fn race(s: &Session, more: impl Fn(&Purchase, &Reply) -> Outcome) -> Outcome {
    // The first two say that the key was not in flight, and a rate limit says nothing.
    let unrevealing = [s.route.first_status, s.route.replay_status, 429];
    for _ in 0..ROUNDS {
        let purchase = s.purchase()?;
        let mut rivals = purchase.call.race(COPIES)?;
        let has_run = rivals.iter().any(|reply| reply.status == s.route.first_status);
        ensure(has_run, "one of the copies to run").set_up()?;
        rivals.retain(|reply| !unrevealing.contains(&reply.status));
        for rival in &rivals {
            more(&purchase, &purchase.is_in_flight(rival.clone())?)?;
        }
        purchase.made(1)?;
        if !rivals.is_empty() {
            return Ok(());
        }
    }
    Err(Stop::Untested(format!("in {ROUNDS} races, no copy met the key in flight")))
}

pub fn the_key_outlives_twenty_years(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let first = purchase.first()?;
    s.advance(20 * 365 * DAY)?;
    purchase.replays(&purchase.call, &first)?;
    purchase.made(1)
}

pub fn after_24_hours_the_key_pays_again(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let first = purchase.first()?;
    s.advance(DAY - 1)?;
    purchase.replays(&purchase.call, &first)?;

    s.advance(1)?;
    let second = purchase.run()?;
    ensure(purchase.id(&second)? != purchase.id(&first)?, "a new id")?;
    purchase.replays(&purchase.call, &second)?;
    purchase.made(2)
}

pub fn a_validation_error_leaves_the_key_free(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let refusal = purchase.with_amount("cem").answers(400).set_up()?;
    if s.is_ours() && s.profile.has_our_bodies {
        refusal.invalid("amount")?;
    }
    purchase.run()?;
    purchase.made(1)
}

pub fn an_error_that_made_nothing_leaves_the_key_free(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    s.arm("fail")?;
    purchase.call.refused(500)?;
    purchase.run()?;
    purchase.made(1)
}

/// Meets an unavailable key store, claims the route's answer, and lets `more` claim the rest.
pub fn store_unavailable(s: &Session, more: impl Fn(&Reply) -> Outcome) -> Outcome {
    let purchase = s.purchase()?;
    let (status, code) = s.route.store_unavailable;
    s.arm("store_unavailable")?;
    more(&purchase.call.fails(status, code)?)?;
    purchase.made(0)?;

    purchase.run()?;
    purchase.made(1)
}

pub fn an_unavailable_store_pays_nothing_and_the_key_works_later(s: &Session) -> Outcome {
    store_unavailable(s, |_| Ok(()))
}

/// The shortest key that no earlier run can have used.
pub fn shortest_key(s: &Session) -> String {
    key_of(if s.is_ours() { 1 } else { 8 })
}
