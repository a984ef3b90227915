//! Each form acts once and only on what its page showed, whichever gateways its copies reach.

use super::*;

/// Sends copies of one form to both gateways at once, and one more afterwards. All lead to one place.
#[track_caller]
fn click_many_times(form: &Call) {
    let mut replies = all_at_once(vec![form.clone(); 4]);
    replies.push(form.send());
    for reply in &replies {
        reply.expect(303);
        assert_eq!(reply.header("Location"), replies[0].header("Location"));
    }
}

fn uncaptured(app: &TestApp, number: &str) -> String {
    let body = charge_paid_by(set(card(10_000, number), "/capture", false));
    app.create(CHARGES, body).string("/transactions/0/uuid")
}

#[test]
fn approving_or_passing_3ds_never_goes_on_to_capture_or_decline() {
    let app = TestApp::new();
    let visitor = Visitor::owner_of(&app);
    for number in [UNDECIDED, CHALLENGED] {
        let id = uncaptured(&app, number);
        let stale = ["succeeded", "failed"].map(|outcome| visitor.settlement(&id, outcome));

        click_many_times(&visitor.settlement(&id, "succeeded"));

        for form in stale {
            assert!(refusal(&form.send(), 409).contains("has moved on"));
        }
        app.operations("transaction")[0].has(json!({"status": "authorized"}));
    }
    assert_eq!(app.balance(), OPENING_BALANCE);
}

#[test]
fn of_several_pages_that_show_one_state_only_one_acts_on_it() {
    let app = TestApp::new();
    let (visitor, began) = (Visitor::owner_of(&app), app.now());
    let id = uncaptured(&app, CHALLENGED);
    let forms: [&dyn Fn(&str) -> Call; 4] = [
        &|_| visitor.settlement(&id, "succeeded"),
        &|_| visitor.form("/clock", "/clock", &[("seconds", "60")]),
        &|name| visitor.form("/settings", "/settings", &[("name", name)]),
        &|_| visitor.form("/settings", "/reset", &[]),
    ];
    for (position, form) in forms.into_iter().enumerate() {
        let replies = all_at_once(["a", "b", "c", "d"].map(form));

        let mut statuses = Vec::from_iter(replies.iter().map(|reply| reply.status));
        statuses.sort_unstable();
        assert_eq!(statuses, [303, 409, 409, 409], "{replies:?}");
        if position == 1 {
            assert_eq!((app.now() - began).num_seconds(), 60);
            app.operations("transaction")[0].has(json!({"status": "authorized"}));
        }
    }
}

#[test]
fn copies_of_a_form_arm_advance_resend_and_delete_once() {
    let (app, _receiver) = TestApp::with_receiver();
    let (visitor, began) = (Visitor::owner_of(&app), app.now());
    app.create(INTENTS, card_intent(100, &app.card_token(APPROVED)));
    let faults = || app.list("/sandbox/v1/faults");

    click_many_times(&visitor.form("/clock", "/clock", &[("seconds", "60")]));
    assert_eq!((app.now() - began).num_seconds(), 60);

    let event = app.events()[0].string("/id");
    click_many_times(&visitor.form("/webhooks", &format!("/webhooks/{event}/resend"), &[]));
    assert_eq!(app.events()[0].list("/attempts").len(), 2);

    for count in 1..=2 {
        click_many_times(&visitor.form("/faults", "/faults", &[("kind", "reject")]));
        assert_eq!(faults().len(), count);
    }
    let delete = format!("/faults/{}/delete", faults()[0].string("/id"));
    click_many_times(&visitor.form("/faults", &delete, &[]));
    assert_eq!(faults().len(), 1);
}

