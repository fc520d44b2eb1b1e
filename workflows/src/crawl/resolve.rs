//! Where short links lead.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use arrow_array::builder::LargeStringBuilder;
use arrow_array::{Array, ArrayRef};
use hashbrown::HashMap;
use linkweave_crawl_core::{Budget, Crawler, Options, Outlink, Policy, Reach, Task, Visit};
use linkweave_lru::{is_short_link, page_url, parse, unwrapped};
use linkweave_pages::{Capture, Redirect, Route, Step, Url, without_credentials};
use linkweave_prefix_trie::UrlMatcher;

use super::cache::Cache;
use super::progress::CrawlProgress;
use crate::job::{counted, grouped};
use crate::table::{Texts, as_text};
use crate::warning::Cases;
use crate::{ArgumentFault, Case, Error, Job, Result, WarningKind};

/// A column with its short links resolved.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Resolved {
    /// The same values, with each short link that could be resolved replaced by where it leads.
    pub urls: ArrayRef,
    /// How many links were resolved.
    pub summary: ResolveSummary,
}

/// The counts of a call to [`resolve`]. It displays as one line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct ResolveSummary {
    /// The distinct short links in the column.
    pub short_links: usize,
    /// How many of those were resolved.
    pub resolved: usize,
    /// Whether the job was cancelled before every link had been asked.
    pub interrupted: bool,
}

impl fmt::Display for ResolveSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short_links = counted(self.short_links as u64, "distinct short link");
        write!(f, "{} of {short_links} resolved", grouped(self.resolved as u64))?;
        if self.interrupted {
            f.write_str("; interrupted")?;
        }
        Ok(())
    }
}

/// Asks shorteners where a column's links lead. A link that is sent to a wall, such as a login, is not resolved.
///
/// The pages that the links lead to are not requested. The exception is a page that may be a wall, because several
/// links are sent to it by temporary redirects.
///
/// `shorteners` are prefixes to treat as shorteners, besides the known ones. Each answer is added to `cache` as it
/// comes, and is not asked for again. If the job is cancelled, the result has the answers so far.
///
/// # Errors
///
/// Fails if a shortener's prefix or an option cannot be used, or if the options name a web archive. It also fails if
/// `cache` cannot be written, is in use, or is some other kind of file. A link that fails is only a warning.
pub fn resolve(
    chunks: &[ArrayRef],
    shorteners: &[String],
    cache: Option<&Path>,
    options: Options,
    job: &Job,
) -> Result<Resolved> {
    let mut resolver = Resolver::new(shorteners, cache)?;
    let texts = chunks.iter().map(|chunk| as_text(chunk)).collect::<Result<Vec<_>>>()?;
    let short_links = resolver.short_links_in(&texts);

    let mut unknown: Vec<_> = short_links
        .values()
        .filter(|url| resolver.destination(url).is_none())
        .cloned()
        .collect();
    unknown.sort_unstable();
    let interrupted = resolver.ask(unknown, options, job)?.is_break();
    if let (Some(error), Some(cache)) = (resolver.cache_error.take(), cache) {
        return Err(Error::io(cache.display(), error));
    }
    resolver.warn_of_failures(job);

    let ends: HashMap<_, _> = short_links
        .iter()
        .filter_map(|(&text, url)| Some((text, resolver.destination(url)?)))
        .collect();
    Ok(Resolved {
        urls: replace_links(chunks, &texts, &ends),
        summary: ResolveSummary {
            short_links: short_links.len(),
            resolved: ends.len(),
            interrupted,
        },
    })
}

/// One column of all the chunks, in which each text that has an end is replaced by it.
fn replace_links(chunks: &[ArrayRef], texts: &[Texts], ends: &HashMap<&str, &str>) -> ArrayRef {
    let mut urls = LargeStringBuilder::new();
    for (chunk, texts) in chunks.iter().zip(texts) {
        let nulls = chunk.logical_nulls();
        for (row, text) in texts.iter().enumerate() {
            if nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
                urls.append_null();
            } else {
                urls.append_value(ends.get(text).copied().unwrap_or(text));
            }
        }
    }
    Arc::new(urls.finish())
}

struct Resolver {
    shorteners: UrlMatcher,
    /// The redirects and the walls that are known, from the cache or from this call.
    steps: HashMap<String, Step<String>>,
    /// The links that this call asked, each with its error if it had one.
    asked: BTreeMap<String, Option<String>>,
    /// For pages that may yet turn out to be walls, the links that were sent to each and are in the cache.
    doubtful: HashMap<Url, Vec<String>>,
    cache: Option<Cache>,
    cache_error: Option<io::Error>,
}

