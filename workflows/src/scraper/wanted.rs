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

pub(super) struct Wanted {
    /// The positions of its site, and of its run there.
    pub site: usize,
    pub run: usize,
    pub id: u64,
    pub url: String,
    pub depth: u32,
    /// The position of the saved page that stands for it, so that it is not fetched.
    pub by_hand: Option<usize>,
}

impl Wanted {
    pub fn new(site: usize, page: &Page, by_hand: Option<usize>) -> Self {
        Self {
            site,
            run: page.place.0,
            id: page.id,
            url: identity(&page.note.url),
            depth: page.note.depth,
            by_hand,
        }
    }

    fn scope<'a>(&self, sites: &'a [Site]) -> &'a Scope {
        &sites[self.site].runs[self.run].record.scope
    }

    /// Its HTML and its note, if it was asked.
    pub fn copy(&self, sites: &[Site], journal: &Journal) -> Result<Option<(String, Note)>> {
        let admits = |url: &str| self.depth == 0 || self.scope(sites).admits(url) || journal.is_wall(url);
        Ok(match Found::at(&self.url, self.depth, journal, admits) {
            None => Some((String::new(), Note::out_of_scope())),
            Some(found) if found.note.outcome == NoteOutcome::OverBudget => None,
            Some(found) => Some((found.html(journal)?, found.note)),
        })
    }
}

/// Queues the pages in random order. Each run has a task for its seeds, and one for its other pages.
pub(super) fn start<'a>(
    mut pages: Vec<&Wanted>,
    sites: &'a [Site],
    collector: &mut Collector<'a>,
    crawl: &mut Crawl,
) -> Result<()> {
    fastrand::shuffle(&mut pages);
    let mut tasks = HashMap::new();
    for page in pages {
        let Ok(url) = Url::parse(&page.url) else { continue };
        let group = (page.site, page.run, page.depth == 0);
        if !tasks.contains_key(&group) {
            let goal = Goal {
                scope: page.scope(sites),
                area: 0,
                seeds: &[],
                starts_anywhere: page.depth == 0,
            };
            tasks.insert(group, collector.add_task(goal, crawl)?);
        }
        crawl.start(tasks[&group], url)?;
    }
    Ok(())
}
