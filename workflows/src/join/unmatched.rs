//! The sites and accounts whose URLs match no prefix.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array};
use hashbrown::HashMap;
use linkweave_lru::write_actor;

use super::cells::{Found, RUN_URLS, UrlCells};
use super::{Join, Reason};
use crate::table::{Batch, Input, Request, Selection, Table, text_array};
use crate::{Job, Result};

/// The unmatched URLs of one actor.
struct Unmatched {
    count: i64,
    first_url: String,
}

type Actors = HashMap<String, Unmatched>;

impl Join {
    /// The [actors](linkweave_lru::actor) that have the most URLs that match no entity. Short links are included.
    ///
    /// The columns are `actor`, `count` and `example`. If `top` is given, the table has at most that many rows.
    ///
    /// # Errors
    ///
    /// Fails as [`table`](Self::table) does.
    pub fn unmatched(&self, urls: Input, top: Option<usize>, job: &Job) -> Result<Table> {
        let request = Request {
            needs_no_others: true,
            ..Request::default()
        };
        let (reader, plan) = self.open(urls, request, job)?;

        let work = |seen: &mut Actors, batch: Batch| {
            let cells = UrlCells::new(batch.cells.columns().iter(), self.options.in_text)?;
            let mut found = Vec::new();
            for row in 0..batch.cells.num_rows() {
                cells.read(row, &mut found);
                if found.len() >= RUN_URLS {
                    self.count_unmatched(&found, seen);
                    found.clear();
                }
            }
            self.count_unmatched(&found, seen);
            Ok(())
        };
        let mut actors = Actors::new();
        let selection = Selection {
            only: Some(&plan.url_columns),
            ..Selection::default()
        };
        reader.for_each_batch(selection, job, &work, &mut |seen| {
            for (actor, later) in seen.drain() {
                let known = actors.entry(actor).or_insert(Unmatched { count: 0, ..later });
                known.count += later.count;
            }
            Ok(())
        })?;
        table_of(actors, top)
    }

    fn count_unmatched(&self, found: &[Found<'_>], seen: &mut Actors) {
        let mut actor = String::new();
        for (url, outcome) in found.iter().zip(self.outcomes(found)) {
            actor.clear();
            let is_unmatched = matches!(Reason::of(&outcome), Reason::Unmatched | Reason::ShortLink);
            if !is_unmatched || write_actor(&url.text, &mut actor).is_err() {
                continue;
            }
            let first = || Unmatched {
                count: 0,
                first_url: url.text.to_string(),
            };
            seen.entry_ref(&actor).or_insert_with(first).count += 1;
        }
    }
}

fn table_of(actors: Actors, top: Option<usize>) -> Result<Table> {
    let mut rows: Vec<_> = actors.into_iter().collect();
    rows.sort_unstable_by(|(actor, urls), (other_actor, other_urls)| {
        other_urls.count.cmp(&urls.count).then_with(|| actor.cmp(other_actor))
    });
    rows.truncate(top.unwrap_or(usize::MAX));

    let counts: ArrayRef = Arc::new(Int64Array::from_iter_values(rows.iter().map(|(_, urls)| urls.count)));
    Table::from_columns([
        ("actor", text_array(rows.iter().map(|(actor, _)| actor))),
        ("count", counts),
        ("example", text_array(rows.iter().map(|(_, urls)| &urls.first_url))),
    ])
}
