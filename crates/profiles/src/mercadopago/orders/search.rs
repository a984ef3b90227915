//! Searching orders.

use serde::{Deserialize, Serialize};
use umavez_domain::Kind;
use umavez_gateway::{Answer, Failure, Filter};
use umavez_http::context::{Reply, RequestContext, statuses_shown_as};
use umavez_http::input::invalid;
use umavez_http::wire::integer_field;
use utoipa::{IntoParams, ToSchema};

use super::{Order, OrderStatus};
use crate::mercadopago::errors::not_implemented;
use crate::mercadopago::fields::ExternalReference;
use crate::mercadopago::payments;
use crate::mercadopago::search::{self, DEFAULT_LIMIT, Direction, Found, Offset, SearchDate};

integer_field!(OrderLimit(u16), min = 1, max = 100, { "default": DEFAULT_LIMIT }, in_query = true);
integer_field!(PageNumber(u32), min = 1, max = 100, {}, in_query = true);

/// Search orders
///
/// A filter that is not listed is refused. An order whose request is still running is not found.
#[utoipa::path(
    get, path = "/v1/orders", tag = "orders", params(OrderQuery),
    responses((status = 200, body = OrderSearch, description = "A page of orders."))
)]
pub async fn search_orders(context: &mut RequestContext) -> Reply {
    let query: OrderQuery = context.query()?;
    if matches!(query.status, Some(OrderStatus::Created | OrderStatus::ActionRequired)) {
        return Err(not_implemented("status", "a search for created or action_required"));
    }
    let ((limit, offset), statuses) =
        (query.page()?, statuses_shown_as(query.status, OrderStatus::of));
    let filter = Filter {
        statuses: statuses.as_deref(),
        reference: query.external_reference.as_ref().map(|reference| reference.0.as_str()),
        oldest_first: query.sort_order == Some(Direction::Asc),
        offset,
        ..Filter::of(&[Kind::Charge])
    };
    let dates = [Some(&query.begin_date), Some(&query.end_date)];
    let Found { items, total } = search::find(context, filter, dates, limit).await?;
    let view = context.active.lookup_view();
    let paging = OrderPaging {
        total: total.to_string(),
        total_pages: total.unsigned_abs().div_ceil(limit.into()).to_string(),
        limit: limit.to_string(),
        offset: offset.to_string(),
    };
    let body = OrderSearch {
        data: items.iter().filter_map(|each| Order::of(each, view)).collect(),
        paging,
    };
    Ok(Answer::json(200, &body).showing(items.iter().chain(payments::shown_refunds(view))))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct OrderQuery {
    /// Only those made from this time on.
    #[param(inline, example = "NOW-30DAYS")]
    begin_date: SearchDate,
    /// Only those made up to this time.
    #[param(inline, example = "NOW")]
    end_date: SearchDate,
    /// Only those with exactly this reference.
    #[param(inline)]
    external_reference: Option<ExternalReference>,
    /// Only those with this status. `created` and `action_required` are refused.
    status: Option<OrderStatus>,
    /// Every order here is `online`.
    #[serde(rename = "type")]
    #[param(inline, rename = "type")]
    _type: Option<OrderType>,
    /// What the results are sorted by.
    #[serde(rename = "sort_by")]
    #[param(inline, rename = "sort_by")]
    _sort_by: Option<OrderSort>,
    /// Newest first by default.
    #[param(inline)]
    sort_order: Option<Direction>,
    /// From 1.
    #[param(inline)]
    page: Option<PageNumber>,
    /// How many at most.
    #[param(inline)]
    page_size: Option<OrderLimit>,
    /// In place of `page_size`.
    #[param(inline)]
    limit: Option<OrderLimit>,
    /// In place of `page`.
    #[param(inline)]
    offset: Option<Offset>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum OrderType {
    Online,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum OrderSort {
    CreatedDate,
}

impl OrderQuery {
    /// The limit and the offset. The Node SDK pages by number, and the Python one by offset.
    fn page(&self) -> Result<(u16, u32), Failure> {
        let limit = self.page_size.as_ref().or(self.limit.as_ref());
        let limit = limit.map_or(DEFAULT_LIMIT, |limit| limit.0);
        match (&self.page, &self.offset) {
            (Some(_), Some(_)) => Err(invalid("offset", "cannot be given with page")),
            (Some(page), None) => Ok((limit, (page.0 - 1) * u32::from(limit))),
            (None, offset) => Ok((limit, offset.as_ref().map_or(0, |offset| offset.0))),
        }
    }
}

/// A page of orders.
#[derive(Serialize, ToSchema)]
pub struct OrderSearch<'a> {
    data: Vec<Order<'a>>,
    paging: OrderPaging,
}

/// Where the page lies among all that were found. Each is a number in a string.
#[derive(Serialize, ToSchema)]
struct OrderPaging {
    total: String,
    total_pages: String,
    limit: String,
    offset: String,
}
