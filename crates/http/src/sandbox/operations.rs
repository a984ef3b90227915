//! Operations across profiles, and playing the payer or the bank.

use axum::Json;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use umavez_domain::{Kind, Resource, Standing};
use umavez_gateway::{Cause, Failure, Filter, Gateway, Occasion, SettlementOutcome};
use utoipa::openapi::{Object, RefOr, Schema, Type};
use utoipa::{IntoParams, PartialSchema, ToSchema};
use utoipa_axum::routes;
use uuid::Uuid;

use super::Control;
use super::extract::{Body, Owner, PageQuery, Params};
use crate::errors::Error;
use crate::profile::PathId;
use crate::wire::{Reference, Text};

pub fn add_routes(api: Control) -> Control {
    api.route(routes!(list_operations), &[])
        .route(routes!(settle_operation), &[Cause::Conflict])
        .route(routes!(pay_code), &[Cause::NotFound, Cause::Conflict])
}

/// List operations
///
/// Across profiles, newest first. `total` counts all that match, so it tells how many payments were made.
#[utoipa::path(
    get, path = "/operations", tag = "operations", params(PageQuery, OperationFilter),
    responses((status = 200, body = OperationList, description = "A page of operations."))
)]
async fn list_operations(
    Owner(gateway, account): Owner,
    Params(page): Params<PageQuery>,
    Params(OperationFilter { kind, reference }): Params<OperationFilter>,
) -> Result<Json<OperationList>, Error> {
    let kinds = kind.map_or(Kind::OPERATIONS.to_vec(), |kind| vec![kind.0]);
    let reference = reference.as_ref().map(|field| field.0.as_str());
    let filter = Filter { reference, ..Filter::of(&kinds) };
    let page = gateway.operations(&account, &filter, page.into()).await?;
    Ok(Json(OperationList {
        total: gateway.count_operations(&account, &filter).await?,
        data: page
            .items
            .iter()
            .map(|each| Operation::of(&gateway, each))
            .collect::<Result<_, _>>()?,
        next_cursor: page.next_cursor,
    }))
}

/// Settle an operation
///
/// Ends its present wait as the payer or the bank would. `succeeded` also passes a 3DS challenge and
/// captures an authorization; on an undecided Pix or boleto it only makes it payable. On a charge it
/// settles every open transaction. A payout that expires fails.
#[utoipa::path(
    post, path = "/operations/{id}/settle", tag = "operations", request_body = Settlement,
    params(("id" = Uuid, Path, description = "The operation.")),
    responses((status = 200, body = Operation, description = "The operation as it is now."))
)]
async fn settle_operation(
    Owner(gateway, account): Owner,
    PathId(id): PathId,
    Body(settlement): Body<Settlement>,
) -> Result<Json<Operation>, Error> {
    Ok(Json(Operation::of(
        &gateway,
        &gateway.settle(&account, id, None, settlement.outcome).await?,
    )?))
}

/// Pay a code
///
/// Pays one of this account's BR Codes or boleto lines, as a banking app would.
#[utoipa::path(
    post, path = "/pay", tag = "operations", request_body = CodePayment,
    responses((status = 200, body = Operation, description = "The operation that it paid."))
)]
async fn pay_code(
    Owner(gateway, account): Owner,
    Body(payment): Body<CodePayment>,
) -> Result<Json<Operation>, Error> {
    Ok(Json(Operation::of(&gateway, &gateway.pay_code(&account, &payment.code.0).await?)?))
}

/// The kinds of resource that are operations, which a card token and a 3DS session are not.
#[derive(Serialize, Deserialize)]
#[serde(try_from = "String")]
struct OperationKind(Kind);

impl TryFrom<String> for OperationKind {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let kind = name.parse().ok().filter(|kind| Kind::OPERATIONS.contains(kind));
        let names = || Kind::OPERATIONS.map(Kind::as_str).join(", ");
        kind.map(Self).ok_or_else(|| format!("must be one of {}", names()))
    }
}

impl ToSchema for OperationKind {}

impl PartialSchema for OperationKind {
    fn schema() -> RefOr<Schema> {
        let description =
            "A `charge` holds any number of `transaction`s, so filter by kind to count payments.";
        let names = Kind::OPERATIONS.map(Kind::as_str);
        Object::builder()
            .schema_type(Type::String)
            .description(Some(description))
            .enum_values(Some(names))
            .into()
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct OperationFilter {
    /// Only those of this kind.
    kind: Option<OperationKind>,
    /// In `pix`, the key. A transaction has its charge's, and a refund its payment's.
    #[param(inline)]
    reference: Option<Reference>,
}

/// How the wait ends.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({ "outcome": "succeeded" })))]
struct Settlement {
    outcome: SettlementOutcome,
}

/// What a payer would scan or type.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CodePayment {
    /// A BR Code, or a boleto's line or barcode.
    code: Text,
}

/// A payment, refund or payout of any profile.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Operation {
    id: Uuid,
    /// As its profile's answers spell it. A path of this API takes either.
    public_id: String,
    profile: String,
    kind: OperationKind,
    /// In its profile's own words. `standing` says the same in one vocabulary for all.
    status: &'static str,
    standing: Standing,
    amount_cents: i64,
    /// Its ISO 4217 code, such as `BRL`.
    currency: String,
    #[schema(required)]
    reference: Option<String>,
    /// A transaction's charge, or a refund's payment.
    #[schema(required)]
    parent_id: Option<Uuid>,
    /// The journal entry of the request that made it.
    request_id: Uuid,
    /// The payer's page, while a Pix, boleto, 3DS challenge or card form waits for them.
    #[schema(required)]
    payer_url: Option<String>,
    created_at: DateTime<Utc>,
}

impl Operation {
    fn of(gateway: &Gateway, resource: &Resource) -> Result<Self, Failure> {
        let meta = resource.meta();
        let (status, amount) =
            resource.status().zip(resource.amount()).ok_or_else(Failure::internal)?;
        let profile = gateway.profile(&meta.profile)?;
        Ok(Self {
            id: meta.id,
            public_id: profile.public_id_of(resource),
            profile: meta.profile.clone(),
            kind: OperationKind(resource.kind()),
            status: profile.status_name_of(resource).ok_or_else(Failure::internal)?,
            standing: status.standing(),
            amount_cents: amount.cents(),
            currency: amount.currency().into(),
            reference: meta.merchant.reference.clone(),
            parent_id: resource.parent_id(),
            request_id: meta.request_id,
            payer_url: resource
                .payment()
                .filter(|_| status.awaits_payer())
                .map(|each| gateway.view(Occasion::Lookup).payer_url(each)),
            created_at: meta.created_at,
        })
    }
}

/// A page of operations, newest first.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct OperationList {
    /// All that match, on every page.
    total: i64,
    data: Vec<Operation>,
    /// Null on the last page.
    #[schema(required)]
    next_cursor: Option<Uuid>,
}
