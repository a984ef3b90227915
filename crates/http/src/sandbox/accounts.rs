//! Accounts: the admin opens and deletes them, and each manages its own settings.

use axum::Json;
use axum::http::StatusCode;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Deserializer, Serialize};
use umavez_domain::{Currency, Rate};
use umavez_gateway::{
    self as gateway, Cause, Credentials, Gateway, NewAccount, SettingsChange, check_api_key,
    check_secret,
};
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::Control;
use super::extract::{Admin, Body, Owner, PageQuery, Params, list};
use crate::errors::Error;
use crate::input::{ROLE, Role};
use crate::profile::PathId;
use crate::wire::{Name, WebhookUrl, field, integer_field};

pub fn add_routes(api: Control) -> Control {
    api.route(routes!(create_account), &[Cause::Conflict])
        .route(routes!(list_accounts), &[])
        .route(routes!(delete_account), &[])
        .route(routes!(get_account), &[])
        .route(routes!(update_account), &[])
        .route(routes!(reset_account), &[])
}

/// Open an account
///
/// This is the only time that its API key is shown.
#[utoipa::path(
    post, path = "/accounts", tag = "accounts", security(("adminToken" = [])), request_body = AccountInput,
    responses((status = 201, body = OpenedAccount, description = "The account and its credentials."))
)]
async fn create_account(
    Admin(gateway): Admin,
    Body(input): Body<AccountInput>,
) -> Result<(StatusCode, Json<OpenedAccount>), Error> {
    let credentials = Credentials {
        api_key: input.api_key.map(|field| field.0),
        webhook_secret: input.webhook_secret.map(|field| field.0),
    };
    let settings = AccountChange {
        name: input.name,
        webhook_secret: None,
        webhook_url: Some(input.webhook_url),
        balance_cents: input.balance_cents,
        fee_bps: input.fee_bps,
        clock_frozen: input.clock_frozen,
    };
    let gateway::OpenedAccount { account, api_key } =
        gateway.open_account(NewAccount { credentials, settings: settings.into() }).await?;
    Ok((
        StatusCode::CREATED,
        Json(OpenedAccount { id: account.id, api_key, webhook_secret: account.webhook_secret }),
    ))
}

/// List accounts
///
/// Newest first.
#[utoipa::path(
    get, path = "/accounts", tag = "accounts", security(("adminToken" = [])), params(PageQuery),
    responses((status = 200, body = AccountList, description = "A page of accounts."))
)]
async fn list_accounts(
    Admin(gateway): Admin,
    Params(page): Params<PageQuery>,
) -> Result<Json<AccountList>, Error> {
    Ok(AccountList::of(gateway.accounts(page.into()).await?))
}

/// Delete an account
///
/// With all its data.
#[utoipa::path(
    delete, path = "/accounts/{id}", tag = "accounts", security(("adminToken" = [])),
    params(("id" = Uuid, Path, description = "The account.")),
    responses((status = 204, description = "It is gone."))
)]
async fn delete_account(Admin(gateway): Admin, PathId(id): PathId) -> Result<StatusCode, Error> {
    gateway.delete_account(id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Get this account
///
/// Its settings, balance and time.
#[utoipa::path(get, path = "/account", tag = "accounts", responses((status = 200, body = Account, description = "The account.")))]
async fn get_account(Owner(gateway, account): Owner) -> Result<Json<Account>, Error> {
    Account::of(&gateway, account).await
}

/// Change this account
///
/// Only the fields given change. Setting `balanceCents` posts an adjustment to the ledger.
#[utoipa::path(
    patch, path = "/account", tag = "accounts", request_body = AccountChange,
    responses((status = 200, body = Account, description = "The account."))
)]
async fn update_account(
    Owner(gateway, account): Owner,
    Body(change): Body<AccountChange>,
) -> Result<Json<Account>, Error> {
    Account::of(&gateway, gateway.change_account(&account, change.into()).await?).await
}

/// Reset this account
///
/// Back to how it was opened, with the same credentials. Work in flight commits nothing afterwards.
#[utoipa::path(post, path = "/account/reset", tag = "accounts", responses((status = 200, body = Account, description = "The account.")))]
async fn reset_account(Owner(gateway, account): Owner) -> Result<Json<Account>, Error> {
    Account::of(&gateway, gateway.reset_account(&account, None).await?).await
}

/// Far from overflow, and still exact as a JavaScript number.
const MAX_BALANCE_CENTS: i64 = 1_000_000_000_000_000;

