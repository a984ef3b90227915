//! The private server, with real PostgreSQL programs.

mod killed;
mod running;

use sqlx::{AssertSqlSafe, Connection, PgConnection};

async fn execute(url: &str, sql: &'static str) {
    let mut connection = PgConnection::connect(url).await.unwrap();
    sqlx::raw_sql(sql).execute(&mut connection).await.unwrap();
}

/// The value of an SQL expression, as text.
async fn value(url: &str, expression: &str) -> String {
    let mut connection = PgConnection::connect(url).await.unwrap();
    sqlx::query_scalar(AssertSqlSafe(format!("SELECT ({expression})::text")))
        .fetch_one(&mut connection)
        .await
        .unwrap()
}

async fn postmaster(url: &str) -> rustix::process::Pid {
    let pid = value(url, r"split_part(pg_read_file('postmaster.pid'), E'\n', 1)").await;
    rustix::process::Pid::from_raw(pid.parse().unwrap()).unwrap()
}

/// The temporary directory that holds a server's socket directory.
fn socket_parent(url: &str) -> std::path::PathBuf {
    let options: sqlx::postgres::PgConnectOptions = url.parse().unwrap();
    options.get_socket().unwrap().parent().unwrap().to_owned()
}
