//! Who is behind the URLs that no prefix matches.

use std::sync::Arc;

use arrow_array::Int64Array;
use hashbrown::HashMap;
use linkweave_lru::write_actor;

use super::cells::{Found, RUN_URLS, UrlCells};
use super::{Join, Reason};
use crate::table::{Batch, Input, Request, Selection, Table, text_array};
use crate::{Job, Result};

/// For each actor, how many URLs it has, and the first.
type Actors = HashMap<String, (i64, String)>;

impl Join {
    /// The [actors](linkweave_lru::actor) with the most URLs that match no entity, short links included: `actor`,
    /// `count` and `example`. Only the first `top` are given, if that is set.
    pub fn unmatched(&self, urls: Input, top: Option<usize>, job: &Job) -> Result<Table> {
        let (reader, plan) = self.open(
            urls,
            Request {
                needs_no_others: true,
                ..Request::default()
            },
            job,
        )?;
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
            for (actor, (count, example)) in seen.drain() {
                actors.entry(actor).or_insert((0, example)).0 += count;
            }
            Ok(())
        })?;
        let mut rows: Vec<_> = actors
            .into_iter()
            .map(|(actor, (count, example))| (-count, actor, example))
            .collect();
        rows.sort_unstable();
        rows.truncate(top.unwrap_or(usize::MAX));
        Table::from_columns([
            ("actor", text_array(rows.iter().map(|(_, actor, _)| actor))),
            (
                "count",
                Arc::new(Int64Array::from_iter_values(rows.iter().map(|(count, ..)| -count))) as _,
            ),
            ("example", text_array(rows.iter().map(|(.., example)| example))),
        ])
    }

    fn count_unmatched(&self, found: &[Found<'_>], seen: &mut Actors) {
        let mut actor = String::new();
        for (url, outcome) in found.iter().zip(self.outcomes(found)) {
            actor.clear();
            if matches!(Reason::of(&outcome), Reason::Unmatched | Reason::ShortLink)
                && write_actor(&url.text, &mut actor).is_ok()
            {
                seen.entry_ref(&actor).or_insert_with(|| (0, url.text.to_string())).0 += 1;
            }
        }
    }
}
