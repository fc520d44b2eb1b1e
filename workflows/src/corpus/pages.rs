//! Every page seen, and what the visit that counts found there.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use linkweave_crawl_core::Url;
use linkweave_lru::page_url;
use rayon::prelude::*;
use rusqlite::{Connection, params};

use super::file::{damaged, each_row, text};
use super::moves::{Hop, Move};
use crate::Result;

pub(super) type Page = u32;

const MAX_REDIRECTS: usize = 25;
/// The most ids that undoing crawls may have left unused in a row.
const MAX_GAP: usize = 1 << 27;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Kind {
    #[default]
    NotTried,
    Failed,
    /// The server says that there is no such page.
    Missing,
    /// The server sent no content.
    Empty,
    /// A login, a consent form or a check came in its place.
    Wall,
    /// It needed the browser, which failed.
    Unrendered,
    Page,
    File,
    Redirect,
    /// It has only ever redirected to a wall, which says nothing of where it is.
    Diverted,
}

impl Kind {
    fn of(outcome: &str, status: Option<u16>) -> Self {
        match (outcome, status) {
            ("page", _) => Self::Page,
            ("not-rendered", _) => Self::Unrendered,
            ("file", _) => Self::File,
            ("redirect", _) => Self::Redirect,
            ("empty", _) => Self::Empty,
            ("wall", _) => Self::Wall,
            (_, Some(404 | 410)) => Self::Missing,
            _ => Self::Failed,
        }
    }

    /// A visit never takes the place of one that went better.
    fn rank(self) -> u8 {
        match self {
            Self::NotTried | Self::Failed | Self::Missing | Self::Empty | Self::Wall => 0,
            Self::Unrendered => 1,
            Self::Page | Self::File | Self::Redirect | Self::Diverted => 2,
        }
    }

    pub fn is_read(self) -> bool {
        matches!(self, Self::Page | Self::Unrendered)
    }
}

/// The visit that counts for a page.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Seen {
    pub visit: i64,
    first_target: usize,
    target_count: u32,
    /// 0 for a page saved by hand.
    pub job: u32,
    pub kind: Kind,
    pub rendered: bool,
    pub has_text: bool,
}

impl Seen {
    pub fn has_targets(&self) -> bool {
        self.target_count > 0
    }

    pub fn as_diverted(&self) -> Self {
        Self { kind: Kind::Diverted, ..*self }
    }
}

/// One try at a page, on its way into the file.
#[derive(Debug, Default)]
pub(super) struct Sighting {
    pub url: String,
    pub job: Option<i64>,
    pub time: i64,
    pub depth: Option<u32>,
    pub outcome: &'static str,
    pub status: Option<u16>,
    pub error: Option<String>,
    pub title: Option<String>,
    pub rendered: bool,
    /// Links with their texts, or the one page that it redirects to.
    pub targets: Vec<(String, String)>,
    pub text: Option<String>,
}

#[derive(Default)]
pub(super) struct Pages {
    /// End to end. An id that is not in use has an empty one.
    urls: String,
    ends: Vec<usize>,
    seen: Vec<Seen>,
    targets: Vec<Page>,
    /// For pages whose last visit failed after a better one, that visit.
    later_failures: HashMap<Page, i64>,
    /// Pages that redirect and were read before, or that may redirect to a wall.
    moved: HashMap<Page, Move>,
    /// Pages that release 0.1.0 read under a URL with a session id, each with the URL that it has now.
    respelt: Vec<(Page, String)>,
    /// Holds the first so many pages. Reading the network needs none.
    index: (HashTable<Page>, usize),
    hasher: DefaultHashBuilder,
}

