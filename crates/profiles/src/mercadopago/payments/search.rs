//! Searching payments.

use serde::{Deserialize, Serialize};
use umavez_domain::{Kind, Method, numeric_id};
use umavez_gateway::{self as gateway, Answer, Failure, Filter, PaymentDate};
use umavez_http::context::{Reply, RequestContext, statuses_shown_as};
use umavez_http::wire::{integer_field, text_field};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::{Payment, PaymentStatus};
use crate::mercadopago::errors::not_implemented;
use crate::mercadopago::fields::ExternalReference;
use crate::mercadopago::methods::{MethodId, MethodType};
use crate::mercadopago::search::{self, DEFAULT_LIMIT, Direction, Found, Offset, SearchDate};

integer_field!(PaymentLimit(u16), min = 1, max = 1000, { "default": DEFAULT_LIMIT }, in_query = true);

/// Search payments
///
/// A filter that is not listed is refused. A payment whose request is still running is not found.
#[utoipa::path(
    get, path = "/v1/payments/search", tag = "payments", params(PaymentQuery),
    responses((status = 200, body = PaymentSearch, description = "A page of payments."))
)]
pub async fn search_payments(context: &mut RequestContext) -> Reply {
    let query: PaymentQuery = context.query()?;
    let (methods, statuses) =
        (query.methods()?, statuses_shown_as(query.status, PaymentStatus::of));
    let limit = query.limit.map_or(DEFAULT_LIMIT, |limit| limit.0);
    let offset = query.offset.map_or(0, |offset| offset.0);
    let filter = Filter {
        statuses: statuses.as_deref(),
        reference: query.external_reference.as_ref().map(|reference| reference.0.as_str()),
        methods: methods.as_deref(),
        oldest_first: query.criteria != Some(Direction::Desc),
        offset,
        payment_search: gateway::PaymentSearch {
            id: query.id.map(|id| id.0),
            dated_by: query.range.map(|date| date.0).unwrap_or_default(),
            sorted_by: query.sort.map(|date| date.0).unwrap_or_default(),
        },
        ..Filter::of(&[Kind::PaymentIntent])
    };
    let dates = [query.begin_date.as_ref(), query.end_date.as_ref()];
    let Found { items, total } = search::find(context, filter, dates, limit).await?;
    let view = context.active.lookup_view();
    let results = items.iter().filter_map(|each| Payment::of(each, view)).collect();
    let body = PaymentSearch { paging: PaymentPaging { total, limit, offset }, results };
    Ok(Answer::json(200, &body).showing(items.iter().chain(super::shown_refunds(view))))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct PaymentQuery {
    /// Only the payment with this id.
    #[param(inline)]
    id: Option<PaymentId>,
    /// Only those with exactly this reference.
    #[param(inline)]
    external_reference: Option<ExternalReference>,
    /// Only those with this status.
    status: Option<PaymentStatus>,
    /// Only `pix`, or only `bolbradesco`.
    #[param(inline)]
    payment_method_id: Option<MethodId>,
    /// Only those of this type.
    #[param(inline)]
    payment_type_id: Option<MethodType>,
    /// Only those dated from this time on.
    #[param(inline)]
    begin_date: Option<SearchDate>,
    /// Only those dated up to this time.
    #[param(inline)]
    end_date: Option<SearchDate>,
    /// The date that `begin_date` and `end_date` are about. By default, `date_created`.
    #[param(inline)]
    range: Option<DateName>,
    /// What the results are sorted by. Those that lack the date come last.
    #[param(inline)]
    sort: Option<DateName>,
    /// Oldest first by default.
    #[param(inline)]
    criteria: Option<Direction>,
    /// How many at most.
    #[param(inline)]
    limit: Option<PaymentLimit>,
    /// How many to pass over.
    #[param(inline)]
    offset: Option<Offset>,
}

/// Ids rise with time, and money is released when its payment is approved.
const DATES: [(&str, PaymentDate); 5] = [
    ("date_created", PaymentDate::Created),
    ("id", PaymentDate::Created),
    ("date_last_updated", PaymentDate::Updated),
    ("date_approved", PaymentDate::Paid),
    ("money_release_date", PaymentDate::Paid),
];

text_field!(DateName(PaymentDate), max = 40, { "enum": DATES.map(|(name, _)| name) }, parse = |text| {
    let date = DATES.into_iter().find(|(name, _)| *name == text).map(|(_, date)| date);
    date.ok_or_else(|| format!("must be one of {}", DATES.map(|(name, _)| name).join(", ")))
});

// A number that is no id becomes the nil UUID, which finds nothing.
text_field!(PaymentId(Uuid), max = 20, { "pattern": "^[0-9]+$" }, parse = |text| {
    text.parse::<u128>().map_err(|_| "must be the number of a payment")?;
    Ok(numeric_id::parse(text).unwrap_or_default())
});

impl PaymentQuery {
    fn methods(&self) -> Result<Option<Vec<Method>>, Failure> {
        let by_id = self.payment_method_id.as_ref().map(|MethodId((_, method))| *method);
        if by_id.is_some_and(Method::uses_card) {
            return Err(not_implemented("payment_method_id", "a search by card brand"));
        }
        Ok(match (by_id, self.payment_type_id.as_ref().map(|kind| kind.0)) {
            (Some(one), Some(other)) if one != other => Some(Vec::new()),
            (one, other) => one.or(other).map(|method| vec![method]),
        })
    }
}

/// A page of payments.
#[derive(Serialize, ToSchema)]
pub struct PaymentSearch<'a> {
    paging: PaymentPaging,
    results: Vec<Payment<'a>>,
}

/// Where the page lies among all that were found.
#[derive(Serialize, ToSchema)]
struct PaymentPaging {
    total: i64,
    limit: u16,
    offset: u32,
}
