//! A gateway's first connection: it checks that the database will do, and migrates the schema.

use std::time::Duration;

use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection, PgConnection};
use tokio::time::timeout;

const SCHEMA: &str = "umavez";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A migration that takes longer than this is mentioned in the log.
const QUICK_MIGRATION: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("cannot connect to PostgreSQL")]
    Connect(#[from] sqlx::Error),
    #[error("cannot connect to PostgreSQL: no answer within {} seconds", CONNECT_TIMEOUT.as_secs())]
    NoAnswer,
    #[error(
        "the connection's start-up options did not reach PostgreSQL, so the gateway could not keep to the schema \
         `umavez` or set its timeouts. A pooler such as PgBouncer drops them: give --database-url the server's own \
         address"
    )]
    OptionsDropped,
    #[error(
        "the database's encoding is {0}, which cannot hold all text. Give --database-url one that was made with \
         `CREATE DATABASE umavez ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0`"
    )]
    Encoding(String),
    #[error(
        "the schema `umavez` does not exist, and this role may not create it. Have the database's owner run \
         `CREATE SCHEMA umavez AUTHORIZATION {0}`"
    )]
    NoSchema(String),
    #[error("cannot migrate the schema `umavez`")]
    Migrate(#[from] sqlx::migrate::MigrateError),
}

/// Where a database is, and how to sign in to it.
pub struct DatabaseAddress(pub(crate) PgConnectOptions);

impl DatabaseAddress {
    /// As with psql, the `PG*` variables fill in what the URL leaves out.
    pub fn of_users_server(url: &str) -> Result<Self, OpenError> {
        let options = url.parse::<PgConnectOptions>()?.application_name("umavez");
        let options = options.disable_statement_logging();
        Ok(Self(options.options([("search_path", SCHEMA), ("client_min_messages", "warning")])))
    }

    /// The `PG*` variables describe some other server. sqlx cannot be told to ignore them, so they
    /// are hidden while it reads the URL.
    pub fn of_private_server(url: &str) -> Result<Self, OpenError> {
        let names = std::env::vars_os().map(|(name, _)| name);
        let hidden = names.filter(|name| name.as_encoded_bytes().starts_with(b"PG"));
        temp_env::with_vars_unset(Vec::from_iter(hidden), || Self::of_users_server(url))
    }
}

/// Returns how many connections the server allows this role in this database.
pub(crate) async fn prepare(address: &DatabaseAddress) -> Result<u32, OpenError> {
    // A migration may take long and wait long, whatever limits the role has by default.
    let options = address.0.clone().options([("statement_timeout", 0), ("lock_timeout", 0)]);
    let first_contact = async {
        let mut connection = options.connect().await?;
        // Every setting travels in the same start-up parameter. Some poolers pass the search path on alone.
        let facts = sqlx::query!(
            r#"SELECT (SELECT count(*) = 2 FROM pg_settings
                       WHERE name IN ('search_path', 'lock_timeout') AND source = 'client') AS "has_options!",
                      current_setting('server_encoding') AS "encoding!",
                      EXISTS (SELECT FROM pg_namespace WHERE nspname = $1) AS "has_schema!",
                      has_database_privilege(datname, 'CREATE') AS "may_create_schema!",
                      quote_ident(rolname) AS "role!",
                      least(current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int,
                            nullif(rolconnlimit, -1), nullif(datconnlimit, -1)) AS "connection_limit!"
               FROM pg_database, pg_roles WHERE datname = current_database() AND rolname = session_user"#,
            SCHEMA
        );
        Ok::<_, OpenError>((facts.fetch_one(&mut connection).await?, connection))
    };
    let (facts, mut connection) =
        timeout(CONNECT_TIMEOUT, first_contact).await.map_err(|_| OpenError::NoAnswer)??;

    if !facts.has_options {
        return Err(OpenError::OptionsDropped);
    }
    // SQL_ASCII converts nothing, so it gives back the UTF-8 that it was given.
    if !matches!(facts.encoding.as_str(), "UTF8" | "SQL_ASCII") {
        return Err(OpenError::Encoding(facts.encoding));
    }
    if !facts.has_schema && !facts.may_create_schema {
        return Err(OpenError::NoSchema(facts.role));
    }
    migrate(&mut connection, facts.has_schema).await?;
    connection.close().await?;
    Ok(facts.connection_limit.unsigned_abs())
}

/// Gateways that start together take turns under an advisory lock. Each migration is one transaction.
async fn migrate(connection: &mut PgConnection, has_schema: bool) -> Result<(), OpenError> {
    let mut migrator = sqlx::migrate!("../../migrations");
    // Even `CREATE SCHEMA IF NOT EXISTS` needs a right that the schema's owner may lack.
    if !has_schema {
        migrator.create_schema(SCHEMA);
    }
    let mut migration = std::pin::pin!(migrator.run(connection));
    if let Ok(migrated) = timeout(QUICK_MIGRATION, &mut migration).await {
        return Ok(migrated?);
    }
    tracing::info!("still migrating the schema, or waiting for a lock that the migration needs");
    Ok(migration.await?)
}
