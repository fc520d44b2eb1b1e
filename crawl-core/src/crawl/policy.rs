//! What a crawl and its caller say to each other.

use linkweave_pages::{Capture, Response, names_a_file};
use url::Url;

use crate::frontier::{PageId, Reach};

/// A task's number. Tasks count from 0 in the order in which they were added.
pub type TaskId = usize;

/// What the setting `max_pages` counts in a task.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Budget {
    /// The pages of each registered domain, or of each hosted blog.
    PerSite,
    /// All its pages. Its short links have a budget of their own.
    Whole,
    /// Its start pages, which are fetched even past the budget, and the links that it follows. Redirects are free.
    ///
    /// The task ends each depth before it begins the next, and takes links in the order of their pages. So the pages
    /// that the budget pays for, and [their order](crate::Crawl::pages_in_order), do not depend on that of the answers.
    InOrder,
}

/// One part of a crawl, with start pages, a scope, depths and a budget of its own. All tasks share each host's pace.
#[derive(Debug, Clone)]
pub struct Task {
    /// They are fetched whatever the scope.
    pub start_pages: Vec<Url>,
    /// What `max_pages` counts.
    pub budget: Budget,
}

/// A link or a redirect that a task has met.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Lead<'a> {
    /// The task.
    pub task: TaskId,
    /// The page that has it.
    pub from: &'a Url,
    /// That page's depth.
    pub depth: u32,
    /// The page that it leads to.
    pub to: &'a Url,
    /// Whether it is a redirect.
    pub is_redirect: bool,
}

/// A page's turn in a task.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Visit {
    /// The task.
    pub task: TaskId,
    /// The page in the crawl. It is `None` for a wall outside the task, which was only inspected.
    pub page: Option<PageId>,
    /// The fewest clicks known so far from one of the task's start pages. A shorter path may turn up later.
    pub depth: u32,
    /// Whether it was asked only where it leads, as a short link is.
    pub is_pointer: bool,
}

/// A page's answer, known from before.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Recalled {
    /// The links to follow.
    Links(Vec<Url>),
    /// Where it redirects, and with what status.
    Redirect(Url, Option<u16>),
}

/// How far a task or a crawl has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// The URLs that were tried.
    pub done: usize,
    /// The URLs that are known to be still to try.
    pub waiting: usize,
    /// The URLs that a budget left untried.
    pub over_budget: usize,
}

/// The caller's part in a crawl: a scope, and what to do with each capture. All is asked on the thread that runs it.
pub trait Policy {
    /// Whether a task follows a link or a redirect. Most policies pass their scope to [`usual_reach`].
    fn reach(&self, lead: Lead<'_>) -> Reach;

    /// Takes what became of a URL, after any retries, and says whether its links are to be followed.
    ///
    /// A page may come again, if its redirects set a cookie and then led back to it. The later capture is the true one.
    fn keep(&mut self, visit: Visit, capture: &mut Capture) -> bool;

    /// Whether a page outside a task may be requested all the same, when several pages redirect to it, to see whether
    /// it is a wall. If it is one, it is [kept](Self::keep). Otherwise nothing of it is.
    fn may_inspect(&self, _task: TaskId, _url: &Url) -> bool {
        true
    }

    /// What a page said before, if that will do. It is then neither requested nor kept, but the budgets pay for it.
    ///
    /// When two tasks want a page at once, the second is asked this after the first has kept it.
    fn recall(&mut self, _visit: Visit, _url: &Url) -> Option<Recalled> {
        None
    }

    /// Sees each response to a page's request, errors and retries too, as a WARC file needs them. A page that was only
    /// inspected is seen if it is a wall.
    fn received(&mut self, _url: &Url, _capture: &Capture, _response: &Response) {}
}

/// Short links are resolved, files are only recorded, and other pages are fetched if they are in scope.
pub fn usual_reach(url: &Url, is_in_scope: impl FnOnce() -> bool) -> Reach {
    if linkweave_lru::is_short_link(url) {
        Reach::Pointer
    } else if !names_a_file(url) && is_in_scope() {
        Reach::InScope
    } else {
        Reach::Outside
    }
}