impl Resolver {
    fn new(shorteners: &[String], cache: Option<&Path>) -> Result<Self> {
        let shorteners = UrlMatcher::new(shorteners).map_err(ArgumentFault::UnreadablePrefix)?;
        let (steps, cache) = cache.map(Cache::open).transpose()?.unzip();
        let steps = steps.unwrap_or_default();
        Ok(Self {
            shorteners,
            steps,
            asked: BTreeMap::new(),
            doubtful: HashMap::new(),
            cache,
            cache_error: None,
        })
    }

    /// Each distinct text that is a short link, with the URL to ask for.
    fn short_links_in<'a>(&self, chunks: &'a [Texts]) -> HashMap<&'a str, Url> {
        let mut short_links = HashMap::new();
        for text in chunks.iter().flat_map(Texts::iter) {
            let Ok(url) = parse(text) else { continue };
            // A short form such as `youtu.be/ID` is resolved by unwrapping it, with no request.
            let was_short = is_short_link(&url);
            let url = unwrapped(url);
            if was_short || self.is_short(&url) {
                short_links.insert(text, page_url(without_credentials(url)));
            }
        }
        short_links
    }

    /// Requests the links. It gives `Break` if it was stopped before it had asked them all.
    fn ask(&mut self, links: Vec<Url>, options: Options, job: &Job) -> Result<ControlFlow<()>> {
        super::refuse_archive(&options)?;
        let options = options.depth(0).max_pages(None).vouch_for(links.iter().cloned());
        let crawler = Crawler::new(&options, &links)?;
        let progress = CrawlProgress::new("resolving", job);
        let mut task = Some(Task::new(links, Budget::PerSite));
        let mut flow = ControlFlow::Continue(());
        crawler.run(self, |resolver, crawl| {
            if let Some(task) = task.take() {
                crawl.add_task(task)?;
            }
            flow = if resolver.cache_error.is_some() {
                ControlFlow::Break(())
            } else {
                progress.update(crawl.tally())
            };
            Ok(flow)
        })?;
        Ok(flow)
    }

    fn is_short(&self, url: &Url) -> bool {
        is_short_link(url) || self.shorteners.find_live(url.as_str()).is_some()
    }

    fn route<'a>(&'a self, url: &'a str) -> Route<&'a str> {
        let step = |url| {
            self.steps
                .get(url)
                .map_or(Step::End, |step| step.as_ref().map(String::as_str))
        };
        Route::follow(url, step, |url| url)
    }

    /// Where a link leads, if it is known to lead past the shorteners.
    fn destination<'a>(&'a self, url: &'a Url) -> Option<&'a str> {
        let end = self.route(url.as_str()).destination();
        Url::parse(end).is_ok_and(|end| !self.is_short(&end)).then_some(end)
    }

    fn update_cache(&mut self, capture: &Capture) -> io::Result<()> {
        let is_diverted = self.route(capture.url.as_str()).is_diverted();
        let Some(cache) = &mut self.cache else { return Ok(()) };
        match capture.step() {
            Step::Redirect(target, status) if !is_diverted => {
                let redirect = Redirect {
                    from: &capture.url,
                    to: &target,
                    status,
                };
                if redirect.may_end_at_wall() {
                    let senders = self.doubtful.entry(target.clone()).or_default();
                    senders.push(capture.url.to_string());
                }
                cache.add(&capture.url, &target)
            }
            Step::Wall => match self.doubtful.remove(&capture.url) {
                Some(senders) => cache.remove(&senders),
                None => Ok(()),
            },
            _ => Ok(()),
        }
    }

    fn warn_of_failures(&self, job: &Job) {
        let mut failed = Cases::default();
        for (url, error) in &self.asked {
            let route = self.route(url);
            if let Some(failure) = route.failure(|url| url) {
                failed.add(|| Case::of(url).because(&failure.message));
            } else if route.last() == url {
                failed.add(|| Case::of(url).because(error.as_deref().unwrap_or("it does not redirect")));
            }
        }
        failed.report_under(
            job,
            WarningKind::IncompleteCrawl,
            "the column",
            "short link",
            "not resolved",
        );
    }
}

impl Policy for Resolver {
    fn reach(&self, lead: Outlink<'_>) -> Reach {
        if self.is_short(lead.to) && self.destination(lead.to).is_none() {
            Reach::Pointer
        } else {
            Reach::Outside
        }
    }

    fn keep(&mut self, visit: Visit, capture: &mut Capture) -> bool {
        self.steps
            .insert(capture.url.to_string(), capture.step().map(String::from));
        if visit.page.is_some() {
            self.asked
                .insert(capture.url.to_string(), capture.error().map(String::from));
        }
        if self.cache_error.is_none() {
            self.cache_error = self.update_cache(capture).err();
        }
        false
    }
}
