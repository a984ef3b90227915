//! The account that one trial runs in.

use std::time::Duration;

use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use umavez_evidence::{Evidence, FaultKind, Time};
use uuid::Uuid;

use crate::{Access, Control, ControlError, Plan};

/// Enough that a second payout is never stopped by luck.
const OPENING_BALANCE_CENTS: i64 = 5_000_000_000;

#[derive(Clone)]
pub struct Account {
    control: Control,
    pub api_key: String,
    pub webhook_secret: Option<String>,
    ownership: Ownership,
}

#[derive(Clone)]
enum Ownership {
    /// Made for this trial. With an admin token, it is deleted afterwards.
    Own { id: Uuid, admin_token: Option<String> },
    /// The user's. What came up to `last_request` is not judged, and its webhook URL is put back.
    Borrowed { last_request: Option<Uuid>, webhook_url: Option<Value> },
}

/// A fault to arm.
#[derive(serde::Serialize)]
pub struct NewFault<'a> {
    pub kind: FaultKind,
    pub method: Option<&'a str>,
    pub path: Option<String>,
    pub status: Option<u16>,
    pub ms: Option<u128>,
    pub skip: usize,
    pub times: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    pub id: Uuid,
    pub r#type: String,
    pub operation_id: Uuid,
    pub url: Option<String>,
    pub created_at: Time,
}

/// How a receiver answered.
#[derive(Clone, Default, Deserialize)]
pub struct Reply {
    pub status: Option<u16>,
    pub error: Option<String>,
}

impl Reply {
    /// Providers differ in the statuses that they accept, so the gateway's word decides.
    pub fn is_acknowledgement(&self) -> bool {
        self.status.is_some() && self.error.is_none()
    }

    /// Why it is no acknowledgement, in the gateway's words.
    pub fn problem(&self) -> &str {
        self.error.as_deref().unwrap_or("it gave no answer")
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Created {
    id: Uuid,
    webhook_secret: Option<String>,
}

#[derive(Deserialize)]
struct List<T> {
    #[serde(alias = "attempts")]
    data: Vec<T>,
}

impl Account {
    pub async fn open(
        control: &Control,
        plan: &Plan,
        name: &str,
        webhook_url: Option<String>,
    ) -> Result<Self, ControlError> {
        let (api_key, webhook_secret, ownership) = match &plan.access {
            Access::AdminToken { token, deletes_accounts } => {
                let api_key = format!("{}{}", plan.profile.api_key_prefix, Uuid::new_v4().simple());
                let settings = json!({
                    "name": format!("umavez check: {name:.80}"),
                    "apiKey": api_key,
                    "balanceCents": OPENING_BALANCE_CENTS,
                    "webhookUrl": webhook_url,
                });
                let made: Created =
                    control.call(token, Method::POST, "/accounts", Some(settings)).await?;
                let admin_token = deletes_accounts.then(|| token.clone());
                (api_key, made.webhook_secret, Ownership::Own { id: made.id, admin_token })
            }
            Access::ApiKey(api_key) => {
                let newest: List<Created> =
                    control.call(api_key, Method::GET, "/requests?limit=1", None).await?;
                let mut before: Value =
                    control.call(api_key, Method::GET, "/account", None).await?;
                if let Some(url) = &webhook_url {
                    let settings = Some(json!({"webhookUrl": url}));
                    control
                        .call::<IgnoredAny>(api_key, Method::PATCH, "/account", settings)
                        .await?;
                }
                let ownership = Ownership::Borrowed {
                    last_request: newest.data.first().map(|entry| entry.id),
                    webhook_url: webhook_url.map(|_| before["webhookUrl"].take()),
                };
                (api_key.clone(), before["webhookSecret"].as_str().map(str::to_owned), ownership)
            }
        };
        Ok(Self { control: control.clone(), api_key, webhook_secret, ownership })
    }

    /// Leaves the gateway as the trial found it, but for a borrowed account's history.
    pub async fn close(self) -> Result<(), ControlError> {
        match &self.ownership {
            Ownership::Own { id, admin_token: Some(token) } => {
                let path = format!("/accounts/{id}");
                self.control.call::<IgnoredAny>(token, Method::DELETE, &path, None).await.map(drop)
            }
            Ownership::Borrowed { webhook_url: Some(url), .. } => {
                self.send(Method::PATCH, "/account", Some(json!({"webhookUrl": url}))).await
            }
            _ => Ok(()),
        }
    }

    pub async fn arm(&self, fault: &NewFault<'_>) -> Result<Uuid, ControlError> {
        Ok(self.call::<Created>(Method::POST, "/faults", Some(json!(fault))).await?.id)
    }

    pub async fn release(&self, fault: Uuid) -> Result<(), ControlError> {
        self.send(Method::POST, &format!("/faults/{fault}/release"), None).await
    }

    /// Also lets go of what it holds.
    pub async fn disarm(&self, fault: Uuid) -> Result<(), ControlError> {
        self.send(Method::DELETE, &format!("/faults/{fault}"), None).await
    }

    /// Answers once all that falls due has been done.
    pub async fn advance(&self, by: Duration) -> Result<(), ControlError> {
        self.send(Method::POST, "/clock/advance", Some(json!({"seconds": by.as_secs()}))).await
    }

    /// `outcome` is `succeeded`, `failed` or `expired`.
    pub async fn settle(&self, operation: Uuid, outcome: &str) -> Result<(), ControlError> {
        let path = format!("/operations/{operation}/settle");
        unless_ended(self.send(Method::POST, &path, Some(json!({"outcome": outcome}))).await)
    }

    /// The newest events, the oldest of them first.
    pub async fn events(&self) -> Result<Vec<Event>, ControlError> {
        let events: List<Event> = self.call(Method::GET, "/events?limit=100", None).await?;
        Ok(events.data.into_iter().rev().collect())
    }

    pub async fn deliver(&self, event: Uuid) -> Result<Reply, ControlError> {
        let mut attempts: List<Reply> =
            self.call(Method::POST, &format!("/events/{event}/resend"), None).await?;
        Ok(attempts.data.pop().unwrap_or_default())
    }

    pub async fn forge(&self, operation: Uuid) -> Result<Vec<Reply>, ControlError> {
        let path = format!("/operations/{operation}/forge-event");
        let sent = self.call::<List<Reply>>(Method::POST, &path, None);
        unless_ended(sent.await.map(|sent| sent.data))
    }

    /// What this trial has added to the account.
    pub async fn evidence(&self) -> Result<Evidence, ControlError> {
        let path = match self.ownership {
            Ownership::Borrowed { last_request: Some(id), .. } => format!("/evidence?after={id}"),
            _ => "/evidence".to_owned(),
        };
        self.call(Method::GET, &path, None).await
    }

    async fn send(
        &self,
        method: Method,
        path: &str,
        body: Option<Value>,
    ) -> Result<(), ControlError> {
        self.call::<IgnoredAny>(method, path, body).await.map(drop)
    }

    async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: Option<Value>,
    ) -> Result<T, ControlError> {
        self.control.call(&self.api_key, method, path, body).await
    }
}

/// An operation may end by itself just before the check acts on it.
fn unless_ended<T: Default>(result: Result<T, ControlError>) -> Result<T, ControlError> {
    match result {
        Err(ControlError::Refused { status: StatusCode::CONFLICT, .. }) => Ok(T::default()),
        result => result,
    }
}
