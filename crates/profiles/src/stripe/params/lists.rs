//! The queries of lookups and lists.

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::Value;
use umavez_domain::{Kind, Method};
use umavez_gateway::{Failure, Paging};
use umavez_http::input::invalid;
use umavez_http::wire::{field, text_field};
use utoipa::IntoParams;
use uuid::Uuid;

use super::fields::Line;
use super::methods::MethodType;

const DEFAULT_LIMIT: u16 = 10;

/// From this instant, and until that one.
type Period = (Option<DateTime<Utc>>, Option<DateTime<Utc>>);

// The journal masks card numbers in a field that has a pattern, so an id is given one.
text_field!(Id(String), max = 255, { "pattern": "^[A-Za-z0-9_]*$" });

field!(Limit(u16), { "type": "integer", "default": DEFAULT_LIMIT }, |json| {
    json.as_i64().map(|limit| limit.clamp(1, 100) as u16).ok_or_else(|| "must be an integer".into())
});

field!(
    Created(Period),
    { "type": "object", "properties": {
        "gt": { "type": "integer" }, "gte": { "type": "integer" }, "lt": { "type": "integer" }, "lte": { "type": "integer" },
    } },
    |json| period(json).ok_or_else(|| "must be an integer of Unix seconds, or have gt, gte, lt or lte with one".into())
);

/// `created` counts whole seconds, so a bound on it takes in or leaves out a whole second.
fn period(json: &Value) -> Option<Period> {
    let instant = |json: &Value, later: i64| {
        let seconds = json.as_i64().or_else(|| json.as_str()?.parse().ok())?;
        // PostgreSQL holds fewer years than chrono does.
        DateTime::from_timestamp(seconds.clamp(0, 1 << 37) + later, 0)
    };
    let Some(bounds) = json.as_object() else {
        return Some((Some(instant(json, 0)?), instant(json, 1)));
    };
    bounds.iter().try_fold((None, None), |(from, until): Period, (name, json)| {
        let bound = instant(json, matches!(name.as_str(), "gt" | "lte").into())?;
        match name.as_str() {
            "gt" | "gte" => Some((from.max(Some(bound)), until)),
            "lt" | "lte" => Some((from, Some(until.map_or(bound, |until| until.min(bound))))),
            _ => None,
        }
    })
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ExpandQuery {
    /// Links to show whole, as `expand[]=customer`.
    pub expand: Option<Vec<String>>,
}

/// What any list is asked for.
#[derive(Default)]
pub struct Listing {
    pub expand: Option<Vec<String>>,
    limit: Option<Limit>,
    starting_after: Option<Id>,
    ending_before: Option<Id>,
    pub period: Period,
    pub customer_id: Option<Uuid>,
    pub email: Option<String>,
    pub intent_id: Option<Uuid>,
    pub charge_id: Option<Uuid>,
    /// `Some(None)` is a kind that we lack, of which there are none.
    pub method: Option<Option<Method>>,
}

impl Listing {
    /// The page, and whether it is the one before its cursor.
    pub fn paging(&mut self, kind: Kind) -> Result<(Paging, bool), Failure> {
        let after = id(self.starting_after.take(), kind, "starting_after")?;
        let before = id(self.ending_before.take(), kind, "ending_before")?;
        if after.is_some() && before.is_some() {
            return Err(invalid("ending_before", "cannot be used with starting_after"));
        }
        let limit = self.limit.as_ref().map_or(DEFAULT_LIMIT, |limit| limit.0);
        Ok((Paging { cursor: after.or(before), limit }, before.is_some()))
    }
}

fn id(text: Option<Id>, kind: Kind, param: &str) -> Result<Option<Uuid>, Failure> {
    Ok(text.map(|Id(text)| Line(text).id(kind, param)).transpose()?.flatten())
}

/// Declares a list's query from its own filters, and what each sets in the [`Listing`].
macro_rules! list_query {
    ($name:ident { $($(#[$meta:meta])* $field:ident: $type:ident => $target:ident = $value:expr,)* }) => {
        #[derive(Deserialize, IntoParams)]
        #[serde(deny_unknown_fields)]
        #[into_params(parameter_in = Query)]
        pub struct $name {
            $($(#[$meta])* #[param(inline)] $field: Option<$type>,)*
            /// The page that comes before the object with this id.
            #[param(inline)]
            ending_before: Option<Id>,
            /// Links to show whole, as `expand[]=data.customer`.
            expand: Option<Vec<String>>,
            /// How many at most, from 1 to 100.
            #[param(inline)]
            limit: Option<Limit>,
            /// The page that comes after the object with this id.
            #[param(inline)]
            starting_after: Option<Id>,
        }

        impl TryFrom<$name> for Listing {
            type Error = Failure;

            fn try_from(query: $name) -> Result<Self, Failure> {
                let $name { $($field,)* ending_before, expand, limit, starting_after } = query;
                Ok(Self { $($target: $value,)* ending_before, expand, limit, starting_after, ..Self::default() })
            }
        }
    };
}

list_query!(IntentQuery {
    /// Only those made in this period, or in this second.
    #[param(style = DeepObject, explode)]
    created: Created => period = created.map(|period| period.0).unwrap_or_default(),
    /// Only this customer's.
    customer: Id => customer_id = id(customer, Kind::Customer, "customer")?,
});

list_query!(ChargeQuery {
    /// Only those made in this period, or in this second.
    #[param(style = DeepObject, explode)]
    created: Created => period = created.map(|period| period.0).unwrap_or_default(),
    /// Only this customer's.
    customer: Id => customer_id = id(customer, Kind::Customer, "customer")?,
    /// Only this intent's.
    payment_intent: Id => intent_id = id(payment_intent, Kind::Charge, "payment_intent")?,
});

list_query!(RefundQuery {
    /// Only this charge's.
    charge: Id => charge_id = id(charge, Kind::Transaction, "charge")?,
    /// Only those made in this period, or in this second.
    #[param(style = DeepObject, explode)]
    created: Created => period = created.map(|period| period.0).unwrap_or_default(),
    /// Only this intent's.
    payment_intent: Id => intent_id = id(payment_intent, Kind::Charge, "payment_intent")?,
});

list_query!(CustomerQuery {
    /// Only those made in this period, or in this second.
    #[param(style = DeepObject, explode)]
    created: Created => period = created.map(|period| period.0).unwrap_or_default(),
    /// Only those with exactly this address.
    email: Line => email = email.and_then(Line::filled),
});

list_query!(MethodQuery {
    /// Only those attached to this customer.
    customer: Id => customer_id = id(customer, Kind::Customer, "customer")?,
    /// Only those of this kind.
    r#type: MethodType => method = r#type.map(|kind| kind.0),
});

list_query!(CustomerMethodQuery {
    /// Only those of this kind.
    r#type: MethodType => method = r#type.map(|kind| kind.0),
});
