//! Which gateways are running. Work that lasts records its gateway's id, and the view
//! `running_gateways` then tells work that goes on from work that died with its gateway.

use std::sync::LazyLock;

use sqlx::postgres::PgListener;
use uuid::Uuid;

/// Sets these advisory locks apart from all others. The view has the same number.
const LOCK_CLASS: i32 = 5_590_362;

static GATEWAY_ID: LazyLock<i32> =
    LazyLock::new(|| (Uuid::new_v4().as_fields().0 >> 1).cast_signed());

/// It is new in each process.
pub(crate) fn gateway_id() -> i32 {
    *GATEWAY_ID
}

/// The lock is shared, since the server may still have this gateway's last connection.
pub(crate) async fn announce(connection: &mut PgListener) -> sqlx::Result<()> {
    let query =
        sqlx::query!("SELECT FROM pg_advisory_lock_shared($1, $2)", LOCK_CLASS, gateway_id());
    query.execute(connection).await.map(drop)
}
