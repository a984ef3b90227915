//! Accounts and the credentials that open them.

use sha2::{Digest, Sha256};
use umavez_domain::Rate;
use umavez_postgres::StoreError;
use uuid::Uuid;

use crate::{Account, Cause, Failure, Gateway, Page, Paging, Settings, SettingsChange, webhooks};

/// These are public. They open something only on a gateway that was started with them.
pub const DEMO_API_KEY: &str = "sk_test_demo";
pub const DEMO_ADMIN_TOKEN: &str = "admin_test_demo";

pub const OPENING_BALANCE_CENTS: i64 = 1_000_000;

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

impl Gateway {
    pub async fn authenticate(&self, api_key: &str) -> Result<Account, Failure> {
        let unknown = || Cause::Unauthenticated.because("no account has this API key");
        let account =
            self.store.account_with_key(&Sha256::digest(api_key)).await?.ok_or_else(unknown)?;
        self.refuse_demo([api_key, &account.webhook_secret], Cause::Unauthenticated)?;
        Ok(account)
    }

    /// Compares digests, so the time taken says nothing of the token.
    pub fn is_admin(&self, token: &str) -> bool {
        Sha256::digest(token) == Sha256::digest(&self.config.admin_token)
    }

    pub async fn open_account(&self, new: NewAccount) -> Result<OpenedAccount, Failure> {
        let random_key = || format!("sk_test_{}", hex::encode(rand::random::<[u8; 20]>()));
        let api_key = new.credentials.api_key.unwrap_or_else(random_key);
        let webhook_secret = new.credentials.webhook_secret.unwrap_or_else(webhooks::random_secret);
        self.refuse_demo([api_key.as_str(), &webhook_secret], Cause::Invalid)?;
        let settings = Settings {
            name: new.settings.name.unwrap_or_else(|| "Sandbox account".into()),
            webhook_url: new.settings.webhook_url.flatten(),
            fee: new.settings.fee.unwrap_or(Rate::DEFAULT_FEE),
            balance_cents: new.settings.balance_cents.unwrap_or(OPENING_BALANCE_CENTS),
            clock_frozen: new.settings.clock_frozen.unwrap_or(false),
        };
        let opened =
            self.store.open_account(&Sha256::digest(&api_key), &webhook_secret, settings).await?;
        let account =
            opened.ok_or_else(|| Cause::Conflict.because("apiKey belongs to another account"))?;
        Ok(OpenedAccount { account, api_key })
    }

    /// Opens the account that exists from the start. If it is already stored, only the webhook
    /// settings in `given` change.
    pub async fn ensure_account(
        &self,
        api_key: &str,
        webhook_secret: &str,
        given: SettingsChange,
    ) -> Result<(), Failure> {
        let credentials = Credentials {
            api_key: Some(api_key.into()),
            webhook_secret: Some(webhook_secret.into()),
        };
        let settings = SettingsChange { name: Some("Default account".into()), ..given.clone() };
        match self.open_account(NewAccount { credentials, settings }).await {
            Err(failure) if failure.cause == Cause::Conflict => {}
            opened => return opened.map(drop),
        }
        let stored = self
            .store
            .account_with_key(&Sha256::digest(api_key))
            .await?
            .ok_or(StoreError::AccountGone)?;
        if let Some(Some(url)) = &given.webhook_url {
            self.store.change_opening_webhook_url(stored.id, url).await?;
        }
        self.change_account(&stored, given).await.map(drop)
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

    pub async fn reset_account(&self, account: &Account) -> Result<Account, Failure> {
        Ok(self.store.reset_account(account.id).await?)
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

fn no_such_account(error: StoreError) -> Failure {
    match error {
        StoreError::AccountGone => Cause::NotFound.because("there is no such account"),
        other => other.into(),
    }
}
