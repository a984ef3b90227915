//! Starting, stopping and refusing to start.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::Command;

use rustix::process::{Resource, Rlimit, getpgid, getrlimit, setrlimit, test_kill_process};
use sqlx::{Connection, PgConnection};
use umavez_private_postgres::{PrivateServer, PrivateServerError, binaries};

use crate::{execute, postmaster, socket_parent, value};

#[tokio::test]
async fn data_survives_under_a_long_odd_path_in_a_closed_home() {
    let home = tempfile::tempdir().unwrap();
    fs::set_permissions(&home, fs::Permissions::from_mode(0o700)).unwrap();
    let data_dir = home.path().join("it's \"João\", $HOME `x`").join("long ".repeat(40));

    let server = PrivateServer::start(&data_dir).await.unwrap();
    execute(&server.url(), "CREATE TABLE kept AS SELECT 'ação' AS word").await;
    for setting in ["fsync", "synchronous_commit", "full_page_writes"] {
        assert_eq!(value(&server.url(), &format!("current_setting('{setting}')")).await, "on");
    }
    let refusal = PrivateServer::start(&data_dir).await.unwrap_err();
    assert!(matches!(refusal, PrivateServerError::InUse(_)), "{refusal}");
    assert_eq!(value(&server.url(), "SELECT word FROM kept").await, "ação");
    server.stop().await;

    let server = PrivateServer::start(&data_dir).await.unwrap();
    assert_eq!(value(&server.url(), "SELECT word FROM kept").await, "ação");
    assert_eq!(fs::metadata(&home).unwrap().mode() & 0o777, 0o700);
    drop(server);

    // A copy belongs to whoever made it, which may be root.
    let copy = home.path().join("copy");
    assert!(Command::new("cp").arg("-R").args([&data_dir, &copy]).status().unwrap().success());
    let server = PrivateServer::start(&copy).await.unwrap();
    assert_eq!(value(&server.url(), "SELECT word FROM kept").await, "ação");
}

#[tokio::test]
async fn an_ephemeral_server_is_private_and_leaves_nothing() {
    let server = PrivateServer::ephemeral().await.unwrap();
    let url = server.url();
    for (setting, expected) in
        [("listen_addresses", ""), ("fsync", "off"), ("synchronous_commit", "on")]
    {
        assert_eq!(
            value(&url, &format!("current_setting('{setting}')")).await,
            expected,
            "{setting}"
        );
    }
    assert_eq!(fs::metadata(socket_parent(&url).join("socket")).unwrap().mode() & 0o777, 0o700);
    let pid = postmaster(&url).await;
    assert_ne!(getpgid(Some(pid)), getpgid(None));

    let psql = Command::new(binaries().unwrap().join("psql"))
        .env_clear()
        .args(["-XAtc", "SELECT 6 * 7", &url])
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&psql.stdout), "42\n", "{psql:?}");

    server.stop().await;
    assert!(test_kill_process(pid).is_err());
    assert!(!socket_parent(&url).exists());
}

#[tokio::test]
async fn a_crash_ends_300_sessions_and_loses_no_commit() {
    let mut server = PrivateServer::ephemeral().await.unwrap();
    let url = server.url();
    execute(&url, "CREATE TABLE kept AS SELECT 1; CREATE UNLOGGED TABLE lost AS SELECT 1").await;
    // macOS starts a process with room for 256 descriptors.
    let limit = getrlimit(Resource::Nofile);
    setrlimit(
        Resource::Nofile,
        Rlimit { current: limit.current.map(|current| current.max(1024)), ..limit },
    )
    .unwrap();
    let mut sessions = Vec::new();
    for _ in 0..300 {
        sessions.push(PgConnection::connect(&url).await.unwrap());
    }

    server.crash().await;
    assert!(sessions[0].ping().await.is_err());
    assert!(PgConnection::connect(&url).await.is_err());

    server.restart().await;
    assert_eq!(server.url(), url);
    assert_eq!(value(&url, "SELECT count(*) FROM kept").await, "1");
    // Only recovery from a crash empties an unlogged table.
    assert_eq!(value(&url, "SELECT count(*) FROM lost").await, "0");
}

#[tokio::test]
async fn the_log_holds_no_value_of_a_failed_statement() {
    let data_dir = tempfile::tempdir().unwrap();
    let server = PrivateServer::start(data_dir.path()).await.unwrap();
    execute(&server.url(), "CREATE TABLE guarded (word text CHECK (word = ''))").await;
    let mut connection = PgConnection::connect(&server.url()).await.unwrap();
    for sql in [
        "INSERT INTO guarded VALUES ($1)",
        "SELECT $1::text::integer",
        "SELECT $1, 'hunter2' FROM missing",
    ] {
        sqlx::query(sql).bind("hunter2").execute(&mut connection).await.unwrap_err();
    }
    server.stop().await;

    let log = fs::read_to_string(data_dir.path().join("postgres.log")).unwrap();
    assert!(log.contains("ready to accept connections") && !log.contains("hunter2"), "{log}");
}

#[tokio::test]
async fn a_directory_with_other_files_is_refused_and_left_alone() {
    let data_dir = tempfile::tempdir().unwrap();
    fs::write(data_dir.path().join("thesis.tex"), "").unwrap();
    let refusal = PrivateServer::start(data_dir.path()).await.unwrap_err();
    assert!(matches!(refusal, PrivateServerError::NotOurs(_)), "{refusal}");
    assert_eq!(fs::read_dir(&data_dir).unwrap().count(), 1);
}

#[tokio::test]
async fn a_cluster_that_cannot_start_is_explained_and_kept() {
    let data_dir = tempfile::tempdir().unwrap();
    PrivateServer::start(data_dir.path()).await.unwrap().stop().await;
    let cluster = data_dir.path().join("postgres");

    for (file, content, explanation) in [
        ("postgresql.conf", "no_such_setting = 1", "no_such_setting"),
        ("PG_VERSION", "8\n", "made by PostgreSQL 8"),
    ] {
        fs::write(cluster.join(file), content).unwrap();
        let message = PrivateServer::start(data_dir.path()).await.unwrap_err().to_string();
        assert!(message.contains(explanation), "{message}");
        assert!(cluster.join("base").exists());
    }
}
