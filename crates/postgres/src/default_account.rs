//! The account that exists from the start, which takes the API key that a gateway is started with.

use uuid::Uuid;

use crate::accounts::insert;
use crate::store::with_timeout;
use crate::{Result, Settings, Store};

/// What a starting gateway did with its API key, and the id of the account that this concerns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefaultKey {
    /// The default account already had this key, or was opened with it. For the demo key it may
    /// also be a spare account, which goes on beside a default one that has a private key.
    InPlace(Uuid),
    /// The default account took it, and its former key opens nothing.
    Replaced(Uuid),
    /// It is the demo key, and the default account keeps its private one.
    Declined(Uuid),
    /// It opens another account, so nothing changed.
    Taken(Uuid),
}

impl Store {
    /// `webhook_secret` and `settings` are used only if the account has to be opened.
    pub async fn set_default_key(
        &self,
        key_hash: &[u8],
        demo_key_hash: &[u8],
        webhook_secret: &str,
        settings: Settings,
    ) -> Result<DefaultKey> {
        let mut transaction = with_timeout(self.pool.begin()).await?;
        // Gateways that start together take turns.
        let lock = sqlx::query!("LOCK TABLE default_account IN EXCLUSIVE MODE");
        with_timeout(lock.execute(&mut *transaction)).await?;

        // Release 0.1.0 opened an account of this name for each key that it was started with, and
        // marked none. Of those, a private key outranks the demo one, then the key given now decides,
        // then the latest use. The same query finds an unmarked account that has this key.
        let default = sqlx::query!(
            r#"SELECT id, api_key_hash FROM accounts
               WHERE coalesce(
                   id = (SELECT account_id FROM default_account),
                   api_key_hash = $1 OR (opening ->> 'name' = $3 AND NOT EXISTS (SELECT FROM default_account)))
               ORDER BY api_key_hash = $2, api_key_hash <> $1,
                        coalesce((SELECT id FROM journal WHERE account_id = accounts.id ORDER BY id DESC LIMIT 1), id) DESC
               LIMIT 1"#,
            key_hash,
            demo_key_hash,
            settings.name
        );
        let default = with_timeout(default.fetch_optional(&mut *transaction)).await?;
        let holder =
            sqlx::query_scalar!("SELECT id FROM accounts WHERE api_key_hash = $1", key_hash);
        let holder = with_timeout(holder.fetch_optional(&mut *transaction)).await?;

        let Some(default) = default else {
            let id = insert(&mut transaction, key_hash, webhook_secret, &settings).await?;
            let id = id.ok_or(sqlx::Error::RowNotFound)?;
            mark(&mut transaction, id).await?;
            self.configure(transaction, id, settings.into()).await?;
            return Ok(DefaultKey::InPlace(id));
        };
        let outcome = match holder {
            _ if default.api_key_hash == key_hash => DefaultKey::InPlace(default.id),
            Some(spare) if key_hash == demo_key_hash => DefaultKey::InPlace(spare),
            None if key_hash == demo_key_hash => DefaultKey::Declined(default.id),
            Some(other) => return Ok(DefaultKey::Taken(other)),
            None => {
                let replace = sqlx::query!(
                    "UPDATE accounts SET api_key_hash = $2, former_key_hashes = former_key_hashes || api_key_hash WHERE id = $1",
                    default.id,
                    key_hash
                );
                with_timeout(replace.execute(&mut *transaction)).await?;
                DefaultKey::Replaced(default.id)
            }
        };
        mark(&mut transaction, default.id).await?;
        with_timeout(transaction.commit()).await?;
        Ok(outcome)
    }
}

async fn mark(connection: &mut sqlx::PgConnection, id: Uuid) -> Result<()> {
    let query = sqlx::query!(
        "INSERT INTO default_account (account_id) VALUES ($1)
         ON CONFLICT (is_only_row) DO UPDATE SET account_id = $1",
        id
    );
    with_timeout(query.execute(connection)).await.map(drop)
}
