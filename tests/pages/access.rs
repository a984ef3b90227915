//! Who may see and do what.

use super::*;

/// Every form of an account, as its pages give them to the admin.
fn every_form(app: &TestApp) -> Vec<Call> {
    app.create(CHARGES, card_charge(Some("segredo"), APPROVED));
    let pix = app.create(PIX_CHARGES, pix_charge(100)).string("/id");
    let receiver = json!({"webhookUrl": Receiver::start().url});
    app.call("PATCH", "/sandbox/v1/account").json(&receiver).send().expect(200);
    let fault = app.arm("webhook_hold").id;
    app.create(CHARGES, card_charge(Some("segredo-2"), APPROVED));
    app.advance(0);
    let (event, admin) =
        (app.events()[0].string("/id"), Visitor::with(&app.target.admin_token, app));
    vec![
        admin.settlement(&pix, "succeeded"),
        admin.form("/webhooks", &format!("/webhooks/{event}/resend"), &[]),
        admin.form("/faults", "/faults", &[("kind", "hold")]),
        admin.form("/faults", &format!("/faults/{fault}/release"), &[]),
        admin.form("/faults", &format!("/faults/{fault}/delete"), &[]),
        admin.form("/clock", "/clock", &[("seconds", "60")]),
        admin.form("/clock", "/clock/frozen", &[("clock", "running")]),
        admin.form("/settings", "/settings", &[("name", "taken")]),
        admin.form("/settings", "/reset", &[]),
        admin.form("/settings", "/delete", &[]),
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
    for form in &forms {
        let mut call = form.header("Cookie", &at_home.cookie);
        call.send().expect(404);
        if names_an_id(&call.path[at_home.home.len()..]) {
            call.path = call.path.replace(&victim.id, &other.id);
            call.send().expect(404);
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
        for form in &forms {
            form.header("Cookie", cookie).send().expect(401);
        }
    }
    assert_eq!(state(&app), before);
}

#[test]
fn only_the_admin_lists_opens_and_deletes_accounts() {
    let app = TestApp::new();
    let (owner, admin) = (Visitor::owner_of(&app), Visitor::with(&app.target.admin_token, &app));

    assert_eq!(owner.call("GET", "/console").send().header("Location"), Some(&*owner.home));
    let accounts = admin.call("GET", "/console").send().text;
    owner.form_in(&accounts, "/console/accounts", &[]).send().expect(403);
    admin.form("/settings", "/delete", &[]).header("Cookie", &owner.cookie).send().expect(403);
    assert!(admin.page("/settings").contains(&app.webhook_secret));
}

#[test]
fn another_site_cannot_post_even_with_the_admins_cookie() {
    let app = TestApp::new();
    let (mut calls, admin) = (every_form(&app), Visitor::with(&app.target.admin_token, &app));
    let before = state(&app);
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

    let own = admin.form("/clock", "/clock", &[("seconds", "1")]).via(0);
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

#[test]
fn no_form_stores_a_credential_or_a_card_number() {
    let stack = Stack::dedicated(1);
    let (app, other) =
        (TestApp::on(stack.target(), json!({})), TestApp::on(stack.target(), json!({})));
    let admin = Visitor::with(&app.target.admin_token, &app);
    let accounts = admin.call("GET", "/console").send().text;
    let secrets = [&*app.api_key, &other.api_key, &app.target.admin_token, "5555555555554444"];
    for secret in secrets {
        let (name, url) =
            (format!("Loja ({secret})"), format!("https://shop.invalid/?key={secret}"));
        for (form, field) in [
            (admin.form("/settings", "/settings", &[("name", &name)]), "Name"),
            (
                admin.form("/settings", "/settings", &[("name", "Loja"), ("webhook_url", &url)]),
                "Webhook URL",
            ),
            (admin.form_in(&accounts, "/console/accounts", &[("name", &name)]), "Name"),
        ] {
            let reply = form.send();
            assert!(
                refusal(&reply, 400).starts_with(&format!("“{field}” must not hold")),
                "{reply:?}"
            );
            assert!(!reply.text.contains(secret));
        }
        admin.search(secret);
    }
    let kept = stack.database.dump() + &stack.gateways[0].log();
    assert!(secrets.iter().all(|secret| !kept.contains(secret)));
    admin.form("/settings", "/settings", &[("name", "run 1798760303006")]).send().expect(303);
}
