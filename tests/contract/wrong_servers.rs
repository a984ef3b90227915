//! Servers that are wrong in one way, and the one rule that each is told of.

use std::collections::HashMap;
use std::sync::Mutex;

use super::front::{Answer, Front, answer, forward, header};
use super::*;

fn key_of(call: &Call) -> Option<&str> {
    header(call, "Idempotency-Key")
        .or(header(call, "X-Idempotency-Key"))
        .filter(|key| !key.trim().is_empty())
}

pub fn drop_key(call: Call) -> Answer {
    forward(&call.without("Idempotency-Key").without("X-Idempotency-Key"))
}

fn is_success(answer: &Answer) -> bool {
    matches!(answer, Some((200 | 201, ..)))
}

#[track_caller]
fn judge(profile: &str, front: &Front, options: &str) -> Run {
    let run = with_key(profile, &front.url, &TestApp::new(), options);
    front.requests();
    run
}

#[test]
fn a_server_that_drops_keys_differs_where_it_first_needs_one() {
    let front = Front::start(drop_key);
    // With the rule that blames it, and one that it would pass for no good reason.
    for (profile, blamed, spared) in [
        ("charges", "CH-5", "CH-12"),
        ("intents", "IN-2", "IN-7"),
        ("pix", "PX-1", "PX-12"),
        ("stripe", "STR-2", "STR-6"),
        ("mercadopago", "MP-1 MP-2", "MP-8"),
    ] {
        let only =
            if profile == "stripe" { "--rule STR-1,STR-2,STR-3,STR-4,STR-5,STR-6,ALL" } else { "" };
        let run = judge(profile, &front, only).exits(1);
        assert_eq!(run.rules_that("differs"), blamed, "{}", run.all_but_what_holds());
        let reason = format!("rests on {}, which differs", blamed.split(' ').next().unwrap());
        run.rule(spared).has(json!({"result": "not_testable", "reason": reason}));
    }
}

#[test]
fn a_server_that_replays_stale_bodies_differs_where_a_replay_must_be_current() {
    let firsts = Mutex::new(HashMap::new());
    let front = Front::start(move |call| {
        let mut answer = forward(&call);
        if let Some(key) = key_of(&call).filter(|_| is_success(&answer)) {
            let (body, mut firsts) = (&mut answer.as_mut()?.2, firsts.lock().unwrap());
            *body = String::clone(
                firsts.entry((call.path.clone(), key.to_owned())).or_insert(body.clone()),
            );
        }
        answer
    });
    for (profile, blamed) in [("charges", "CH-5 CH-6"), ("pix", "PX-5")] {
        let run = judge(profile, &front, "").exits(1);
        assert_eq!(run.rules_that("differs"), blamed, "{}", run.all_but_what_holds());
    }
    // There a stale body is the rule.
    assert_eq!(judge("intents", &front, "--rule IN-2").exits(0).rules_that("holds"), "IN-2");
}

#[test]
fn a_server_that_replays_the_current_state_differs_where_a_replay_must_be_stale() {
    let front = Front::start(|call| {
        let mut answer = forward(&call)?;
        if call.path == body::INTENTS && answer.0 == 201 {
            let mut lookup = call.clone();
            let id = serde_json::from_str::<Value>(&answer.2).unwrap().string("/id");
            (lookup.method, lookup.path, lookup.body) =
                ("GET".into(), format!("{}/{id}", call.path), Vec::new());
            answer.2 = lookup.send().text;
        }
        Some(answer)
    });
    assert_eq!(judge("intents", &front, "--rule IN").exits(1).rules_that("differs"), "IN-2");
}

#[test]
fn a_server_that_ignores_the_payload_differs_in_the_comparison() {
    let firsts = Mutex::new(HashMap::<String, Call>::new());
    let front = Front::start(move |call| {
        let answer = forward(&call);
        let Some(key) = key_of(&call) else { return answer };
        let name = format!("{key} {}", call.path);
        let is_mismatch = answer.as_ref().is_some_and(|(_, _, body)| {
            ["payload_mismatch", "conflict", "idempotency_error", "already_used"]
                .iter()
                .any(|code| body.contains(code))
        });
        let mut firsts = firsts.lock().unwrap();
        match firsts.get(&name) {
            Some(first) if is_mismatch => return forward(first),
            None if is_success(&answer) => drop(firsts.insert(name, call.clone())),
            _ => {}
        }
        answer
    });
    for (profile, options, blamed, spared) in [
        ("charges", "", "CH-9", "ALL-3"),
        ("intents", "--rule IN", "IN-4", "IN-12"),
        ("pix", "", "PX-6", "PX-8"),
        ("stripe", "--rule STR-1,STR-2,STR-3,STR-4,STR-5,STR-6", "STR-4", "STR-6"),
        ("mercadopago", "--rule MP-1,MP-3,MP-4,MP-5,MP-7,MP-8", "MP-5", "MP-7"),
    ] {
        let run = judge(profile, &front, options).exits(1);
        assert_eq!(run.rules_that("differs"), blamed, "{}", run.all_but_what_holds());
        run.rule(spared).has(json!({"result": "not_testable"}));
    }
}

