//! The routes, and what they all do alike: keys, answers, lookups and lists.

mod charges;
mod customers;
mod payment_intents;
mod payment_methods;

use chrono::TimeDelta;
pub use payment_intents::IntentAction;
use serde::de::DeserializeOwned;
use umavez_domain::{Fields, Kind, Resource};
use umavez_gateway::{
    Answer, Cause, Command, Failure, Filter, KeySource, KeyUse, Occasion, Route, Target, View,
};
use umavez_http::context::{Reply, RequestContext};
use umavez_http::profile::{Api, Conventions, Endpoint};
use umavez_idempotency::{Abandoned, KeyFormat, OnFailure, Policy, Replay, Scope};
use utoipa::OpenApi;

use super::errors::{self, ErrorBody};
use super::expand::{self, Shape};
use super::headers;
use super::ids::{self, PathText};
use super::objects::{Charge, Object, PaymentError, PaymentIntent, failed_attempt};
use super::params::{ExpandQuery, Listing};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Umavez stripe",
        description = "The part of Stripe's API that takes and refunds payments. Unknown parameters are refused. \
                       This is a sandbox: it moves no real money."
    ),
    tags(
        (name = "payment-intents", description = "Amounts to collect, in one or more attempts."),
        (name = "charges", description = "Those attempts, their refunds, and the balance."),
        (name = "customers", description = "People whose payment methods are kept."),
        (name = "payment-methods", description = "Cards, Pix and boletos to pay with."),
    ),
    components(schemas(ErrorBody))
)]
struct Document;

const CONNECT: &str =
    "Umavez does not implement Connect, so a request cannot be for another account.";

pub fn api() -> Api {
    let api = Api::new(Document::openapi()).with_conventions(Conventions {
        response_headers: Some(headers::of_answer),
        refused_headers: &[("Stripe-Account", CONNECT), ("Stripe-Context", CONNECT)],
        check_headers: Some(headers::check_version),
        no_route: Some(errors::no_route),
    });
    [payment_intents::add, charges::add, customers::add, payment_methods::add]
        .into_iter()
        .fold(api, |api, add| add(api))
}

const KEYS: KeyUse = KeyUse::Honoured(Policy {
    format: KeyFormat::Text { min: 1, max: 255 },
    required: false,
    scope: Scope::Shared,
    // Stripe promises at least 24 hours. Exactly 24 is the case that can hurt.
    retention: Some(TimeDelta::hours(24)),
    replay: Replay::Snapshot,
    on_failure: OnFailure::Free,
    abandoned: Abandoned::AwaitRetry,
});

const fn post(name: &'static str, moves_money: bool, causes: &'static [Cause]) -> Endpoint {
    let key_sources = &[KeySource::STANDARD_HEADER];
    Endpoint {
        route: Route { name, moves_money, keys: KEYS, key_sources, rule: "STR-1", answer },
        causes,
    }
}

/// The resource, unless this very request made an attempt that was declined.
fn answer(resource: &Resource, view: View<'_>) -> Answer {
    let declined = match resource {
        Resource::PlannedCharge(intent) => failed_attempt(intent)
            .filter(|attempt| view.occasion == Occasion::First(attempt.meta.request_id))
            .map(|attempt| PaymentError {
                payment_intent: Some(PaymentIntent::of(intent, view).into()),
                ..PaymentError::of_attempt(attempt)
            }),
        _ => None,
    };
    let answer = match declined {
        Some(error) => errors::answer(402, error),
        None => expand::answer(&Object::of(resource, view), view),
    };
    headers::mark_as_run(answer, view)
}

fn shape(kind: Kind) -> &'static Shape {
    match kind {
        Kind::Charge => &Shape::Intent,
        Kind::Transaction => &Shape::Charge,
        Kind::Refund => &Shape::Refund,
        Kind::Customer => &Shape::Customer,
        _ => &Shape::Method,
    }
}

async fn run<F: DeserializeOwned>(
    context: &mut RequestContext,
    command: impl Fn(F) -> Result<Command, Failure>,
) -> Reply {
    // Stripe reads a POST's query too, so to ignore `?amount=100` would refund everything.
    if !context.query::<Fields>()?.is_empty() {
        return Err(errors::unimplemented(
            "",
            "parameters in the query of a POST, so send them as a form",
        ));
    }
    context.run(command).await
}

async fn show(context: &mut RequestContext, kind: Kind, path: PathText) -> Reply {
    let id = path.id(kind)?;
    let paths = shape(kind).check(context.query::<ExpandQuery>()?.expand)?;
    context.active.expand(paths);
    context.show(kind, id, answer).await
}

fn listing<Q>(context: &RequestContext) -> Result<Listing, Failure>
where
    Q: DeserializeOwned + TryInto<Listing, Error = Failure>,
{
    context.query::<Q>()?.try_into()
}

async fn list(context: &mut RequestContext, kind: Kind, url: &str, mut asked: Listing) -> Reply {
    let (paging, oldest_first) = asked.paging(kind)?;
    context.active.expand(Shape::List(shape(kind)).check(asked.expand)?);
    let cursor = if oldest_first { "ending_before" } else { "starting_after" };
    for (param, kind, id) in [
        (cursor, kind, paging.cursor),
        ("customer", Kind::Customer, asked.customer_id),
        ("payment_intent", Kind::Charge, asked.intent_id),
        ("charge", Kind::Transaction, asked.charge_id),
    ] {
        if let Some(id) = id
            && !context.active.has(Target { kind, id }).await?
        {
            return Err(ids::no_such(kind, &ids::spell(kind, id), Some(param)));
        }
    }
    let (kinds, statuses, methods) = ([kind], Charge::statuses(), asked.method.map(Vec::from_iter));
    let filter = Filter {
        statuses: (kind == Kind::Transaction).then_some(&statuses),
        reference: asked.email.as_deref(),
        customer_id: asked.customer_id,
        charge_id: asked.intent_id,
        payment_id: asked.charge_id,
        methods: methods.as_deref(),
        created_from: asked.period.0,
        created_until: asked.period.1,
        oldest_first,
        ..Filter::of(&kinds)
    };
    let page = context.active.list_what_fits(&filter, paging).await?;
    Ok(expand::page(&page, oldest_first, url, context.active.lookup_view()))
}