#[test]
fn a_late_copy_of_a_form_undoes_nothing_that_came_after_it() {
    let app = TestApp::new();
    let visitor = Visitor::owner_of(&app);
    let reset = visitor.form("/settings", "/reset", &[]);
    click_many_times(&reset);
    let run = visitor.form("/clock", "/clock/frozen", &[("clock", "running")]);
    click_many_times(&run);
    visitor.form("/clock", "/clock/frozen", &[("clock", "frozen")]).send().expect(303);
    app.create(PIX_CHARGES, pix_charge(100));

    click_many_times(&run);
    click_many_times(&reset);

    app.get("/sandbox/v1/account").expect(200).has(json!({"clockFrozen": true}));
    assert_eq!(app.operations("pix_charge").len(), 1);
}

#[test]
fn a_page_that_the_control_api_has_overtaken_changes_nothing() {
    let (app, _receiver) = TestApp::with_receiver();
    let visitor = Visitor::owner_of(&app);
    app.create(INTENTS, card_intent(100, &app.card_token(APPROVED)));
    let resend = format!("/webhooks/{}/resend", app.events()[0].string("/id"));
    let forms = [
        (visitor.form("/clock", "/clock", &[("seconds", "86400")]), "clock has been moved"),
        (visitor.form("/clock", "/clock/frozen", &[("clock", "running")]), "already running"),
        (visitor.form("/settings", "/settings", &[("name", "Stale")]), "settings have changed"),
        (visitor.form("/webhooks", &resend, &[]), "webhook URL has changed"),
    ];
    app.advance(1);
    let (began, other) = (app.now(), Receiver::start());
    let change = json!({"webhookUrl": other.url, "clockFrozen": false});
    app.call("PATCH", "/sandbox/v1/account").json(&change).send().expect(200);

    for (form, reason) in forms {
        assert!(refusal(&form.send(), 409).contains(reason), "{reason}");
    }
    app.get("/sandbox/v1/account").expect(200).has(change);
    assert!((app.now() - began).num_hours() == 0 && app.events()[0].list("/attempts").len() == 1);
}

#[test]
fn a_page_from_before_a_reset_or_from_long_ago_changes_nothing() {
    let app = TestApp::new();
    let admin = Visitor::with(&app.target.admin_token, &app);
    let forms = [
        admin.form("/faults", "/faults", &[("kind", "reject")]),
        admin.form("/settings", "/settings", &[("name", "Stale")]),
        admin.form("/settings", "/reset", &[]),
        admin.form("/settings", "/delete", &[]),
    ];
    app.reset();
    app.create(PIX_CHARGES, pix_charge(100));

    for form in forms {
        assert!(refusal(&form.send(), 409).contains("has been reset"));
    }
    for token in ["", "0189f7ea-ae2c-7809-8aeb-b819cf5e9e7f"] {
        let old = admin.call("POST", &format!("{}/reset", admin.home));
        let reply = old.form(&[("token", token), ("epoch", "1")]).send();
        assert!(refusal(&reply, 409).contains("too old"));
    }
    assert!(app.operations("pix_charge").len() == 1 && app.list("/sandbox/v1/faults").is_empty());
}

#[test]
fn copies_of_a_form_open_one_account_and_all_show_its_key() {
    let app = TestApp::new();
    let (admin, name) = (Visitor::with(&app.target.admin_token, &app), new_key());
    let accounts = || admin.call("GET", "/console").send().text;
    let open = admin.form_in(&accounts(), "/console/accounts", &[("name", &name)]);

    let replies = all_at_once(vec![open.clone(); 4]);

    let mut keys = Vec::from_iter(
        replies.iter().map(|reply| between(&reply.text, "id=\"key\">", "<").concat()),
    );
    keys.dedup();
    assert_eq!(keys.len(), 1, "{replies:?}");
    let count = || {
        let all = app.target.admin("GET", "/sandbox/v1/accounts").send().expect(200).list("/data");
        all.iter().filter(|account| account["name"] == name).count()
    };
    assert_eq!(count(), 1);
    drop(TestApp::existing(app.target.clone(), &keys[0]));
    open.send().expect(409);
    assert_eq!(count(), 0);
}
