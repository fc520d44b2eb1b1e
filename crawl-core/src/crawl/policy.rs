//! The caller's part in a crawl, and the values that the two exchange.

use linkweave_pages::{Capture, Response, names_a_file};
use url::Url;

use crate::frontier::{PageId, Reach};

/// A task's id. Tasks are numbered from 0 in the order in which they were added.
pub type TaskId = usize;

/// What the setting `max_pages` counts in a task.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Budget {
    /// It counts the pages of each registered domain, or of each hosted blog.
    PerSite,
    /// It counts all the task's pages together. Short links have a separate budget of the same size.
    Whole,
    /// It counts the start pages and the links that are followed. Redirects are free, and start pages are fetched even
    /// past the budget.
    ///
    /// The task ends each depth before it begins the next, and takes links in the order of their pages. So the order of
    /// the answers changes neither which pages are fetched nor [their order](crate::Crawl::pages_in_order).
    InOrder,
}

/// One part of a crawl, with its own start pages, scope, depths and budget. All tasks share each host's pace.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Task {
    /// The pages to begin with. They are fetched whatever the scope.
    pub start_pages: Vec<Url>,
    /// What `max_pages` counts.
    pub budget: Budget,
}

impl Task {
    /// Makes a task, to be given to [`Crawl::add_task`](crate::Crawl::add_task).
    pub fn new(start_pages: Vec<Url>, budget: Budget) -> Self {
        Self { start_pages, budget }
    }
}

/// A link or a redirect that a task has met.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outlink<'a> {
    /// The task that met it.
    pub task: TaskId,
    /// The page that links or redirects.
    pub from: &'a Url,
    /// The depth of that page.
    pub depth: u32,
    /// The page that it leads to.
    pub to: &'a Url,
    /// Whether it is a redirect.
    pub is_redirect: bool,
}

impl<'a> Outlink<'a> {
    pub(super) fn link(visit: Visit, from: &'a Url, to: &'a Url) -> Self {
        Self {
            task: visit.task,
            from,
            depth: visit.depth,
            to,
            is_redirect: false,
        }
    }

    pub(super) fn redirect(visit: Visit, from: &'a Url, to: &'a Url) -> Self {
        Self {
            is_redirect: true,
            ..Self::link(visit, from, to)
        }
    }
}

/// A page's turn in a task.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Visit {
    /// The task that the page belongs to.
    pub task: TaskId,
    /// The page's id in the crawl. It is `None` for a wall outside the task, which was only inspected.
    pub page: Option<PageId>,
    /// The fewest clicks known so far from one of the task's start pages. A shorter path may be found later.
    pub depth: u32,
    /// Whether the page is requested only to learn where it leads, as a short link is.
    pub is_pointer: bool,
}

/// A page's answer that the policy already has.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cached {
    /// The links to follow.
    Links(Vec<Url>),
    /// Where the page redirects, and with what HTTP status.
    Redirect(Url, Option<u16>),
}

/// How far a task or a crawl has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// The URLs that were tried.
    pub done: usize,
    /// The URLs that are known and still to be tried.
    pub waiting: usize,
    /// The URLs that were not tried because a budget had run out.
    pub over_budget: usize,
}

/// The caller's part in a crawl: which links to follow, and what to do with each capture.
///
/// All methods are called on the thread that runs the crawl.
pub trait Policy {
    /// Says whether a task follows a link or a redirect. Most policies pass their scope to [`usual_reach`].
    fn reach(&self, outlink: Outlink<'_>) -> Reach;

    /// Takes a URL's capture, after any retries. Returns whether its links are to be followed.
    ///
    /// A page may come again, if its redirects set a cookie and then led back to it. The later capture is the true one.
    fn keep(&mut self, visit: Visit, capture: &mut Capture) -> bool;

    /// Says whether a page outside a task may be requested, to see whether it is a wall such as a login form.
    ///
    /// This is asked when several pages redirect to it. A wall is [kept](Self::keep), and any other page is forgotten.
    fn may_inspect(&self, _task: TaskId, _url: &Url) -> bool {
        true
    }

    /// Gives a page's earlier answer, if that is good enough.
    ///
    /// The page is then neither requested nor kept, but it counts towards the budgets. When two tasks want a page at
    /// once, this is called for the second after the first has kept the page.
    fn cached(&mut self, _visit: Visit, _url: &Url) -> Option<Cached> {
        None
    }

    /// Sees each response to a page's request, including errors and retries, as a WARC file needs them.
    ///
    /// The response of a page that was only inspected is seen only if the page is a wall.
    fn received(&mut self, _url: &Url, _capture: &Capture, _response: &Response) {}
}

/// The usual rule for a link. A short link is resolved, and a file such as a PDF is not fetched. Any other page is
/// fetched if it is in scope.
pub fn usual_reach(url: &Url, is_in_scope: impl FnOnce() -> bool) -> Reach {
    if linkweave_lru::is_short_link(url) {
        Reach::Pointer
    } else if !names_a_file(url) && is_in_scope() {
        Reach::InScope
    } else {
        Reach::Outside
    }
}
