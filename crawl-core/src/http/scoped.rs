//! The usual crawl: from some start pages, within one scope.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::ControlFlow;

use hashbrown::HashSet;
use linkweave_lru::page_url;
use linkweave_pages::{Capture, Response, WarcFile, without_credentials};
use url::Url;

use super::crawler::Crawler;
use crate::crawl::{Budget, Crawl, Outlink, Policy, Tally, Task, TaskId, Visit, usual_reach};
use crate::error::Error;
use crate::frontier::{PageId, Reach};
use crate::options::Options;

/// A crawl from some start pages, within one scope.
///
/// Short links are resolved, and links to files are not requested. For several scopes at once, or another rule for
/// what to follow, give a [`Policy`] to a [`Crawler`].
///
/// ```no_run
/// use linkweave_crawl_core::{Options, ScopedCrawl, Url};
///
/// let start = Url::parse("https://example.org/")?;
/// let in_scope = |url: &Url| url.host_str() == Some("example.org");
/// for capture in ScopedCrawl::new(vec![start], in_scope).captures(Options::new().depth(2))? {
///     println!("{}: {}", capture.url, capture.outcome().name());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
pub struct ScopedCrawl<S> {
    start_pages: Vec<Url>,
    in_scope: S,
    is_strict: bool,
    reads_text: bool,
}

/// It does not show the start pages, which may hold passwords.
impl<S> fmt::Debug for ScopedCrawl<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScopedCrawl")
            .field("is_strict", &self.is_strict)
            .field("reads_text", &self.reads_text)
            .finish_non_exhaustive()
    }
}

/// The result for one URL in a [`ScopedCrawl`].
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Fetched<'a> {
    /// What the URL answered, or why it did not.
    pub capture: &'a Capture,
    /// The page's id, for [`Crawl::depth`]. It is `None` for a wall outside the scope.
    pub page: Option<PageId>,
    /// Whether this is a link shortener's own page, such as "no such link". Its links are no part of the crawl.
    pub is_discarded: bool,
}

/// How a [`ScopedCrawl`] ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct CrawlSummary {
    /// The crawl, which knows each page's depth and where its redirects lead.
    pub crawl: Crawl,
    /// Whether the crawl was stopped before it was done.
    pub is_stopped: bool,
    /// Why the WARC file could not be written, if it could not. Such an error stops the crawl.
    pub warc_error: Option<linkweave_pages::Error>,
}

impl<S: Fn(&Url) -> bool> ScopedCrawl<S> {
    /// Describes a crawl. `in_scope` says whether a page that a link leads to is to be fetched.
    ///
    /// The start pages are fetched whatever the scope, and are [vouched for](Options::vouch_for).
    pub fn new(start_pages: Vec<Url>, in_scope: S) -> Self {
        Self {
            start_pages,
            in_scope,
            is_strict: false,
            reads_text: false,
        }
    }

    /// Whether to request no page outside the scope, not even [to see whether it is a wall](Policy::may_inspect).
    pub fn strict(self, is_strict: bool) -> Self {
        Self { is_strict, ..self }
    }

    /// Whether to extract each page's text [as it is fetched](Crawler::reading_text), for a caller that needs it.
    pub fn reading_text(self, reads_text: bool) -> Self {
        Self { reads_text, ..self }
    }

    /// Crawls to the end, and returns a capture for each URL that was tried, sorted by URL.
    ///
    /// All captures are held in memory. For a large crawl, use [`run`](Self::run).
    ///
    /// # Errors
    ///
    /// Those of [`run`](Self::run), and also [`Error::File`] if the WARC file cannot be written.
    pub fn captures(self, options: Options) -> Result<Vec<Capture>, Error> {
        let mut captures = BTreeMap::new();
        let keep = |fetched: Fetched<'_>| {
            captures.insert(fetched.capture.url.clone(), fetched.capture.clone());
        };
        let summary = self.run(options, keep, |_| ControlFlow::Continue(()))?;
        match summary.warc_error {
            Some(error) => Err(error.into()),
            None => Ok(captures.into_values().collect()),
        }
    }

    /// Crawls, and gives each capture to `keep` as it comes. If a URL comes again, its later capture is the true one.
    ///
    /// `watch` is called many times a second, and can stop the crawl by returning a break. This blocks, as
    /// [`Crawler::run`] does.
    ///
    /// # Errors
    ///
    /// Those of [`Crawler::new`] and [`Crawler::run`], and [`Error::File`] if the WARC file cannot be opened. A page
    /// that fails is no error: its capture says what happened.
    pub fn run(
        self,
        options: Options,
        keep: impl FnMut(Fetched<'_>),
        watch: impl Fn(Tally) -> ControlFlow<()>,
    ) -> Result<CrawlSummary, Error> {
        let options = options.vouch_for(self.start_pages.iter().cloned());
        let crawler = Crawler::new(&options, &self.start_pages)?.reading_text(self.reads_text);
        let warc = match options.warc_path() {
            Some(path) => WarcFile::open(path, &|| watch(Tally::default()).is_break())?,
            None => WarcFile::default(),
        };
        let mut policy = ScopePolicy {
            start_pages: self
                .start_pages
                .iter()
                .map(|url| page_url(without_credentials(url.clone())))
                .collect(),
            in_scope: self.in_scope,
            is_strict: self.is_strict,
            keep,
            warc,
        };

        let mut pending_task = Some(Task::new(self.start_pages, Budget::PerSite));
        let mut is_stopped = false;
        let crawl = crawler.run(&mut policy, |policy, crawl| {
            if let Some(task) = pending_task.take() {
                crawl.add_task(task)?;
            }
            is_stopped = policy.warc.has_failed() || watch(crawl.tally()).is_break();
            Ok(if is_stopped {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            })
        })?;
        Ok(CrawlSummary {
            crawl,
            is_stopped,
            warc_error: policy.warc.finish().err(),
        })
    }
}

struct ScopePolicy<S, K> {
    start_pages: HashSet<Url>,
    in_scope: S,
    is_strict: bool,
    keep: K,
    warc: WarcFile,
}

impl<S: Fn(&Url) -> bool, K: FnMut(Fetched<'_>)> Policy for ScopePolicy<S, K> {
    fn reach(&self, outlink: Outlink<'_>) -> Reach {
        // A start page may set a cookie and send the visitor back to itself.
        if outlink.is_redirect && self.start_pages.contains(outlink.to) {
            return Reach::InScope;
        }
        usual_reach(outlink.to, || (self.in_scope)(outlink.to))
    }

    fn keep(&mut self, visit: Visit, capture: &mut Capture) -> bool {
        let is_discarded = visit.is_pointer && capture.document().is_some() && !(self.in_scope)(&capture.url);
        (self.keep)(Fetched {
            capture,
            page: visit.page,
            is_discarded,
        });
        !is_discarded
    }

    fn may_inspect(&self, _: TaskId, url: &Url) -> bool {
        !self.is_strict || (self.in_scope)(url)
    }

    fn received(&mut self, url: &Url, capture: &Capture, response: &Response) {
        self.warc.add(url, capture, response);
    }
}
