//! Lists run newest first. Ids are UUIDv7, so the last id of a page is the cursor to the next.

use uuid::Uuid;

#[derive(Clone, Copy, Debug)]
pub struct Paging {
    pub cursor: Option<Uuid>,
    pub limit: u16,
}

impl Paging {
    pub(crate) fn before(self) -> Uuid {
        self.cursor.unwrap_or(Uuid::max())
    }

    /// One more than the limit, to learn whether there is a next page.
    pub(crate) fn rows(self) -> i64 {
        i64::from(self.limit) + 1
    }

    pub(crate) fn cut<T>(
        self,
        rows: impl IntoIterator<Item = T>,
        id: impl Fn(&T) -> Uuid,
    ) -> Page<T> {
        let mut items = Vec::from_iter(rows);
        let more = items.len() > self.limit.into();
        items.truncate(self.limit.into());
        Page { next_cursor: items.last().filter(|_| more).map(id), items }
    }
}

#[derive(Debug)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub next_cursor: Option<Uuid>,
}
