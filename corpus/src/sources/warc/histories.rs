//! Finding a page's captures by date, however often it was captured.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use hashbrown::HashMap;

use crate::error::Result;
use crate::ids::CaptureId;
use crate::store::Db;
use crate::store::captures::CaptureRow;
use crate::view::pages::Pages;

/// A history with this many captures is kept in memory. A shorter one is read again each time.
const LONG: usize = 64;

/// The long histories, by URL.
#[derive(Default)]
pub(super) struct Histories(HashMap<String, History>);

#[derive(Default)]
struct History {
    by_time: BTreeMap<(i64, CaptureId), CaptureRow>,
    last_added: CaptureId,
}

impl Histories {
    /// A URL's captures in a span of time, the oldest first.
    pub fn during(
        &mut self,
        db: Db<'_>,
        pages: &mut Pages,
        url: &str,
        span: RangeInclusive<i64>,
    ) -> Result<Vec<CaptureRow>> {
        let mut history = self.0.remove(url).unwrap_or_default();
        for row in pages.captures_of(db, url, history.last_added)? {
            history.by_time.insert((row.summary.time, row.id), row);
            history.last_added = row.id;
        }
        let keys = (*span.start(), CaptureId::MIN)..=(*span.end(), CaptureId::MAX);
        let rows = history.by_time.range(keys).map(|(_, row)| *row).collect();
        if history.by_time.len() >= LONG {
            self.0.insert(url.to_owned(), history);
        }
        Ok(rows)
    }
}
