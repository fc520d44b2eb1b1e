//! A whole crawl with no I/O: the frontier, robots.txt, redirects and retries.
//!
//! This file has the [`Crawl`] and what its user asks of it. `dispatch` turns the frontier's work into requests,
//! `replies` turns replies into captures, and `links` follows what those lead to.

mod dispatch;
mod in_flight;
mod inspection;
mod levels;
mod links;
mod load;
mod policy;
mod replies;
mod request;
mod retries;
mod returns;
mod robots;
mod rules;
mod tasks;

use std::cmp::Reverse;
use std::fmt;
use std::time::SystemTime;

use hashbrown::HashMap;
use linkweave_lru::{is_short_link, page_url};
use linkweave_pages::{Route, Step, without_credentials};
use url::Url;

use crate::archive::ArchiveTarget;
use crate::error::Error;
use crate::frontier::{Frontier, PageId, Reach};
use crate::settings::Settings;
use in_flight::InFlight;
use inspection::Inspections;
use levels::Levels;
use load::HostLoad;
pub use policy::{Budget, Cached, Outlink, Policy, Tally, Task, TaskId, Visit, usual_reach};
#[cfg(feature = "http")]
pub(crate) use request::Received;
pub use request::{Reply, Request};
use retries::Retries;
use returns::Returns;
use robots::Robots;
use tasks::{Tasks, without_task_prefix};

/// A crawl that opens no socket and reads no clock.
///
/// A driver asks it for the [`next`](Self::next) request, makes that request, and [hands back](Self::handle_reply) the
/// reply. When there is no more to do, the driver calls [`end`](Self::end). Times are durations since any fixed moment.
///
/// # Panics
///
/// Methods panic on a task or a page that this crawl did not give.
pub struct Crawl {
    frontier: Frontier,
    tasks: Tasks,
    robots: Robots,
    load: HostLoad,
    retries: Retries,
    in_flight: InFlight,
    returns: Returns,
    inspections: Inspections,
    /// The URLs that redirected or were walls.
    steps: HashMap<String, Step<String>>,
    /// What each short link answered, for other tasks that meet it.
    short_links: HashMap<String, Cached>,
    /// How many captures the policy has been given.
    done: usize,
    /// In a crawl of an archive, the date that is asked for.
    archive_time: Option<SystemTime>,
}

/// It shows only how far the crawl has come.
impl fmt::Debug for Crawl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crawl")
            .field("tally", &self.tally())
            .finish_non_exhaustive()
    }
}

impl Crawl {
    /// Makes a crawl with no task yet.
    ///
    /// # Errors
    ///
    /// [`Error::BadOption`] if a setting is out of range.
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        settings.check()?;
        Ok(Self {
            frontier: Frontier::new(settings.limits()),
            tasks: Tasks::default(),
            robots: Robots::new(settings),
            load: HostLoad::default(),
            retries: Retries::default(),
            in_flight: InFlight::default(),
            returns: Returns::default(),
            inspections: Inspections::default(),
            steps: HashMap::new(),
            short_links: HashMap::new(),
            done: 0,
            archive_time: settings.archive.as_ref().map(ArchiveTarget::time_asked),
        })
    }

    /// Adds a task. This can be done at any time.
    ///
    /// # Errors
    ///
    /// [`Error::TooManyTasks`] or [`Error::TooManyPages`] if the crawl is full.
    pub fn add_task(&mut self, task: Task) -> Result<TaskId, Error> {
        let id = self.tasks.add(task.budget, self.frontier.limits())?;
        for url in task.start_pages {
            self.start(id, url)?;
        }
        Ok(id)
    }

    /// Gives a task another start page.
    ///
    /// # Errors
    ///
    /// [`Error::TooManyPages`] if the crawl is full.
    pub fn start(&mut self, task: TaskId, url: Url) -> Result<(), Error> {
        let url = page_url(without_credentials(url));
        let reach = if is_short_link(&url) {
            Reach::Pointer
        } else {
            Reach::InScope
        };
        let page = self.tasks.add_page(task, &url, reach, &mut self.frontier)?;
        if let Some(levels) = self.tasks.levels_mut(task) {
            levels.start(page);
            self.frontier.exempt_site_of(page);
        }
        self.frontier.start(page);
        Ok(())
    }

    /// Gives a task a page at its greatest depth, so that the page is fetched but its links are not followed.
    ///
    /// This does nothing to a page that has had its turn.
    ///
    /// # Errors
    ///
    /// [`Error::TooManyPages`] if the crawl is full.
    pub fn add_leaf(&mut self, task: TaskId, url: Url) -> Result<(), Error> {
        let url = page_url(without_credentials(url));
        let page = self.tasks.add_page(task, &url, Reach::InScope, &mut self.frontier)?;
        self.frontier.start_at(page, self.frontier.limits().depth);
        Ok(())
    }

    /// Makes no more requests for a task.
    pub fn cancel(&mut self, task: TaskId) {
        self.tasks.cancel(task);
    }

    /// How far the whole crawl has come.
    ///
    /// The count of pages over budget is always 0 here. [`over_budget`](Self::over_budget) gives it for each site.
    pub fn tally(&self) -> Tally {
        Tally {
            done: self.done,
            waiting: self.frontier.unfinished(),
            over_budget: 0,
        }
    }

    /// How far a task has come. The task has ended once nothing is waiting.
    pub fn tally_of(&self, task: TaskId) -> Tally {
        self.tasks.tally(task, &self.frontier)
    }

    /// The sites that a budget cut short, each with the number of known pages that were left. The largest comes first.
    pub fn over_budget(&self) -> Vec<(&str, usize)> {
        let mut counts = Vec::new();
        for (site, progress) in self.frontier.sites() {
            if progress.over_budget > 0 {
                counts.push((without_task_prefix(site), progress.over_budget));
            }
        }
        counts.sort_by_key(|&(site, count)| (Reverse(count), site));
        counts
    }

    /// The fewest clicks known to a page from a start page of its task.
    pub fn depth(&self, page: PageId) -> Option<u32> {
        self.frontier.depth(page)
    }

    /// The pages that a task with [`Budget::InOrder`] has taken so far, each with its depth.
    ///
    /// The start pages come first, and then the others in the order of the links. Pages that only a redirect led to are
    /// left out.
    pub fn pages_in_order(&self, task: TaskId) -> impl Iterator<Item = (&str, u32)> {
        let pages = self.tasks.levels(task).map(Levels::pages).unwrap_or_default();
        pages
            .iter()
            .map(|&(page, depth)| (tasks::url_of(page, &self.frontier), depth))
    }

    /// Where a URL leads, by the redirects that this crawl has met.
    pub fn route<'a>(&'a self, url: &'a str) -> Route<&'a str> {
        let step_from = |url| match self.steps.get(url) {
            Some(step) => step.as_ref().map(String::as_str),
            None => Step::End,
        };
        Route::follow(url, step_from, |url| url)
    }

    fn is_of_an_archive(&self) -> bool {
        self.archive_time.is_some()
    }

    fn parsed_url(&self, page: PageId) -> Option<Url> {
        Url::parse(tasks::url_of(page, &self.frontier)).ok()
    }

    fn visit(&self, page: PageId) -> Visit {
        Visit {
            task: tasks::task_of(page, &self.frontier),
            page: Some(page),
            depth: self.frontier.depth(page).unwrap_or_default(),
            is_pointer: self.frontier.reach(page) == Reach::Pointer,
        }
    }
}
