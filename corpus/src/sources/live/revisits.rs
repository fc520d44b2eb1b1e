//! The stored pages that a refresh, or a crawl of an archive, asks for though no link leads to them any more.
//!
//! A site that takes a page down takes its links away too. Without this, the page would never be found to be gone.

use hashbrown::HashMap;
use linkweave_crawl_core::{ArchiveTarget, Crawl, TaskId};
use linkweave_pages::Url;

use super::recorder::Recorder;
use super::task::JobTask;
use crate::error::Result;
use crate::ids::{CaptureId, PageId, Slot};
use crate::store::{self, Db};
use crate::view::View;
use crate::view::judge::read_copy;

/// Gives each job the pages of its entity that have been read. For an archive, those are the pages that had been read
/// by its date.
pub(super) fn list(view: &mut View, db: Db<'_>, tasks: &mut [JobTask], archive: Option<&ArchiveTarget>) -> Result<()> {
    view.catch_up(db)?;
    let mut by_slot: HashMap<_, _> = tasks.iter_mut().map(|task| (task.slot, &mut task.to_revisit)).collect();
    let copies = match archive {
        None => view.pages.copies().collect(),
        Some(archive) => copies_at(view, db, archive.at, |slot| by_slot.contains_key(&slot))?,
    };
    for (page, copy) in copies {
        if let Some(pages) = by_slot.get_mut(&view.pages.owner(page)) {
            pages.push((page, copy));
        }
    }
    Ok(())
}

/// The pages of some entities that counted at a time, whatever later crawls have found of them.
fn copies_at(
    view: &mut View,
    db: Db<'_>,
    time: i64,
    is_chosen: impl Fn(Slot) -> bool,
) -> Result<Vec<(PageId, CaptureId)>> {
    let all = 0..view.pages.count() as PageId;
    let pages: Vec<_> = all
        .filter(|&page| is_chosen(view.pages.owner(page)) && view.pages.has_captures(page))
        .collect();
    let judge = view.pages.judge(db, &pages)?;
    let mut copies = Vec::new();
    for page in pages {
        let until_then = judge
            .history(page)
            .into_iter()
            .filter(|capture| capture.summary.time <= time);
        copies.extend(read_copy(until_then).map(|copy| (page, copy.id)));
    }
    Ok(copies)
}

/// For each job that has followed all its links, queues the pages that they missed.
pub(super) fn start(recorder: &mut Recorder, crawl: &mut Crawl) -> Result<()> {
    let depth = recorder.config.plan.settings.depth;
    for id in 0..recorder.tasks.len() {
        let task = &recorder.tasks[id];
        if task.to_revisit.is_empty() || crawl.tally_of(id).waiting > 0 {
            continue;
        }
        // A site that gave no page is down, or is refusing us. An archive may have its other pages all the same.
        let is_archived = recorder.config.plan.settings.archive.is_some();
        if (task.counts.pages > 0 || task.has_met_removal || is_archived) && !task.has_ended {
            let urls = recorder
                .session
                .read_quietly(|view, db| missed(view, db, &task.to_revisit, depth, is_archived))?;
            queue(recorder, crawl, id, urls)?;
        }
        recorder.tasks[id].to_revisit = Vec::new();
    }
    Ok(())
}

/// The pages that still have their old copy, and were found no deeper than `depth`. A page saved by hand has no depth.
///
/// In an archive, today's copy tells nothing. There the crawl itself skips the pages that it has already asked for.
fn missed(
    view: &mut View,
    db: Db<'_>,
    pages: &[(PageId, CaptureId)],
    depth: u32,
    is_archived: bool,
) -> Result<Vec<Url>> {
    view.catch_up(db)?;
    let mut urls = Vec::new();
    for &(page, copy) in pages {
        let was_refreshed = !is_archived && view.pages.copy(page) != Some(copy);
        if was_refreshed {
            continue;
        }
        if store::captures::details(db, copy)?
            .depth
            .is_some_and(|own| own <= depth)
        {
            view.pages.load_urls(db, [page])?;
            urls.extend(Url::parse(view.pages.url(page)));
        }
    }
    Ok(urls)
}

fn queue(recorder: &Recorder, crawl: &mut Crawl, task: TaskId, urls: Vec<Url>) -> Result<()> {
    for url in urls.into_iter().filter(|url| recorder.may_fetch(task, url)) {
        crawl.add_leaf(task, url)?;
    }
    Ok(())
}
