//! What the shell, a `.env` file or a bare container hands to the process.

use std::process::Command;

use crate::harness::body::*;
use crate::harness::*;

/// Every variable that a subcommand's help names.
fn variables_of(subcommand: &str) -> Vec<String> {
    let help = Command::new(binary()).args([subcommand, "--help"]).env_clear().output().unwrap();
    let help = String::from_utf8(help.stdout).unwrap();
    let name = |rest: &str| rest.split(['=', ']']).next().unwrap().to_owned();
    let names = Vec::from_iter(help.split("[env: ").skip(1).map(name));
    assert!(!names.is_empty(), "{help}");
    names
}

fn demo_payment(gateway: &Gateway) -> Reply {
    let pay = Target::of(gateway).call("POST", CHARGES).api_key("sk_test_demo");
    pay.json(&charge_paid_by(card(100, APPROVED))).send()
}

#[test]
fn an_empty_variable_is_unset_for_every_subcommand() {
    // The second is what a file with Windows line endings gives.
    for empty in ["", "\r"] {
        let serve = Serve::with(&["--ephemeral"]).env("UMAVEZ_LOG", empty);
        let serve = variables_of("serve").iter().fold(serve, |serve, name| serve.env(name, empty));
        let mut gateway = serve.start();
        demo_payment(&gateway).expect(201);
        gateway.wait_for_log(CHARGES);

        for (args, says) in [
            (["health", "--listen", gateway.address()], "ready"),
            (["verdict", "--url", &gateway.url], "1 request"),
        ] {
            let variables = variables_of(args[0]).into_iter().map(|name| (name, empty));
            let output = Command::new(binary()).args(args).envs(variables).output().unwrap();
            assert!(String::from_utf8_lossy(&output.stdout).contains(says), "{output:?}");
        }
        assert!(gateway.terminate().success());
    }
}

#[test]
fn no_pg_variable_reaches_the_private_server() {
    let variables = [
        ("PGOPTIONS", "-c default_transaction_read_only=on -c no_such_setting=1"),
        ("PGHOST", "/nowhere"),
        ("PGPORT", "1"),
        ("PGUSER", "nobody"),
        ("PGDATABASE", "nothing"),
        ("PGSSLMODE", "verify-full"),
        ("PGSSLROOTCERT", "/nowhere"),
    ];
    let serve = Serve::with(&["--ephemeral"]);
    let serve = variables.iter().fold(serve, |serve, (name, value)| serve.env(name, value));
    let mut gateway = serve.start();
    demo_payment(&gateway).expect(201);
    assert!(gateway.terminate().success());
}

#[test]
fn health_needs_no_ca_certificates() {
    let empty = scratch_dir();
    std::fs::write(empty.join("none.pem"), "").unwrap();
    let mut health = Command::new(binary());
    health.args(["health", "--url", &Stack::shared().gateways[0].url]);
    health.env("SSL_CERT_FILE", empty.join("none.pem")).env("SSL_CERT_DIR", &empty);
    let output = health.output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn health_takes_an_address_as_people_type_it() {
    let gateway = &Stack::shared().gateways[0];
    for url in [gateway.address().to_string(), format!(" {}/ ", gateway.url)] {
        let output = Command::new(binary()).args(["health", "--url", &url]).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}
