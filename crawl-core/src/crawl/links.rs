//! Following a page's links and redirects, as far as the policy allows.

use hashbrown::HashMap;
use linkweave_pages::{Route, Step};
use url::Url;

use super::{Crawl, Outlink, Policy, TaskId, Visit, tasks};
use crate::error::Error;
use crate::frontier::{Answer, Frontier, PageId, Reach};

impl Crawl {
    /// Adds the pages that a page's links lead to, and returns those that the frontier is to follow now.
    ///
    /// A task that takes its pages in order holds them back until the next level, so none is returned for it.
    pub(super) fn follow_links<'u>(
        &mut self,
        visit: Visit,
        from: &Url,
        links: impl IntoIterator<Item = &'u Url>,
        policy: &impl Policy,
    ) -> Result<Vec<PageId>, Error> {
        if let Some(levels) = self.tasks.levels(visit.task)
            && !levels.goes_beyond(visit.depth)
        {
            return Ok(Vec::new());
        }

        let mut targets = Vec::new();
        for to in links {
            // Most links lead to pages that the task has already, and the policy need not be asked about those.
            let target = match self.known_page(visit.task, to) {
                Some(known) => Some(known),
                None => self.follow(Outlink::link(visit, from, to), policy)?,
            };
            targets.extend(target);
        }

        if let Some(levels) = self.tasks.levels_mut(visit.task)
            && let Some(page) = visit.page
        {
            levels.hold_links(page, targets);
            return Ok(Vec::new());
        }
        Ok(targets)
    }

    /// Adds the page that a redirect leads to, unless the policy does not follow it.
    pub(super) fn follow_redirect(
        &mut self,
        visit: Visit,
        from: &Url,
        to: &Url,
        policy: &impl Policy,
    ) -> Result<Option<PageId>, Error> {
        self.follow(Outlink::redirect(visit, from, to), policy)
    }

    /// In an archive, a redirect with no status leads to another spelling of the same page. The two count as one.
    pub(super) fn charge_spellings_once(&mut self, page: PageId, status: Option<u16>, target: PageId) {
        if self.is_of_an_archive() && status.is_none() {
            self.frontier.transfer_charge(page, target);
        }
    }

    /// For a task that takes its pages in order: queues the next level, if this page was the last of the present one.
    pub(super) fn open_next_level(&mut self, page: PageId) {
        let task = tasks::task_of(page, &self.frontier);
        // This is a loop, because redirects may already have led to all the pages of a level.
        while self.tally_of(task).waiting == 0
            && let Some(levels) = self.tasks.levels_mut(task)
        {
            let level = levels.advance(|page| end_of_redirects(page, &self.frontier, &self.steps));
            if level.is_empty() {
                break;
            }
            for &(page, depth) in level {
                self.frontier.start_at(page, depth);
            }
        }
    }

    /// The task's page for a URL. In a task that takes its pages in order, the page must have been met in some level.
    fn known_page(&mut self, task: TaskId, url: &Url) -> Option<PageId> {
        let page = self.tasks.find(task, url.as_str(), &self.frontier)?;
        match self.tasks.levels(task) {
            Some(levels) if !levels.has_met(page) => None,
            _ => Some(page),
        }
    }

    fn follow(&mut self, outlink: Outlink<'_>, policy: &impl Policy) -> Result<Option<PageId>, Error> {
        let reach = policy.reach(outlink);
        if reach == Reach::Outside {
            return Ok(None);
        }
        self.tasks
            .add_page(outlink.task, outlink.to, reach, &mut self.frontier)
            .map(Some)
    }
}

/// What the frontier is told of a redirect. One that is not followed is like a page with no link.
pub(super) fn redirect_answer(target: Option<PageId>) -> Answer<'static> {
    match target {
        Some(target) => Answer::Redirect(target),
        None => Answer::Links(&[]),
    }
}

/// The last page of the redirects that a page's own task followed from it. `None` if they end at a wall or in a loop.
fn end_of_redirects(page: PageId, frontier: &Frontier, steps: &HashMap<String, Step<String>>) -> Option<PageId> {
    let url_of = |page| tasks::url_of(page, frontier);
    let step_from = |page| match (steps.get(url_of(page)), frontier.redirect_target(page)) {
        (Some(Step::Redirect(_, status)), Some(target)) => Step::Redirect(target, *status),
        _ => Step::End,
    };
    let route = Route::follow(page, step_from, url_of);
    if route.is_loop() || route.wall().is_some() {
        None
    } else {
        Some(route.last())
    }
}
