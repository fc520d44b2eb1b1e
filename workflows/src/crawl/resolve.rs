//! Where short links lead.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, LargeStringArray};
use hashbrown::HashMap;
use linkweave_crawl_core::{Crawler, Options, Policy, Reach, Tally, Url, without_credentials};
use linkweave_lru::{is_short_link, page_url, parse, unwrapped};
use linkweave_prefix_trie::UrlMatcher;

use super::Pace;
use crate::job::{Cases, counted, grouped};
use crate::table::as_text;
use crate::{Error, Job, Result};

/// The first line of a cache file, which names its format. Each later line is a URL, a tab, and where it redirects.
const CACHE_HEADER: &str = "# linkweave short links, format 1\n";
const MAX_HOPS: usize = 20;

/// A column with its short links resolved.
#[derive(Debug, Clone)]
pub struct Resolved {
    /// The same values, with each short link that could be resolved replaced by where it leads.
    pub urls: ArrayRef,
    /// The counts, in one line.
    pub summary: String,
}

/// Asks shorteners where a column's links lead. The pages that they lead to are not requested.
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
    let (hops, file) = cache.map(open_cache).transpose()?.unzip();
    let mut resolver =
        Resolver { shorteners, hops: hops.unwrap_or_default(), file, fault: None, pace: Pace::new("resolving", job) };

    let texts = chunks.iter().map(|chunk| as_text(chunk)).collect::<Result<Vec<_>>>()?;
    let mut short_links = HashMap::new();
    for text in texts.iter().flat_map(|texts| texts.iter()) {
        let url = parse(text).ok().map(unwrapped).filter(|url| resolver.is_short(url));
        short_links.extend(url.map(|url| (text, page_url(without_credentials(url)))));
    }
    let mut open: Vec<_> =
        short_links.values().filter(|url| resolver.is_short(resolver.follow(url))).cloned().collect();
    open.sort_unstable();
    (options.limits.depth, options.limits.pages_per_site) = (0, u64::MAX);
    let crawled = Crawler::new(options).run(&open, &mut resolver)?;
    resolver.fault.take().map_or(Ok(()), |error| Err(Error::io(cache.unwrap_or(Path::new("")).display(), error)))?;

    let mut failed = Cases::default();
    for visit in crawled.visits.iter().filter(|visit| visit.error.is_some() || visit.redirect.is_none()) {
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
    file: Option<File>,
    fault: Option<io::Error>,
    pace: Pace<'a>,
}

impl Resolver<'_> {
    fn is_short(&self, url: &Url) -> bool {
        is_short_link(url) || self.shorteners.find(url.as_str()).is_some()
    }

    /// The last URL known on the way from this one.
    fn follow<'a>(&'a self, url: &'a Url) -> &'a Url {
        std::iter::successors(Some(url), |url| self.hops.get(*url)).take(MAX_HOPS).last().unwrap_or(url)
    }
}

impl Policy for Resolver<'_> {
    fn in_scope(&self, _: &Url) -> bool {
        false
    }

    fn reach(&self, url: &Url) -> Reach {
        if self.is_short(url) && self.is_short(self.follow(url)) { Reach::Pointer } else { Reach::Outside }
    }

    fn redirected(&mut self, from: &Url, to: &Url) {
        let line = format!("{from}\t{to}\n");
        self.fault = self.fault.take().or_else(|| self.file.as_mut()?.write_all(line.as_bytes()).err());
        self.hops.insert(from.clone(), to.clone());
    }

    fn tick(&mut self, tally: Tally) -> ControlFlow<()> {
        if self.fault.is_some() { ControlFlow::Break(()) } else { self.pace.tick(tally) }
    }
}

fn open_cache(path: &Path) -> Result<(HashMap<Url, Url>, File)> {
    let failed = |error| Error::io(path.display(), error);
    let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path).map_err(failed)?;
    file.try_lock().map_err(|_| Error::input(path.display(), "the cache is in use by another call"))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map_err(failed)?;
    if !bytes.starts_with(CACHE_HEADER.as_bytes()) && !bytes.is_empty() {
        return Err(Error::input(path.display(), "this is not a cache of short links, and is left as it is"));
    }
    // A process that was killed may have left half a line.
    bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1));
    file.set_len(bytes.len() as u64).and_then(|()| file.seek(io::SeekFrom::End(0))).map_err(failed)?;
    if bytes.is_empty() {
        file.write_all(CACHE_HEADER.as_bytes()).map_err(failed)?;
    }
    let hop = |line: &str| line.split_once('\t').and_then(|(from, to)| Url::parse(from).ok().zip(Url::parse(to).ok()));
    Ok((String::from_utf8_lossy(&bytes).lines().filter_map(hop).collect(), file))
}
