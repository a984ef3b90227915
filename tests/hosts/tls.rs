//! `--tls-listen`, and the CA that goes with it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use crate::harness::*;

fn serve(folder: &Path, names: &str) -> Serve {
    let options = ["--tls-listen", "127.0.0.1:0", "--allow-host", names, "--tls-dir"];
    Stack::shared().database.serve().args(&options).args(&[folder.to_str().unwrap()])
}

fn ca(folder: &Path) -> String {
    fs::read_to_string(folder.join("ca.pem")).unwrap()
}

#[test]
fn the_ca_is_kept_until_the_names_change_and_no_two_installations_share_one() {
    let (folder, other) = (scratch_dir(), scratch_dir());
    let together = serve(&folder, "pay.test=pix");
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| assert!(!together.start().log().contains("new CA")));
        }
    });
    let first = ca(&folder);
    together.start();
    assert_eq!(ca(&folder), first);

    serve(&other, "pay.test=pix").start();
    assert_ne!(ca(&other), first);

    let changed = serve(&folder, "pay.test=pix,more.test").start();
    assert!(changed.log().contains("new CA"), "{}", changed.log());
    assert_ne!(ca(&folder), first);
}

#[test]
fn the_ca_is_limited_to_its_names_and_only_the_servers_key_is_kept() {
    let folder = scratch_dir();
    serve(&folder, "pay.test=pix").start();
    let mut openssl = Command::new("openssl");
    openssl.args(["x509", "-noout", "-ext", "nameConstraints", "-in"]).arg(folder.join("ca.pem"));
    let limits = String::from_utf8(openssl.output().unwrap().stdout).unwrap();
    let (permitted, excluded) = limits.split_once("Excluded").expect(&limits);
    assert!(permitted.contains("critical") && permitted.contains("DNS:pay.test"), "{limits}");
    assert!(excluded.contains("IP:0.0.0.0/0.0.0.0") && excluded.contains("IP:0:0:"), "{limits}");

    for file in folder.read_dir().unwrap().map(Result::unwrap) {
        let keys = fs::read_to_string(file.path()).unwrap().matches("BEGIN PRIVATE KEY").count();
        let mode = file.metadata().unwrap().permissions().mode() & 0o777;
        let expected = if file.file_name() == "ca.pem" { (0, 0o644) } else { (1, 0o600) };
        assert_eq!((keys, mode), expected, "{file:?}");
    }
}

#[test]
fn a_damaged_certificate_is_named_and_left_alone() {
    let folder = scratch_dir();
    fs::write(folder.join("server.json"), "{").unwrap();
    let message = serve(&folder, "pay.test").refusal().message;
    assert!(message.contains("server.json is damaged"), "{message}");
    assert_eq!(fs::read_to_string(folder.join("server.json")).unwrap(), "{");
}