field!(ApiKey(String), { "type": "string", "pattern": "^[!-~]{1,200}$", "description": "Random by default.", ROLE: Role::Secret }, |json| {
    let key = json.as_str().unwrap_or_default();
    Ok(check_api_key(key).map(|()| key.into())?)
});

field!(
    WebhookSecret(String),
    {
        "type": "string", "minLength": 10, "maxLength": 178,
        "pattern": "^whsec_([A-Za-z0-9+/]{4})*([A-Za-z0-9+/][AQgw]==|[A-Za-z0-9+/]{2}[AEIMQUYcgkosw048]=)?$",
        "description": "`whsec_` and 1 to 128 bytes in base64. Random by default.",
        ROLE: Role::Secret,
    },
    |json| {
        let secret = json.as_str().unwrap_or_default();
        Ok(check_secret(secret).map(|_| secret.into())?)
    }
);

integer_field!(BalanceCents(i64), min = 0, max = MAX_BALANCE_CENTS, {
    "format": "int64", "description": "An account opens with 1,000,000 by default.",
});

integer_field!(
    FeeBps(Rate),
    min = 0,
    max = Rate::WHOLE_BPS,
    { "description": "The fee on money in and out. 100, or 1%, by default." },
    into = Rate::from_bps
);

/// A new account.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({ "name": "checkout tests", "clockFrozen": true })))]
struct AccountInput {
    name: Option<Name>,
    api_key: Option<ApiKey>,
    webhook_secret: Option<WebhookSecret>,
    webhook_url: Option<WebhookUrl>,
    balance_cents: Option<BalanceCents>,
    fee_bps: Option<FeeBps>,
    /// A frozen clock moves only when it is advanced.
    clock_frozen: Option<bool>,
}

/// The settings to change.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({ "balanceCents": 50000 })))]
struct AccountChange {
    name: Option<Name>,
    webhook_secret: Option<WebhookSecret>,
    /// Null removes it.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<WebhookUrl>)]
    webhook_url: Option<Option<WebhookUrl>>,
    balance_cents: Option<BalanceCents>,
    fee_bps: Option<FeeBps>,
    /// A frozen clock moves only when it is advanced.
    clock_frozen: Option<bool>,
}

/// Tells a null from an absent field.
fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

impl From<AccountChange> for SettingsChange {
    fn from(change: AccountChange) -> Self {
        Self {
            name: change.name.map(|field| field.0),
            webhook_secret: change.webhook_secret.map(|field| field.0),
            webhook_url: change.webhook_url.map(|url| url.map(|field| field.0)),
            fee: change.fee_bps.map(|field| field.0),
            balance_cents: change.balance_cents.map(|field| field.0),
            clock_frozen: change.clock_frozen,
        }
    }
}

/// A new account's credentials.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct OpenedAccount {
    id: Uuid,
    api_key: String,
    webhook_secret: String,
}

/// An account's settings and state.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Account {
    id: Uuid,
    name: String,
    webhook_secret: String,
    #[schema(required)]
    webhook_url: Option<String>,
    /// In reais.
    balance_cents: i64,
    /// In reais, and in each other currency that the account has used.
    balances: Vec<Balance>,
    fee_bps: i64,
    clock_frozen: bool,
    /// On the account's clock.
    now: DateTime<Utc>,
}

/// What is available in one currency.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = AccountBalance)]
struct Balance {
    /// Its ISO 4217 code, such as `BRL`.
    currency: String,
    available_cents: i64,
}

impl Account {
    async fn of(gateway: &Gateway, account: gateway::Account) -> Result<Json<Self>, Error> {
        let balances = gateway.balances(&account).await?;
        let in_reais = balances.iter().find(|(currency, _)| *currency == Currency::BRL);
        let balance = |&(currency, available_cents): &(Currency, i64)| Balance {
            currency: currency.into(),
            available_cents,
        };
        Ok(Json(Self {
            balance_cents: in_reais.map_or(0, |(_, cents)| *cents),
            balances: balances.iter().map(balance).collect(),
            id: account.id,
            name: account.name,
            webhook_secret: account.webhook_secret,
            webhook_url: account.webhook_url,
            fee_bps: account.fee.bps(),
            clock_frozen: account.clock_frozen,
            now: account.now,
        }))
    }
}

/// An account, as the admin's list shows it.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct AccountSummary {
    id: Uuid,
    name: String,
    created_at: DateTime<Utc>,
}

impl From<gateway::Account> for AccountSummary {
    fn from(account: gateway::Account) -> Self {
        Self { id: account.id, name: account.name, created_at: account.created_at }
    }
}

list!(AccountList of AccountSummary);