impl Pages {
    pub fn load(db: &Connection) -> Result<Self> {
        let mut pages = Self::default();
        each_row(db, "SELECT id, url FROM pages ORDER BY id", |row| {
            let id = usize::try_from(row.get::<_, i64>(0)?).ok().filter(|id| *id < pages.ends.len() + MAX_GAP);
            pages.ends.resize(id.ok_or_else(|| damaged("a page's id is out of range"))?, pages.urls.len());
            pages.urls.push_str(text(row, 1)?);
            pages.ends.push(pages.urls.len());
            Ok(())
        })?;
        pages.seen.resize(pages.ends.len(), Seen::default());
        let query = "SELECT id, page, job, outcome, status, rendered, has_text, targets FROM visits ORDER BY id";
        each_row(db, query, |row| {
            let (page, first_target) = (row.get::<_, Page>(1)?, pages.targets.len());
            let targets = row.get_ref(7)?.as_blob().map_err(|_| damaged("a page's links are missing"))?;
            pages.targets.extend(targets.as_chunks().0.iter().map(|&bytes| Page::from_le_bytes(bytes)));
            if page as usize >= pages.len() {
                return Err(damaged("a visited page is missing"));
            }
            if pages.targets[first_target..].iter().max().is_some_and(|&last| last as usize >= pages.len()) {
                return Err(damaged("a link leads to no page"));
            }
            let (job, status) = (row.get::<_, Option<u32>>(2)?.unwrap_or(0), row.get(4)?);
            let kind = Kind::of(text(row, 3)?, status);
            let seen = Seen {
                visit: row.get(0)?,
                job,
                kind,
                rendered: row.get(5)?,
                has_text: row.get(6)?,
                first_target,
                target_count: 0,
            };
            pages.take(page, seen, status);
            Ok(())
        })?;
        let respelling = |page: Page| {
            let url = pages.url(page);
            if !pages.seen(page).kind.is_read() || !url.contains(['=', '(']) {
                return None;
            }
            let present = String::from(page_url(Url::parse(url).ok()?));
            (present != url).then_some((page, present))
        };
        pages.respelt = (0..pages.len() as Page).into_par_iter().filter_map(respelling).collect();
        pages.judge_moves();
        Ok(pages)
    }

