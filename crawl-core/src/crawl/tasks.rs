//! The pages of each task.
//!
//! Two tasks that want the same URL each have their own page in the frontier, with its own depth. To keep them apart,
//! the frontier's names for pages and sites begin with the task's id.

use linkweave_lru::{registered_domain, site};
use url::Url;

use super::levels::Levels;
use super::policy::{Budget, Tally, TaskId};
use super::request::host_key;
use crate::error::Error;
use crate::frontier::{Frontier, Limits, PageId, Reach};

/// A task's prefix is its id, in this many hexadecimal digits.
const PREFIX_LENGTH: usize = 6;

#[derive(Debug, Default)]
pub(super) struct Tasks {
    tasks: Vec<TaskState>,
    /// The last name that was looked up. The buffer is reused, so that looking a link up allocates nothing.
    name_buffer: String,
}

#[derive(Debug)]
struct TaskState {
    prefix: String,
    budget: Budget,
    /// Only a task that takes its pages in order has levels.
    levels: Option<Levels>,
    /// The frontier's names for the task's sites.
    sites: Vec<String>,
    done: usize,
    is_cancelled: bool,
}

impl Tasks {
    pub fn add(&mut self, budget: Budget, limits: &Limits) -> Result<TaskId, Error> {
        let task = self.tasks.len();
        let prefix = format!("{task:0PREFIX_LENGTH$x}");
        if prefix.len() > PREFIX_LENGTH {
            return Err(Error::TooManyTasks);
        }
        let levels = (budget == Budget::InOrder).then(|| Levels::new(limits.depth, limits.pages_per_site));
        self.tasks.push(TaskState {
            prefix,
            budget,
            levels,
            sites: Vec::new(),
            done: 0,
            is_cancelled: false,
        });
        Ok(task)
    }

    pub fn ids(&self) -> std::ops::Range<TaskId> {
        0..self.tasks.len()
    }

    pub fn find(&mut self, task: TaskId, url: &str, frontier: &Frontier) -> Option<PageId> {
        self.name_buffer.clone_from(&self.tasks[task].prefix);
        self.name_buffer.push_str(url);
        frontier.find(&self.name_buffer)
    }

    /// Adds a page to a task if it is new there, and returns its id.
    pub fn add_page(
        &mut self,
        task: TaskId,
        url: &Url,
        reach: Reach,
        frontier: &mut Frontier,
    ) -> Result<PageId, Error> {
        self.add_named_page(task, url.as_str(), url, reach, frontier)
    }

    /// Adds a page under a name that may differ from its URL, as that of an inspection does.
    pub fn add_named_page(
        &mut self,
        task: TaskId,
        name: &str,
        url: &Url,
        reach: Reach,
        frontier: &mut Frontier,
    ) -> Result<PageId, Error> {
        if let Some(page) = self.find(task, name, frontier) {
            return Ok(page);
        }

        let state = &mut self.tasks[task];
        let site = match state.budget {
            Budget::PerSite => format!("{}{}", state.prefix, site(url)),
            Budget::Whole if reach == Reach::Pointer => format!("{}short links", state.prefix),
            Budget::Whole | Budget::InOrder => state.prefix.clone(),
        };
        if !frontier.has_site(&site) {
            state.sites.push(site.clone());
        }

        // `find` has left the name, with its prefix, in the buffer.
        let page = frontier.add(&self.name_buffer, host_key(url), &site, reach)?;
        frontier.set_domain(frontier.host_of(page), registered_domain(url))?;
        Ok(page)
    }

    pub fn levels(&self, task: TaskId) -> Option<&Levels> {
        self.tasks[task].levels.as_ref()
    }

    pub fn levels_mut(&mut self, task: TaskId) -> Option<&mut Levels> {
        self.tasks[task].levels.as_mut()
    }

    pub fn count_done(&mut self, task: TaskId) {
        self.tasks[task].done += 1;
    }

    pub fn cancel(&mut self, task: TaskId) {
        self.tasks[task].is_cancelled = true;
    }

    pub fn is_cancelled(&self, task: TaskId) -> bool {
        self.tasks[task].is_cancelled
    }

    pub fn tally(&self, task: TaskId, frontier: &Frontier) -> Tally {
        let state = &self.tasks[task];
        let mut tally = Tally {
            done: state.done,
            waiting: 0,
            over_budget: state.levels.as_ref().map_or(0, Levels::over_budget),
        };
        for site in &state.sites {
            let progress = frontier.site_progress(site);
            tally.waiting += progress.unfinished;
            tally.over_budget += progress.over_budget;
        }
        tally
    }
}

/// A page's URL or a site's name, from the frontier's name for it.
pub(super) fn without_task_prefix(name: &str) -> &str {
    &name[PREFIX_LENGTH..]
}

pub(super) fn url_of(page: PageId, frontier: &Frontier) -> &str {
    without_task_prefix(frontier.url(page))
}

pub(super) fn task_of(page: PageId, frontier: &Frontier) -> TaskId {
    TaskId::from_str_radix(&frontier.url(page)[..PREFIX_LENGTH], 16).unwrap_or_default()
}
