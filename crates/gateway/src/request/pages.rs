//! Lists for an API with cursors. Its client goes on from the last item that it got, so a page that
//! is too large can end early and need not be refused.

use umavez_domain::Resource;
use umavez_postgres::StoreError;
use uuid::Uuid;

use super::ActiveRequest;
use crate::{Failure, Filter, Page, Paging, Semaphores, Target};

/// An account reads this many expanded pages at once, since each may fill a page's memory twice.
static EXPANDING: Semaphores<Uuid> = Semaphores::new(2);

impl ActiveRequest {
    /// As [`ActiveRequest::list`], with fewer items than the limit if those are all that fit.
    pub async fn list_what_fits(
        &mut self,
        filter: &Filter<'_>,
        mut paging: Paging,
    ) -> Result<Page<Resource>, Failure> {
        self.begin_list(filter).await?;
        let _turn = match self.expand.is_empty() {
            true => None,
            false => EXPANDING.of(self.account.id).acquire_owned().await.ok(),
        };
        loop {
            match self.read_page(filter, paging).await {
                // A page of one is never too large.
                Err(StoreError::PageTooLarge) => paging.limit = paging.limit.div_ceil(4),
                page => return Ok(page?),
            }
        }
    }

    /// Whether the account has this resource, even as one that was deleted.
    pub async fn has(&self, target: Target) -> Result<bool, Failure> {
        Ok(self.visible(target.id, &[target.kind]).await?.is_some())
    }
}
