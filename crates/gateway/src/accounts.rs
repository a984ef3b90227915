//! Accounts and the credentials that open them.

use sha2::{Digest, Sha256};
use umavez_domain::Rate;
use umavez_postgres::{DefaultKey, StoreError};
use uuid::Uuid;

use crate::{Account, Cause, Failure, Gateway, Page, Paging, Settings, SettingsChange, receivers};

/// These are public. They open something only on a gateway that was started with them.
pub const DEMO_API_KEY: &str = "sk_test_demo";
pub const DEMO_ADMIN_TOKEN: &str = "admin_test_demo";

const OPENING_BALANCE_CENTS: i64 = 1_000_000;

/// `None` asks for a random one.
#[derive(Default)]
pub struct Credentials {
    pub api_key: Option<String>,
    pub webhook_secret: Option<String>,
}

#[derive(Default)]
pub struct NewAccount {
    pub credentials: Credentials,
    pub settings: SettingsChange,
}

/// The only time that the API key is known: it is stored hashed.
pub struct OpenedAccount {
    pub account: Account,
    pub api_key: String,
}

/// A key must survive a trip through an HTTP header.
pub fn check_api_key(key: &str) -> Result<(), &'static str> {
    let fits = (1..=200).contains(&key.len()) && key.bytes().all(|byte| byte.is_ascii_graphic());
    fits.then_some(()).ok_or("must be 1 to 200 printable ASCII characters, with no spaces")
}

pub fn random_api_key() -> String {
    format!("sk_test_{}", hex::encode(rand::random::<[u8; 20]>()))
}

type AccountTest<'a> = dyn Fn(&Account) -> bool + Sync + 'a;

impl Gateway {
    pub async fn authenticate(&self, api_key: &str) -> Result<Account, Failure> {
        let unknown = || Cause::Unauthenticated.because("no account has this API key");
        self.refuse_demo([api_key], Cause::Unauthenticated)?;
        let account =
            self.store.account_with_key(&Sha256::digest(api_key)).await?.ok_or_else(unknown)?;
        self.refuse_demo([account.webhook_secret.as_str()], Cause::Unauthenticated)?;
        Ok(account)
    }

    /// Compares digests, so the time taken says nothing of the token.
    pub fn is_admin(&self, token: &str) -> bool {
        Sha256::digest(token) == Sha256::digest(&self.config.admin_token)
    }

    pub async fn open_account(&self, new: NewAccount) -> Result<OpenedAccount, Failure> {
        let api_key = new.credentials.api_key.unwrap_or_else(random_api_key);
        let webhook_secret =
            new.credentials.webhook_secret.unwrap_or_else(receivers::random_secret);
        self.refuse_demo([api_key.as_str(), &webhook_secret], Cause::Invalid)?;
        let settings = opening_settings(new.settings, "Sandbox account");
        let opened =
            self.store.open_account(&Sha256::digest(&api_key), &webhook_secret, settings).await?;
        let account =
            opened.ok_or_else(|| Cause::Conflict.because("apiKey belongs to another account"))?;
        Ok(OpenedAccount { account, api_key })
    }

    /// Opens the account that exists from the start. If it is already stored, it keeps its data and
    /// takes this key and the webhook settings in `given`. Returns whether the key now opens it,
    /// which is so unless the demo key met a private one.
    pub async fn ensure_default_account(
        &self,
        api_key: &str,
        webhook_secret: &str,
        given: SettingsChange,
    ) -> Result<bool, Failure> {
        let (key, demo_key) = (Sha256::digest(api_key), Sha256::digest(DEMO_API_KEY));
        let settings = opening_settings(given.clone(), "Default account");
        let id = match self.store.set_default_key(&key, &demo_key, webhook_secret, settings).await?
        {
            DefaultKey::InPlace(id) => id,
            DefaultKey::Replaced(id) => {
                tracing::warn!(account = %id, "the default account has a new API key, and no gateway takes its old one");
                id
            }
            DefaultKey::Declined(id) => {
                tracing::warn!(account = %id, "the default account keeps its private API key, which the demo key never replaces");
                return Ok(false);
            }
            DefaultKey::Taken(other) => {
                return Err(Cause::Conflict.because(format!(
                    "--api-key opens the account {other}, which is not the default one. Give another key, or \
                     delete one of the two accounts"
                )));
            }
        };
        if let Some(Some(url)) = &given.webhook_url {
            self.store.change_opening_webhook_url(id, url).await?;
        }
        self.change_account(&self.account(id).await?, given).await?;
        Ok(true)
    }

    pub async fn accounts(&self, paging: Paging) -> Result<Page<Account>, Failure> {
        Ok(self.store.accounts(paging).await?)
    }

    /// For the admin, who needs no API key.
    pub async fn account(&self, id: Uuid) -> Result<Account, Failure> {
        self.store.account(id).await.map_err(no_such_account)
    }

    pub async fn change_account(
        &self,
        account: &Account,
        change: SettingsChange,
    ) -> Result<Account, Failure> {
        self.refuse_demo(change.webhook_secret.as_deref(), Cause::Invalid)?;
        Ok(self.store.change_account(account.id, change).await?)
    }

    /// Returns whether it made the change, which it does only if the account is in the same epoch
    /// and `is_as_seen` accepts it.
    pub async fn change_account_if(
        &self,
        account: &Account,
        change: SettingsChange,
        is_as_seen: &AccountTest<'_>,
    ) -> Result<bool, Failure> {
        self.refuse_demo(change.webhook_secret.as_deref(), Cause::Invalid)?;
        let is_as_seen = |present: &Account| present.epoch == account.epoch && is_as_seen(present);
        Ok(self.store.change_account_if(account.id, change, is_as_seen).await?.is_some())
    }

    /// With `seen_epoch`, it fails if the account has been reset since then.
    pub async fn reset_account(
        &self,
        account: &Account,
        seen_epoch: Option<i32>,
    ) -> Result<Account, Failure> {
        Ok(self.store.reset_account(account.id, seen_epoch).await?)
    }

    pub async fn delete_account(&self, id: Uuid) -> Result<(), Failure> {
        self.store.delete_account(id).await.map_err(no_such_account)
    }

    fn refuse_demo<'a>(
        &self,
        credentials: impl IntoIterator<Item = &'a str>,
        cause: Cause,
    ) -> Result<(), Failure> {
        if credentials
            .into_iter()
            .any(|credential| self.config.refused_credentials.contains(&credential))
        {
            return Err(cause.because("the demo API key and webhook secret are refused, since others can reach this gateway"));
        }
        Ok(())
    }
}

fn opening_settings(given: SettingsChange, default_name: &str) -> Settings {
    Settings {
        name: given.name.unwrap_or_else(|| default_name.into()),
        webhook_url: given.webhook_url.flatten(),
        fee: given.fee.unwrap_or(Rate::DEFAULT_FEE),
        balance_cents: given.balance_cents.unwrap_or(OPENING_BALANCE_CENTS),
        clock_frozen: given.clock_frozen.unwrap_or(false),
    }
}

fn no_such_account(error: StoreError) -> Failure {
    if let StoreError::AccountGone = error {
        Cause::NotFound.because("there is no such account")
    } else {
        error.into()
    }
}
