//! The usual crawl: from some start pages, within one scope.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use hashbrown::HashSet;
use linkweave_lru::page_url;
use linkweave_pages::{Capture, Response, WarcFile, without_credentials};
use url::Url;

use super::crawler::Crawler;
use crate::crawl::{Budget, Crawl, Lead, Policy, Tally, Task, TaskId, Visit, usual_reach};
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
///     for link in capture.document().into_iter().flat_map(|page| &page.links) {
///         println!("{} -> {}", capture.url, link.url);
///     }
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

/// What became of one URL in a [`ScopedCrawl`].
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Fetched<'a> {
    /// The answer.
    pub capture: &'a Capture,
    /// Its number, by which [`Crawl::depth`] knows it. It is `None` for a wall outside the scope.
    pub page: Option<PageId>,
    /// Whether it is a shortener's own page, such as "no such link", whose links are no part of the crawl.
    pub is_discarded: bool,
}

/// How a [`ScopedCrawl`] ended.
#[non_exhaustive]
pub struct Ending {
    /// The crawl, which knows each page's depth and where its redirects lead.
    pub crawl: Crawl,
    /// Whether it was stopped before it was done.
    pub is_stopped: bool,
    /// Why the WARC file could not be written, which stops a crawl.
    pub warc_fault: Option<linkweave_pages::Error>,
}

impl<S: Fn(&Url) -> bool> ScopedCrawl<S> {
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

    /// Whether to work out each page's text [as it is fetched](Crawler::reading_text), for a caller that needs it.
    pub fn reading_text(self, reads_text: bool) -> Self {
        Self { reads_text, ..self }
    }

    /// Crawls to the end, and gives a capture for each URL tried, in the order of the URLs. All are held in memory.
    pub fn captures(self, options: Options) -> Result<Vec<Capture>, Error> {
        let mut captures = BTreeMap::new();
        let keep = |fetched: Fetched<'_>| {
            captures.insert(fetched.capture.url.clone(), fetched.capture.clone());
        };
        match self.run(options, keep, |_| ControlFlow::Continue(()))?.warc_fault {
            Some(fault) => Err(fault.into()),
            None => Ok(captures.into_values().collect()),
        }
    }

    /// Gives `keep` each capture as it comes. If a URL comes again, its later capture is the true one.
    ///
    /// `watch` is called many times a second, and may stop the crawl with a break. This blocks, as [`Crawler::run`] does.
    pub fn run(
        self,
        options: Options,
        keep: impl FnMut(Fetched<'_>),
        watch: impl Fn(Tally) -> ControlFlow<()>,
    ) -> Result<Ending, Error> {
        let Self {
            start_pages,
            in_scope,
            is_strict,
            reads_text,
        } = self;
        let options = options.vouch_for(start_pages.iter().cloned());
        let crawler = Crawler::new(&options, &start_pages)?.reading_text(reads_text);
        let warc = match options.warc_path() {
            Some(path) => WarcFile::open(path, &|| watch(Tally::default()).is_break())?,
            None => WarcFile::default(),
        };
        let given = start_pages
            .iter()
            .map(|url| page_url(without_credentials(url.clone())))
            .collect();
        let mut policy = InScope {
            given,
            in_scope,
            is_strict,
            keep,
            warc,
        };
        let mut task = Some(Task {
            start_pages,
            budget: Budget::PerSite,
        });
        let mut is_stopped = false;
        let crawl = crawler.run(&mut policy, |policy, crawl| {
            if let Some(task) = task.take() {
                crawl.add_task(task)?;
            }
            is_stopped = policy.warc.has_failed() || watch(crawl.tally()).is_break();
            Ok(if is_stopped {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            })
        })?;
        Ok(Ending {
            crawl,
            is_stopped,
            warc_fault: policy.warc.finish().err(),
        })
    }
}

struct InScope<S, K> {
    /// The start pages.
    given: HashSet<Url>,
    in_scope: S,
    is_strict: bool,
    keep: K,
    warc: WarcFile,
}

impl<S: Fn(&Url) -> bool, K: FnMut(Fetched<'_>)> Policy for InScope<S, K> {
    fn reach(&self, lead: Lead<'_>) -> Reach {
        // A start page may set a cookie and send the visitor back to itself.
        if lead.is_redirect && self.given.contains(lead.to) {
            return Reach::InScope;
        }
        usual_reach(lead.to, || (self.in_scope)(lead.to))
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
