//! `/v1/customers`.

use umavez_domain::Kind;
use umavez_gateway::Cause::{Declined, InvalidState};
use umavez_gateway::{DeleteCustomer, KeyUse, Route};
use umavez_http::context::{Reply, RequestContext};
use umavez_http::profile::{Api, Endpoint};
use umavez_http::route;
use utoipa::ToSchema;

use super::{answer, list, listing, post, run, show};
use crate::stripe::ids::PathText;
use crate::stripe::objects::{Customer, DeletedCustomer, List, PaymentMethod};
use crate::stripe::params::{
    CustomerMethodQuery, CustomerParams, CustomerQuery, ExpandQuery, Vault,
};

static CREATE: Endpoint = post("create_customer", false, &[Declined, InvalidState]);
static UPDATE: Endpoint = post("update_customer", false, &[InvalidState]);
static DELETE: Endpoint = Endpoint {
    route: Route {
        name: "delete_customer",
        moves_money: false,
        keys: KeyUse::Ignored,
        key_sources: &[],
        rule: "STR-1",
        answer,
    },
    causes: &[],
};

/// A customer, or what is left of one that was deleted.
#[derive(ToSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only documents an answer")]
enum StoredCustomer {
    Present(Box<Customer>),
    Deleted(DeletedCustomer),
}

pub fn add(api: Api) -> Api {
    api.endpoint(route!(create_customer), &CREATE)
        .route(route!(list_customers), &[])
        .route(route!(get_customer), &[])
        .endpoint(route!(update_customer), &UPDATE)
        .endpoint(route!(delete_customer), &DELETE)
        .route(route!(list_customer_payment_methods), &[])
}

/// Create a customer
///
/// If its `payment_method` is a card that is declined, no customer is made.
#[utoipa::path(
    post, path = "/v1/customers", tag = "customers",
    request_body(content = CustomerParams, examples(("with_card" = (value = json!({
        "email": "cliente@example.com", "name": "Cliente Teste", "payment_method": "pm_card_visa"
    }))))),
    responses((status = 200, body = Customer, description = "The customer."))
)]
async fn create_customer(context: &mut RequestContext) -> Reply {
    let vault = Vault::of(&context.active);
    run(context, |form: CustomerParams| form.command(None, &vault)).await
}

/// List customers
///
/// Newest first, without those that were deleted.
#[utoipa::path(
    get, path = "/v1/customers", tag = "customers", params(CustomerQuery),
    responses((status = 200, body = List<Customer>, description = "A page of customers."))
)]
async fn list_customers(context: &mut RequestContext) -> Reply {
    let asked = listing::<CustomerQuery>(context)?;
    list(context, Kind::Customer, "/v1/customers", asked).await
}

/// Retrieve a customer
///
/// One that was deleted is still a 200.
#[utoipa::path(
    get, path = "/v1/customers/{id}", tag = "customers",
    params(("id" = String, Path, description = "The customer."), ExpandQuery),
    responses((status = 200, body = StoredCustomer, description = "The customer."))
)]
async fn get_customer(context: &mut RequestContext) -> Reply {
    let path = PathText::of(context);
    show(context, Kind::Customer, path).await
}

/// Update a customer
///
/// What the form leaves out stays, and an empty value clears its field.
#[utoipa::path(
    post, path = "/v1/customers/{id}", tag = "customers",
    params(("id" = String, Path, description = "The customer.")),
    request_body(content = CustomerParams, examples(("rename" = (value = json!({ "name": "Cliente Nova" }))))),
    responses((status = 200, body = Customer, description = "The customer."))
)]
async fn update_customer(context: &mut RequestContext) -> Reply {
    let path = PathText::of(context);
    let (id, vault) = (path.id(Kind::Customer)?, Vault::of(&context.active));
    run(context, |form: CustomerParams| form.command(Some(id), &vault)).await
}

/// Delete a customer
///
/// Its payments stay, and its payment methods can pay no more.
#[utoipa::path(
    delete, path = "/v1/customers/{id}", tag = "customers",
    params(("id" = String, Path, description = "The customer.")),
    responses((status = 200, body = DeletedCustomer, description = "What is left of it."))
)]
async fn delete_customer(context: &mut RequestContext) -> Reply {
    let path = PathText::of(context);
    context.run_without_body(DeleteCustomer { id: path.id(Kind::Customer)? }).await
}

/// List a customer's payment methods
///
/// Newest first.
#[utoipa::path(
    get, path = "/v1/customers/{id}/payment_methods", tag = "customers",
    params(("id" = String, Path, description = "The customer."), CustomerMethodQuery),
    responses((status = 200, body = List<PaymentMethod>, description = "A page of methods."))
)]
async fn list_customer_payment_methods(context: &mut RequestContext) -> Reply {
    let path = PathText::of(context);
    let mut asked = listing::<CustomerMethodQuery>(context)?;
    asked.customer_id =
        Some(context.active.require(Kind::Customer, path.id(Kind::Customer)?).await?);
    list(context, Kind::PaymentMethod, &format!("/v1/customers/{}/payment_methods", path.0), asked)
        .await
}
