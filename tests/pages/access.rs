//! Who may see and do what.

use super::*;

/// Every form of an account, each with fields that it would accept.
fn every_form(app: &TestApp) -> Vec<(String, Vec<(&'static str, &'static str)>)> {
    app.create(CHARGES, card_charge(Some("segredo"), APPROVED));
    let pix = app.create(PIX_CHARGES, pix_charge(100)).string("/id");
    let (fault, event) = (app.arm("webhook_hold").id, app.events()[0].string("/id"));
    vec![
        (format!("/operations/{pix}/settle"), vec![("outcome", "succeeded")]),
        (format!("/webhooks/{event}/resend"), vec![]),
        ("/faults".into(), vec![("kind", "hold")]),
        (format!("/faults/{fault}/release"), vec![]),
        (format!("/faults/{fault}/delete"), vec![]),
        ("/clock".into(), vec![("seconds", "60")]),
        ("/clock/frozen".into(), vec![("clock", "running")]),
        ("/settings".into(), vec![("name", "taken")]),
        ("/reset".into(), vec![]),
        ("/delete".into(), vec![]),
    ]
}

fn state(app: &TestApp) -> [Value; 4] {
    ["account", "operations", "faults", "events"]
        .map(|name| app.call("GET", &format!("/sandbox/v1/{name}")).via(0).send().json)
}

#[test]
fn one_accounts_key_shows_and_changes_nothing_of_another() {
    let (victim, other) = (TestApp::new(), TestApp::new());
    let (forms, pages) = (every_form(&victim), every_page(&victim));
    let before = state(&victim);
    let at_the_victims = Visitor::with(&other.api_key, &victim);
    let at_home = Visitor::owner_of(&other);
    let names_an_id = |rest: &str| rest.len() > 36;

    for rest in &pages {
        at_the_victims.get(rest).expect(404);
        let reply = at_home.get(rest);
        reply.expect(if names_an_id(rest) { 404 } else { 200 });
        assert!(!reply.text.contains("segredo") && !reply.text.contains(&victim.id), "{rest}");
    }
    for (rest, fields) in &forms {
        at_the_victims.form(rest, fields).send().expect(404);
        if names_an_id(rest) {
            at_home.form(rest, fields).send().expect(404);
        }
    }
    let ids =
        pages.iter().filter(|rest| names_an_id(rest)).map(|rest| rest[rest.len() - 36..].into());
    for text in ids.chain(["segredo".into(), victim.journal()[0].string("/key")]) {
        assert_eq!(at_home.search(&text), [""; 0], "{text}");
    }
    assert_eq!(state(&victim), before);
}

#[test]
fn a_stranger_gets_only_the_sign_in_form() {
    let app = TestApp::new();
    let forms = every_form(&app);
    let before = state(&app);
    for cookie in ["", "umavez_console=", "umavez_console=zz", "umavez_console=00"] {
        let stranger = Visitor { cookie: cookie.into(), ..Visitor::owner_of(&app) };
        for rest in every_page(&app) {
            let reply = stranger.get(&rest);
            reply.expect(401);
            assert!(reply.text.contains("Sign in") && !reply.text.contains("segredo"), "{rest}");
        }
        for (rest, fields) in &forms {
            stranger.form(rest, fields).send().expect(401);
        }
    }
    assert_eq!(state(&app), before);
}

#[test]
fn only_the_admin_lists_opens_and_deletes_accounts() {
    let app = TestApp::new();
    let (owner, admin) = (Visitor::owner_of(&app), Visitor::with(&app.target.admin_token, &app));

    assert_eq!(owner.call("GET", "/console").send().header("Location"), Some(&*owner.home));
    owner.call("POST", "/console/accounts").form(&[]).send().expect(403);
    owner.form("/delete", &[]).send().expect(403);

    assert!(admin.call("GET", "/console").send().text.contains("Open an account"));
    assert!(admin.page("/settings").contains(&app.webhook_secret));
}

#[test]
fn another_site_cannot_post_even_with_the_admins_cookie() {
    let app = TestApp::new();
    let (forms, admin) = (every_form(&app), Visitor::with(&app.target.admin_token, &app));
    let before = state(&app);
    let mut calls = Vec::from_iter(forms.iter().map(|(rest, fields)| admin.form(rest, fields)));
    for path in ["/console/accounts", "/console/sign-in", "/console/sign-out"] {
        calls.push(admin.call("POST", path).form(&[("key", &app.api_key)]));
    }
    let marks = [
        ("Sec-Fetch-Site", "cross-site"),
        ("Sec-Fetch-Site", "same-site"),
        ("Origin", "https://shop.invalid"),
        ("Origin", "http://127.0.0.1:1"),
        ("Origin", "null"),
    ];
    for (call, (name, value)) in calls.iter().flat_map(|call| marks.map(|mark| (call, mark))) {
        call.header(name, value).send().expect(403);
    }
    assert_eq!(state(&app), before);

    let own = admin.form("/clock", &[("seconds", "1")]).via(0);
    own.header("Origin", own.gateway_url()).send().expect(303);
    own.header("Sec-Fetch-Site", "same-origin").send().expect(303);
}

#[test]
fn signing_in_sets_a_cookie_that_scripts_cannot_read_and_stays_in_the_console() {
    let app = TestApp::new();
    for next in ["https://shop.invalid/", "//shop.invalid", "/console/accounts/\r\nX: y"] {
        let fields = [("key", &*format!("Bearer {}\n", app.api_key)), ("next", next)];
        let reply = app.target.call("POST", "/console/sign-in").form(&fields).send();

        assert_eq!(reply.header("Location"), Some("/console"));
        let cookie = reply.header("Set-Cookie").unwrap();
        assert!(cookie.contains("; Path=/console;") && cookie.contains("; HttpOnly; SameSite=Lax"));
    }
}

#[test]
fn the_demo_link_opens_no_more_than_the_demo_credentials_do() {
    let open = |options: &[&str]| {
        let mut gateway = Serve::with(&["--ephemeral"]).args(options).start();
        let target = Target::of(&gateway);
        let reply = target.call("GET", "/console/demo").send();
        let cookie = reply.header("Set-Cookie").unwrap_or_default().split(';').next().unwrap();
        let home = target.call("GET", "/console").header("Cookie", cookie);
        let reply = home.header("Umavez-Refresh", "1").send();
        gateway.terminate();
        assert_eq!(gateway.log().matches("/console").count(), 1, "a refresh is not logged");
        reply
    };

    open(&["--admin-token", "admin_own"]).expect(303);
    let closed = open(&["--api-key", "sk_own", "--admin-token", "admin_own"]).text;
    assert!(closed.contains("Sign in") && !closed.contains("demo"), "{closed}");
}
