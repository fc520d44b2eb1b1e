//! Where short links lead.

use std::io;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, LargeStringArray};
use hashbrown::{HashMap, HashSet};
use linkweave_crawl_core::{
    Crawler, Frontier, Options, Outcome, Policy, Reach, Redirect, Tally, Url, Visit, without_credentials,
};
use linkweave_lru::{is_short_link, page_url, parse, unwrapped};
use linkweave_prefix_trie::UrlMatcher;

use super::Pace;
use super::cache::Cache;
use crate::job::{Cases, counted, grouped};
use crate::table::as_text;
use crate::{Error, Job, Result};

const MAX_HOPS: usize = 20;

/// A column with its short links resolved.
#[derive(Debug, Clone)]
pub struct Resolved {
    /// The same values, with each short link that could be resolved replaced by where it leads.
    pub urls: ArrayRef,
    /// The counts, in one line.
    pub summary: String,
}

/// Asks shorteners where a column's links lead. The pages that they lead to are not requested, unless several
/// are sent for the time being to one that may be a wall. A link that is sent to a wall is not resolved.
///
/// `shorteners` are prefixes to treat as such, besides the known ones. Each answer is added to `cache` as it
/// comes, and is not asked for again. If the job is cancelled, it gives what it has.
pub fn resolve(
    chunks: &[ArrayRef],
    shorteners: &[String],
    cache: Option<&Path>,
    mut options: Options,
    job: &Job,
) -> Result<Resolved> {
    let shorteners = UrlMatcher::new(shorteners).map_err(|error| Error::Argument(error.to_string()))?;
    let (hops, file) = cache.map(Cache::open).transpose()?.unzip();
    let mut resolver = Resolver {
        shorteners,
        hops: hops.unwrap_or_default(),
        walls: HashSet::new(),
        doubtful: HashMap::new(),
        cache: file,
        fault: None,
        pace: Pace::new("resolving", job),
    };

    let texts = chunks.iter().map(|chunk| as_text(chunk)).collect::<Result<Vec<_>>>()?;
    let mut short_links = HashMap::new();
    for text in texts.iter().flat_map(|texts| texts.iter()) {
        let Ok(url) = parse(text) else { continue };
        // A short form such as `youtu.be/ID` is resolved by opening it, with no request.
        let was_short = is_short_link(&url);
        let url = unwrapped(url);
        if was_short || resolver.is_short(&url) {
            short_links.insert(text, page_url(without_credentials(url)));
        }
    }
    let mut open: Vec<_> =
        short_links.values().filter(|url| resolver.is_short(resolver.follow(url))).cloned().collect();
    open.sort_unstable();
    (options.limits.depth, options.limits.pages_per_site) = (0, u64::MAX);
    let crawled = Crawler::new(options).run(&open, &mut resolver)?;
    resolver.fault.take().map_or(Ok(()), |error| Err(Error::io(cache.unwrap_or(Path::new("")).display(), error)))?;

    let mut failed = Cases::default();
    for visit in crawled.visits.iter().filter(|visit| visit.error.is_some() || visit.redirect.is_none()) {
        if crawled.frontier.reach(visit.page) != Reach::Pointer {
            continue;
        }
        failed.add(|| {
            format!(
                "{} ({})",
                crawled.frontier.url(visit.page),
                visit.error.as_deref().unwrap_or("it does not redirect")
            )
        });
    }
    failed.report(job, "the column", "short link", "not resolved");
    let ends =
        short_links.iter().map(|(&text, url)| (text, resolver.follow(url))).filter(|(_, end)| !resolver.is_short(end));
    let ends: HashMap<_, _> = ends.map(|(text, end)| (text, end.as_str())).collect();
    let cells = chunks.iter().zip(&texts).flat_map(|(chunk, texts)| {
        let nulls = chunk.logical_nulls();
        texts
            .iter()
            .enumerate()
            .map(move |(row, text)| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)).then_some(text))
    });
    let urls: Vec<_> = cells.map(|cell| cell.map(|text| ends.get(text).copied().unwrap_or(text))).collect();
    let interrupted = if crawled.stopped { "; interrupted" } else { "" };
    let summary = format!(
        "{} of {} resolved{interrupted}",
        grouped(ends.len() as u64),
        counted(short_links.len() as u64, "distinct short link")
    );
    Ok(Resolved { urls: Arc::new(LargeStringArray::from(urls)), summary })
}

struct Resolver<'a> {
    shorteners: UrlMatcher,
    hops: HashMap<Url, Url>,
    /// The pages that were inspected, and are walls.
    walls: HashSet<Url>,
    /// For pages that may yet turn out to be walls, the links that were sent to each.
    doubtful: HashMap<Url, Vec<Url>>,
    cache: Option<Cache>,
    fault: Option<io::Error>,
    pace: Pace<'a>,
}

impl Resolver<'_> {
    fn is_short(&self, url: &Url) -> bool {
        is_short_link(url) || self.shorteners.find_live(url.as_str()).is_some()
    }

    /// The last URL known on the way from this one.
    fn follow<'a>(&'a self, url: &'a Url) -> &'a Url {
        std::iter::successors(Some(url), |url| self.hops.get(*url)).take(MAX_HOPS).last().unwrap_or(url)
    }

    fn take_redirect(&mut self, redirect: Redirect<'_>) -> io::Result<()> {
        let Redirect { from, to, .. } = redirect;
        if redirect.ends_at_wall(to, self.walls.contains(to)) {
            return Ok(());
        }
        if redirect.may_end_at_wall() {
            self.doubtful.entry(to.clone()).or_default().push(from.clone());
        }
        self.hops.insert(from.clone(), to.clone());
        self.cache.as_mut().map_or(Ok(()), |cache| cache.add(from, to))
    }

    fn take_wall(&mut self, wall: Url) -> io::Result<()> {
        let diverted = self.doubtful.remove(&wall).unwrap_or_default();
        self.walls.insert(wall);
        for link in &diverted {
            self.hops.remove(link);
        }
        match &mut self.cache {
            Some(cache) if !diverted.is_empty() => cache.take_back(&diverted),
            _ => Ok(()),
        }
    }
}

impl Policy for Resolver<'_> {
    fn in_scope(&self, _: &Url) -> bool {
        false
    }

    fn reach(&self, url: &Url) -> Reach {
        if self.is_short(url) && self.is_short(self.follow(url)) { Reach::Pointer } else { Reach::Outside }
    }

    fn visited(&mut self, visit: &Visit, frontier: &Frontier) {
        let Ok(url) = Url::parse(frontier.url(visit.page)) else { return };
        let taken = match visit.redirect.map(|target| Url::parse(frontier.url(target))) {
            Some(Ok(to)) => self.take_redirect(Redirect { from: &url, to: &to, status: visit.status }),
            _ if visit.outcome == Outcome::Wall => self.take_wall(url),
            _ => Ok(()),
        };
        self.fault = self.fault.take().or(taken.err());
    }

    fn tick(&mut self, tally: Tally) -> ControlFlow<()> {
        if self.fault.is_some() { ControlFlow::Break(()) } else { self.pace.tick(tally) }
    }
}
