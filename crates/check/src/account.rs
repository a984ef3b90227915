//! The account that one trial runs in.

use std::time::Duration;

use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use umavez_evidence::Evidence;
use uuid::Uuid;

use crate::scenario::FaultChoice;
use crate::{Access, Control, ControlError, Plan, Scenario};

/// Enough that a second payout is never stopped by luck.
const OPENING_BALANCE_CENTS: i64 = 5_000_000_000;

/// The trial releases what it holds. This only bounds a hold whose trial was killed outright.
const LONGEST_HOLD: Duration = Duration::from_secs(300);

pub struct Account<'a> {
    control: &'a Control,
    pub api_key: String,
    pub webhook_secret: Option<String>,
    tenure: Tenure<'a>,
    fault: Option<Uuid>,
}

enum Tenure<'a> {
    Made {
        id: Uuid,
        admin_token: &'a str,
    },
    /// What came up to this request is the user's own, and is not judged.
    Borrowed {
        last_request: Option<Uuid>,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Created {
    id: Uuid,
    webhook_secret: Option<String>,
}

#[derive(Deserialize)]
struct Page {
    data: Vec<Created>,
}

#[derive(Deserialize)]
struct Fired {
    fired: u32,
}

impl<'a> Account<'a> {
    pub async fn open(
        control: &'a Control,
        plan: &'a Plan,
        scenario: Scenario,
    ) -> Result<Self, ControlError> {
        let (api_key, webhook_secret, tenure) = match &plan.access {
            Access::AdminToken(admin_token) => {
                let api_key = format!("{}{}", plan.profile.api_key_prefix, Uuid::new_v4().simple());
                let settings = json!({
                    "name": format!("umavez check: {scenario}"),
                    "apiKey": api_key,
                    "balanceCents": OPENING_BALANCE_CENTS,
                });
                let made: Created =
                    control.call(admin_token, Method::POST, "/accounts", Some(settings)).await?;
                (api_key, made.webhook_secret, Tenure::Made { id: made.id, admin_token })
            }
            Access::ApiKey(api_key) => {
                let newest: Page =
                    control.call(api_key, Method::GET, "/requests?limit=1", None).await?;
                (
                    api_key.clone(),
                    None,
                    Tenure::Borrowed { last_request: newest.data.first().map(|entry| entry.id) },
                )
            }
        };
        Ok(Self { control, api_key, webhook_secret, tenure, fault: None })
    }

    /// Leaves the gateway as the trial found it, but for a borrowed account's history.
    pub async fn close(self) -> Result<(), ControlError> {
        self.release().await?;
        let (credential, path) = match (&self.tenure, self.fault) {
            (Tenure::Made { id, admin_token }, _) => (*admin_token, format!("/accounts/{id}")),
            (Tenure::Borrowed { .. }, Some(fault)) => {
                (self.api_key.as_str(), format!("/faults/{fault}"))
            }
            (Tenure::Borrowed { .. }, None) => return Ok(()),
        };
        self.control.call::<IgnoredAny>(credential, Method::DELETE, &path, None).await.map(|_| ())
    }

    /// Arms the trial's one fault on a route's template.
    pub async fn arm(
        &mut self,
        (kind, status): FaultChoice,
        route: &str,
    ) -> Result<(), ControlError> {
        let segments =
            route.split('/').map(|segment| if segment.starts_with('{') { "*" } else { segment });
        let mut fault = json!({"kind": kind, "path": segments.collect::<Vec<_>>().join("/")});
        if let Some(status) = status {
            fault["status"] = status.into();
        }
        if kind.waits() {
            fault["ms"] = json!(LONGEST_HOLD.as_millis());
        }
        self.fault = Some(self.call::<Created>(Method::POST, "/faults", Some(fault)).await?.id);
        Ok(())
    }

    /// Whether the fault has fired, or fires within this many seconds. True with no fault.
    pub async fn fired(&self, within_seconds: u32) -> Result<bool, ControlError> {
        let Some(fault) = self.fault else { return Ok(true) };
        let state: Fired =
            self.call(Method::GET, &format!("/faults/{fault}?wait={within_seconds}"), None).await?;
        Ok(state.fired > 0)
    }

    pub async fn release(&self) -> Result<(), ControlError> {
        let Some(fault) = self.fault else { return Ok(()) };
        self.post(&format!("/faults/{fault}/release"), None).await
    }

    /// Answers once all that falls due has been done.
    pub async fn advance(&self, seconds: u32) -> Result<(), ControlError> {
        self.post("/clock/advance", Some(json!({"seconds": seconds}))).await
    }

    pub async fn approve(&self, operation: Uuid) -> Result<(), ControlError> {
        match self
            .post(&format!("/operations/{operation}/settle"), Some(json!({"outcome": "succeeded"})))
            .await
        {
            // It ended by itself in the meantime.
            Err(ControlError::Refused { status: StatusCode::CONFLICT, .. }) => Ok(()),
            result => result,
        }
    }

    /// What this trial has added to the account.
    pub async fn evidence(&self) -> Result<Evidence, ControlError> {
        let path = match self.tenure {
            Tenure::Borrowed { last_request: Some(id) } => format!("/evidence?after={id}"),
            _ => "/evidence".to_owned(),
        };
        self.call(Method::GET, &path, None).await
    }

    async fn post(&self, path: &str, body: Option<Value>) -> Result<(), ControlError> {
        self.call::<IgnoredAny>(Method::POST, path, body).await.map(|_| ())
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
