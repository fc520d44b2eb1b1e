//! The pages of each task. Two tasks that want one URL have a page each in the frontier, with a depth of its own.

use linkweave_lru::{registered_domain, site};
use url::Url;

use super::levels::Levels;
use super::policy::{Budget, Tally, TaskId, Visit};
use super::request::host_key;
use crate::error::Error;
use crate::frontier::{Frontier, Limits, PageId, Reach};

/// In the frontier, the names of a task's pages and sites begin with the task's number, in this many letters.
const MARK_LENGTH: usize = 6;

#[derive(Debug, Default)]
pub(super) struct Tasks {
    tasks: Vec<TaskState>,
    /// Holds one name at a time, so that looking a link up allocates nothing.
    name: String,
}

#[derive(Debug)]
struct TaskState {
    mark: String,
    budget: Budget,
    /// Only for a task that takes its pages in order.
    levels: Option<Levels>,
    /// Its sites in the frontier.
    sites: Vec<String>,
    done: usize,
    is_cancelled: bool,
}

impl Tasks {
    pub fn add(&mut self, budget: Budget, limits: &Limits) -> Result<TaskId, Error> {
        let task = self.tasks.len();
        let mark = format!("{task:0MARK_LENGTH$x}");
        if mark.len() > MARK_LENGTH {
            return Err(Error::TooManyPages);
        }
        let levels = (budget == Budget::InOrder).then(|| Levels::new(limits.depth, limits.pages_per_site));
        self.tasks.push(TaskState {
            mark,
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
        self.name.clone_from(&self.tasks[task].mark);
        self.name.push_str(url);
        frontier.find(&self.name)
    }

    /// The task's page of this `name`, which is added if it is new. The name is the URL, except for an inspection.
    pub fn page(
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
            Budget::PerSite => format!("{}{}", state.mark, site(url)),
            Budget::Whole if reach == Reach::Pointer => format!("{}short links", state.mark),
            Budget::Whole | Budget::InOrder => state.mark.clone(),
        };
        if !frontier.has_site(&site) {
            state.sites.push(site.clone());
        }
        let page = frontier.add(&self.name, host_key(url), &site, reach)?;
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
        let over_budget = state.levels.as_ref().map_or(0, Levels::over_budget);
        let mut tally = Tally {
            done: state.done,
            waiting: 0,
            over_budget,
        };
        for site in &state.sites {
            let account = frontier.account(site);
            tally.waiting += account.unfinished;
            tally.over_budget += account.over_budget;
        }
        tally
    }
}

/// A page's URL or a site's name, from what the frontier calls it.
pub(super) fn unmarked(name: &str) -> &str {
    &name[MARK_LENGTH..]
}

pub(super) fn visit(page: PageId, frontier: &Frontier) -> Visit {
    Visit {
        task: TaskId::from_str_radix(&frontier.url(page)[..MARK_LENGTH], 16).unwrap_or_default(),
        page: Some(page),
        depth: frontier.depth(page).unwrap_or_default(),
        is_pointer: frontier.reach(page) == Reach::Pointer,
    }
}
