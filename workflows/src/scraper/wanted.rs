//! The pages that `fill` wants a new copy of, and fetching them.

use hashbrown::HashMap;
use linkweave_crawl_core::Crawl;
use linkweave_pages::Url;

use super::journal::Journal;
use super::names::identity;
use super::note::{Note, NoteOutcome};
use super::policy::{Collector, Goal};
use super::runs::{Page, Site};
use super::scope::Scope;
use super::selection::Found;
use crate::Result;

/// A page of which a new copy is wanted.
pub(super) struct Wanted {
    /// The position of its site in the folder.
    pub site: usize,
    /// The position of its run in that site.
    pub run: usize,
    pub id: u64,
    pub url: String,
    pub depth: u32,
    /// The position of the saved page that stands for it, so that it is not fetched.
    pub saved: Option<usize>,
}

impl Wanted {
    pub fn new(site: usize, page: &Page, saved: Option<usize>) -> Self {
        Self {
            site,
            run: page.run,
            id: page.id,
            url: identity(&page.note.url),
            depth: page.note.depth,
            saved,
        }
    }

    fn scope<'a>(&self, sites: &'a [Site]) -> &'a Scope {
        &sites[self.site].runs[self.run].record.scope
    }

    /// Its new HTML and note. It gives `None` if the page was never requested.
    pub fn copy(&self, sites: &[Site], journal: &Journal) -> Result<Option<(String, Note)>> {
        let admits = |url: &str| self.depth == 0 || self.scope(sites).admits(url) || journal.is_wall(url);
        Ok(match Found::at(&self.url, self.depth, journal, admits) {
            None => Some((String::new(), Note::out_of_scope())),
            Some(found) if found.note.outcome == NoteOutcome::OverBudget => None,
            Some(found) => Some((found.html(journal)?, found.note)),
        })
    }
}

/// The pages that share a task.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Group {
    site: usize,
    run: usize,
    is_seeds: bool,
}

/// Queues the pages. Each run has a task for its seeds, and one for its other pages.
pub(super) fn start<'a>(
    pages: impl Iterator<Item = &'a Wanted>,
    sites: &'a [Site],
    collector: &mut Collector<'a>,
    crawl: &mut Crawl,
) -> Result<()> {
    let mut tasks = HashMap::new();
    for page in pages {
        let Ok(url) = Url::parse(&page.url) else { continue };
        let group = Group {
            site: page.site,
            run: page.run,
            is_seeds: page.depth == 0,
        };
        if !tasks.contains_key(&group) {
            let goal = Goal {
                scope: page.scope(sites),
                area: 0,
                seeds: &[],
                starts_anywhere: group.is_seeds,
            };
            tasks.insert(group, collector.add_task(goal, crawl)?);
        }
        crawl.start(tasks[&group], url)?;
    }
    Ok(())
}