#[test]
fn a_server_that_pays_again_behind_the_first_answer_is_found_out_by_its_list() {
    let front = Front::start(|call| {
        let answer = forward(&call);
        if call.method == "POST" && matches!(answer, Some((200, ..))) {
            call.key(&new_key()).send().expect(201);
        }
        answer
    });
    let run = judge("pix", &front, "--rule PX-5").exits(1);
    assert!(
        run.stdout.contains("operations that were made to be 1, and found 2"),
        "{}",
        run.stdout
    );
}

#[test]
fn a_race_that_is_never_seen_is_not_testable() {
    let turn = Mutex::new(());
    let front = Front::start(move |call| {
        let _one_at_a_time = turn.lock().unwrap();
        forward(&call)
    });
    let reason = "in 6 races, no copy met the key in flight";
    judge("pix", &front, "--rule PX-9,PX-5")
        .exits(0)
        .rule("PX-9")
        .has(json!({"result": "not_testable", "reason": reason}));
}

#[test]
fn a_race_is_judged_by_the_answer_that_a_rival_gets() {
    for (code, result) in [("idempotency_key.processing", "holds"), ("busy", "differs")] {
        let copies = Mutex::new(HashMap::new());
        // The fourth copy of any request finds it in flight. Only a race sends so many.
        let front = Front::start(move |call| {
            let Some(key) = key_of(&call) else { return forward(&call) };
            let copy = *copies
                .lock()
                .unwrap()
                .entry((key.to_owned(), call.body.clone()))
                .and_modify(|n| *n += 1)
                .or_insert(1);
            if copy == 4 { answer(409, json!({"parameter": code})) } else { forward(&call) }
        });
        judge("charges", &front, "--rule CH-7").rule("CH-7").has(json!({"result": result}));
    }
}

#[test]
fn a_202_with_no_id_differs_even_where_the_lookup_has_none_either() {
    let copies = Mutex::new(HashMap::new());
    // One request passes at a time, so the only 202 is that of a race's fourth copy.
    let front = Front::start(move |call| {
        let mut copies = copies.lock().unwrap();
        let copy = key_of(&call)
            .map(|key| *copies.entry(key.to_owned()).and_modify(|n| *n += 1).or_insert(1));
        match copy {
            Some(4) => answer(202, json!({"success": true})),
            None if call.path.starts_with("/pix/v1/transactions/") => answer(404, json!({})),
            _ => forward(&call),
        }
    });
    let run = judge("pix", &front, "--rule PX-9").exits(1);
    assert!(run.stdout.contains("expected an id in the 202"), "{}", run.stdout);
}

#[test]
fn a_set_up_that_fails_blames_no_rule() {
    let front = Front::start(|call| match call.path.ends_with("/refund") || call.method == "GET" {
        true => answer(404, json!({})),
        false => forward(&call),
    });
    let run = judge("charges", &front, "--rule CH-9,CH-13").exits(0);

    assert_eq!(run.rules_that("holds"), "CH-9");
    let reason = run.rule("CH-13").has(json!({"result": "not_testable"})).string("/reason");
    assert!(
        reason.starts_with("its set-up failed: expected 200")
            && reason.ends_with("/refund answered 404"),
        "{reason}"
    );
    assert!(
        run.report()
            .string("/profiles/0/notes/0")
            .contains("does not list what POST /charges makes")
    );
}

#[test]
fn a_rate_limit_is_waited_out_and_a_proxy_in_trouble_is_inconclusive() {
    let seen = Mutex::new(HashMap::new());
    let front = Front::start(move |call| {
        let request = (key_of(&call).map(str::to_owned), call.path.clone(), call.body.clone());
        if seen.lock().unwrap().insert(request, ()).is_none() {
            return Some((429, vec![("Retry-After".into(), "0".into())], String::new()));
        }
        if call.path.contains("%2F") { answer(502, json!({})) } else { forward(&call) }
    });
    assert_eq!(judge("pix", &front, "--rule PX-5").exits(0).rules_that("holds"), "PX-5");
    let run = judge("pix", &front, "--rule PX-4").exits(2);
    assert_eq!(
        (run.rules_that("differs"), run.report().string("/result")),
        ("".into(), "inconclusive".into())
    );
}
