use std::ops::ControlFlow;

use url::Url;

use super::{Document, Response, Visit};
use crate::{Frontier, Reach};

/// The caller's decisions in a crawl. All are asked on the thread that runs it.
pub trait Policy {
    /// Whether a page may be fetched. It is asked once for each page, redirects' targets included.
    fn in_scope(&self, url: &Url) -> bool;

    /// What to do with links to a page: by default, short links are resolved, files are only recorded, and other
    /// pages are fetched if they are in scope.
    fn reach(&self, url: &Url) -> Reach {
        match () {
            () if linkweave_lru::is_short_link(url) => Reach::Pointer,
            () if !super::document::names_a_file(url) && self.in_scope(url) => Reach::InScope,
            () => Reach::Outside,
        }
    }

    /// Whether a link or a redirect from one page is a reason to fetch another, if its reach allows.
    fn follows(&self, _from: &Url, _to: &Url) -> bool {
        true
    }

    /// Whether a page that is not to be fetched may be requested all the same, when several pages redirect to it, to
    /// see whether it is a wall. If it is, it gets a [`Visit`]; else nothing of it is kept.
    fn may_inspect(&self, _url: &Url) -> bool {
        true
    }

    /// Whether the user gave a start page, whose host may then be at a private address.
    fn vouches_for(&self, _start_page: &Url) -> bool {
        true
    }

    /// What a page said in an earlier crawl, if that will do. It is then not requested and has no [`Visit`], but it
    /// counts against the budgets.
    fn recall(&mut self, _url: &Url, _depth: u32) -> Option<Recalled> {
        None
    }

    /// The one URL by which a page is known and requested: by default, less fragment, tracking parameters and
    /// session ids.
    fn identify(&self, url: Url) -> Url {
        linkweave_lru::page_url(url)
    }

    /// The site whose budget a page counts against: by default its registered domain, or its blog.
    fn site(&self, url: &Url) -> String {
        linkweave_lru::site(url)
    }

    /// Sees each response to a page's request, redirects and errors too, as for a [`Warc`](super::Warc).
    fn received(&mut self, _url: &Url, _response: &Response) {}

    /// Sees each redirect, between two pages' identities.
    fn redirected(&mut self, _from: &Url, _to: &Url) {}

    /// Sees each HTML page that was fetched.
    fn judge(&mut self, _url: &Url, _document: &Document) -> Verdict {
        Verdict { keep: true, follow: true }
    }

    /// Sees what became of each URL, after any retries, and after [`judge`](Self::judge) if it is a page.
    fn visited(&mut self, _visit: &Visit, _frontier: &Frontier) {}

    /// Sees where the crawl stands, before each [`tick`](Self::tick).
    fn survey(&mut self, _frontier: &Frontier) {}

    /// Pages to start from besides, asked for after each [`survey`](Self::survey).
    fn more_start_pages(&mut self) -> Vec<Url> {
        Vec::new()
    }

    /// Whether there may be more start pages later, so that the crawl must go on though it has nothing to do.
    fn has_more(&self) -> bool {
        false
    }

    /// Is called many times a second. A break ends the crawl, which gives what it has.
    fn tick(&mut self, _tally: Tally) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// A function of a URL is a policy that only has a scope.
impl<F: Fn(&Url) -> bool> Policy for F {
    fn in_scope(&self, url: &Url) -> bool {
        self(url)
    }
}

/// A page's answer, known from before.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Recalled {
    /// The links to follow.
    Links(Vec<Url>),
    /// Where it redirects.
    Redirect(Url),
}

/// What to do with a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Verdict {
    /// Whether its links are in the result.
    pub keep: bool,
    /// Whether its links are followed.
    pub follow: bool,
}

/// How far a crawl has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tally {
    /// URLs tried.
    pub done: usize,
    /// URLs known to be still to try.
    pub waiting: usize,
}