    /// One more than the highest id.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = Page> {
        (0..self.len() as Page).filter(|&page| !self.url(page).is_empty())
    }

    #[inline]
    pub fn url(&self, page: Page) -> &str {
        url_at(&self.urls, &self.ends, page)
    }

    #[inline]
    pub fn seen(&self, page: Page) -> &Seen {
        &self.seen[page as usize]
    }

    pub fn later_failure(&self, page: Page) -> Option<i64> {
        let redirect =
            || Some(self.moved.get(&page)?.hops.last()?.seen.visit).filter(|&visit| visit != self.seen(page).visit);
        self.later_failures.get(&page).copied().or_else(redirect)
    }

    /// Whether the page's last answer was a redirect that ends at a wall.
    pub fn is_diverted(&self, page: Page) -> bool {
        self.moved.get(&page).is_some_and(|moved| moved.is_diverted)
    }

    /// Where a page that counts as diverted was sent.
    pub fn wall_of(&self, page: Page) -> Option<Page> {
        self.targets_of(page).first().copied().filter(|_| self.seen(page).kind == Kind::Diverted)
    }

    /// As they were written, each once.
    #[inline]
    pub fn links(&self, page: Page) -> &[Page] {
        if self.seen(page).kind.is_read() { self.targets_of(page) } else { &[] }
    }

    #[inline]
    pub fn redirect(&self, page: Page) -> Option<Page> {
        (self.seen(page).kind == Kind::Redirect).then(|| self.targets_of(page).first().copied()).flatten()
    }

    /// Where a page's redirects end: the page itself if it has none, or if they loop.
    #[inline]
    pub fn destination(&self, page: Page) -> Page {
        let mut end = page;
        for _ in 0..MAX_REDIRECTS {
            match self.redirect(end) {
                Some(next) => end = next,
                None => return end,
            }
        }
        page
    }

    /// The distinct other pages that a page's links lead to, each with the position of its first link.
    pub fn destinations(&self, page: Page) -> Vec<(Page, usize)> {
        let mut ends: Vec<_> = self.links(page).iter().map(|&target| self.destination(target)).zip(0..).collect();
        ends.sort_unstable();
        ends.dedup_by_key(|(end, _)| *end);
        ends.retain(|&(end, _)| end != page);
        ends
    }

    pub fn find(&mut self, url: &str) -> Option<Page> {
        let Self { urls, ends, index: (index, indexed), hasher, .. } = self;
        let hash = |page: &Page| hasher.hash_one(url_at(urls, ends, *page));
        index.reserve(ends.len() - *indexed, hash);
        for page in (std::mem::replace(indexed, ends.len()) as Page..ends.len() as Page)
            .filter(|&page| !url_at(urls, ends, page).is_empty())
        {
            index.insert_unique(hash(&page), page, hash);
        }
        index.find(hasher.hash_one(url), |&page| url_at(urls, ends, page) == url).copied()
    }

    pub fn add(&mut self, url: &str, db: &Connection) -> Result<Page> {
        let page = self.len() as Page;
        db.prepare_cached("INSERT INTO pages VALUES (?, ?)")?.execute((page, url))?;
        self.urls.push_str(url);
        self.ends.push(self.urls.len());
        self.seen.push(Seen::default());
        Ok(page)
    }

    /// `targets` are the sighting's, numbered, each once.
    pub fn record(
        &mut self,
        page: Page,
        targets: &[(Page, &str)],
        sighting: &Sighting,
        entry: Option<i64>,
        db: &Connection,
    ) -> Result<()> {
        let Sighting { job, time, depth, outcome, status, error, title, rendered, text, .. } = sighting;
        let bytes: Vec<_> = targets.iter().flat_map(|(target, _)| target.to_le_bytes()).collect();
        let visit = db
            .prepare_cached("INSERT INTO visits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?
            .insert(params![page, job, outcome, status, rendered, text.is_some(), bytes, entry, time, depth, error])?;
        let kind = Kind::of(outcome, *status);
        if kind.is_read() {
            let anchors = targets.iter().map(|&(_, anchor)| anchor).collect::<Vec<_>>().join("\n");
            db.prepare_cached("INSERT INTO contents VALUES (?, ?, ?, ?)")?.execute((visit, title, anchors, text))?;
        }
        let (job, first_target) = (job.unwrap_or(0) as u32, self.targets.len());
        self.targets.extend(targets.iter().map(|&(target, _)| target));
        self.take(
            page,
            Seen { visit, job, kind, rendered: *rendered, has_text: text.is_some(), first_target, target_count: 0 },
            *status,
        );
        Ok(())
    }

    /// The pages that no visit, past or present, is of or leads to.
    pub fn unseen(db: &Connection) -> Result<hashbrown::HashSet<Page>> {
        let mut seen = hashbrown::HashSet::<Page>::new();
        each_row(db, "SELECT page, targets FROM visits", |row| {
            seen.insert(row.get(0)?);
            seen.extend(row.get::<_, Vec<u8>>(1)?.as_chunks().0.iter().map(|&bytes| Page::from_le_bytes(bytes)));
            Ok(())
        })?;
        let mut unseen = hashbrown::HashSet::new();
        each_row(db, "SELECT id FROM pages", |row| {
            unseen.extend(Some(row.get::<_, Page>(0)?).filter(|page| !seen.contains(page)));
            Ok(())
        })?;
        Ok(unseen)
    }

    #[inline]
    fn targets_of(&self, page: Page) -> &[Page] {
        let seen = self.seen(page);
        &self.targets[seen.first_target..][..seen.target_count as usize]
    }

    /// Decides which visit counts for the pages whose redirects might not, by where those now end.
    pub fn judge_moves(&mut self) {
        self.retire_old_spellings();
        for (&page, moved) in &self.moved {
            if let Some(last) = moved.hops.last() {
                self.seen[page as usize] = last.seen;
            }
        }
        let verdicts: Vec<_> = self.moved.iter().map(|(&page, moved)| (page, moved.judge(page, self))).collect();
        for (page, (seen, is_diverted)) in verdicts {
            self.seen[page as usize] = seen;
            self.moved.entry(page).and_modify(|moved| moved.is_diverted = is_diverted);
        }
    }

    /// Once a page has been read under its present URL, a copy under an old one only leads there.
    fn retire_old_spellings(&mut self) {
        for (page, present) in std::mem::take(&mut self.respelt) {
            let Some(heir) = self.find(&present).filter(|&heir| self.seen(heir).kind.is_read()) else {
                self.respelt.push((page, present));
                continue;
            };
            let first_target = self.targets.len();
            self.targets.push(heir);
            self.moved.remove(&page);
            self.seen[page as usize] = Seen { kind: Kind::Redirect, first_target, target_count: 1, ..*self.seen(page) };
        }
    }

    /// Takes a visit whose targets are the last ones.
    fn take(&mut self, page: Page, seen: Seen, status: Option<u16>) {
        let seen = Seen { target_count: (self.targets.len() - seen.first_target) as u32, ..seen };
        let former = *self.seen(page);
        if seen.kind.rank() < former.kind.rank() {
            self.later_failures.insert(page, seen.visit);
            return;
        }
        let former_target = self.redirect(page);
        self.seen[page as usize] = seen;
        let mut moved = None;
        if former.kind != Kind::NotTried {
            self.later_failures.remove(&page);
            moved = self.moved.remove(&page);
        }
        let Some(target) = self.redirect(page) else { return };
        let mut moved = moved.unwrap_or_else(|| {
            // A redirect with no entry was beyond doubt.
            let hops = former_target.map(|to| Hop::sound(to, former));
            Move { read: former.kind.is_read().then_some(former), hops: Vec::from_iter(hops), is_diverted: false }
        });
        let hop = Hop::new(page, target, seen, status, self);
        if hop.may_end_at_wall || moved.read.is_some() {
            moved.hops.push(hop);
            self.moved.insert(page, moved);
        }
    }
}

#[inline]
fn url_at<'a>(urls: &'a str, ends: &[usize], page: Page) -> &'a str {
    let start = page.checked_sub(1).map_or(0, |before| ends[before as usize]);
    &urls[start..ends[page as usize]]
}
