//! Fetching the empty pages again, and bringing text and passages up to date.

use std::path::Path;

use hashbrown::HashSet;
use linkweave_crawl_core::Url;

use super::answers::{Answers, Criteria};
use super::corrections::Edits;
use super::empties::{is_file, passages_of, reason};
use super::explore::{Found, outcome};
use super::folder::{Folder, HTMLS};
use super::gather::{Tasks, gather};
use super::mending::Mending;
use super::names::identity;
use super::records::{Note, Plan};
use super::refine::Row;
use super::runs::{Page, Site};
use super::saved::{Saved, SavedPage};
use super::{Step, terms};
use crate::crawl::{CrawlRequest, Key, WarcFile};
use crate::job::{Cases, counted, grouped};
use crate::table::build::{milliseconds, texts};
use crate::table::{Input, Table};
use crate::{Error, Job, Result};

/// A page's site, area and id.
pub type PageKey = (String, String, u64);

/// What to fill, and how.
#[derive(Default)]
pub struct FillOptions {
    /// The terms, if not those last used in the folder.
    pub terms: Option<Input>,
    /// The pages to fetch, if not those that failed or have no passage.
    pub pages: Option<Vec<PageKey>>,
    /// Pages saved by hand, which are then not fetched.
    pub saved: Vec<Saved>,
    /// The crawler's settings, where they are not to be those of the scrape.
    pub request: CrawlRequest,
}

/// Fetches pages again in random order, and keeps each new copy only if it is better: it has a term where the old one
/// had none or was shorter, or text where that had none. Then it follows the new copies' links, as the scrape would have.
///
/// Gives the passages that changed, as [`refine`](super::refine) does, each with its `change`: `added` or `removed`. If the
/// job is cancelled, what was fetched so far is still used.
pub fn fill(datadir: &Path, options: FillOptions, job: &Job) -> Result<Step> {
    let folder = Folder::open(datadir, &[HTMLS], "scrape")?;
    folder.remove_abandoned();
    let (mut sites, mut steps, saved) = (folder.sites()?, folder.steps()?, SavedPage::read_all(&options.saved)?);
    if let Some(input) = options.terms {
        let mut areas: Vec<_> = sites.iter().map(|site| site.area.as_str()).collect();
        areas.dedup();
        steps.terms = terms::read(input, &areas, job)?;
    }
    let finders =
        sites.iter().map(|site| steps.required_terms(&folder, &site.area, Some(site))).collect::<Result<Vec<_>>>()?;
    let chosen: Option<HashSet<_>> = options.pages.map(|pages| pages.into_iter().collect());

    let (mut wanted, mut files, mut unplaced) =
        (Vec::new(), Cases::default(), saved.iter().map(|page| &page.path).collect::<Vec<_>>());
    for (at, (site, terms)) in sites.iter().zip(&finders).enumerate() {
        job.progress().check()?;
        let pages = site.pages()?;
        for (page, passages) in pages.iter().zip(passages_of(&folder, site, &pages, Some(terms), &steps)?) {
            let is_chosen = |chosen: &HashSet<_>| chosen.contains(&(site.name.clone(), site.area.clone(), page.id));
            let by_hand = saved.iter().rposition(|saved| saved.is_of(site, page, &sites));
            unplaced.retain(|path| !saved.iter().any(|saved| saved.path == **path && saved.is_of(site, page, &sites)));
            match chosen.as_ref().map_or_else(|| reason(page, passages.as_deref()).is_some(), is_chosen) {
                true if by_hand.is_none() && is_file(page) => files.add(|| page.note.url.clone()),
                false if by_hand.is_none() => {}
                _ => wanted.push(Wanted::new(at, page, by_hand)),
            }
        }
    }
    if let Some(path) = unplaced.first() {
        return Err(Error::input(
            path.display(),
            "it is of no page in the folder: give its URL as find-empties lists it, or name it AREA_SITE_PAGEID, with the area in full",
        ));
    }
    files.report(job, "fill", "PDF or other file", "not tried again; their text can be given by hand");

    let access = Access::new(&folder, &sites, &wanted, &options.request, job)?;
    let mut tally = Tally::default();
    let is_interrupted = loop {
        let mut fetching =
            Fetching { sites: &sites, wanted: wanted.iter().filter(|page| page.by_hand.is_none()).collect() };
        let (answers, is_interrupted) = fetching.run(&access, &options.request, job)?;
        let mut linked = Vec::new();
        for group in wanted.chunk_by(|a, b| a.site == b.site) {
            let at = group[0].site;
            let mut mending = Mending::new(&folder, &sites[at], &finders[at], &steps)?;
            for page in group {
                let by_hand = page.by_hand.map(|at| &saved[at]);
                let copy = by_hand.map_or_else(|| fetching.copy(page, &answers), |saved| Ok(Some(copy_of(saved))))?;
                tally.offer(&mut mending, page, copy, by_hand)?;
            }
            let mended = mending.save(&mut tally.by_hand)?;
            tally.changes.extend(mended.changes);
            linked.push((at, mended.linked));
        }
        linked.retain(|(_, urls)| !urls.is_empty());
        if is_interrupted || linked.is_empty() {
            break is_interrupted;
        }
        sites = folder.sites()?;
        wanted.clear();
        for (at, urls) in linked {
            let urls: HashSet<_> = urls.into_iter().collect();
            let pages = sites.get(at).map(Site::pages).transpose()?.unwrap_or_default();
            wanted.extend(
                pages.iter().filter(|page| urls.contains(&page.note.url)).map(|page| Wanted::new(at, page, None)),
            );
        }
    };
    folder.save_steps(&steps)?;
    let Tally { changes, tried, improved, declined, failed, by_hand } = tally;
    failed.report(job, "fill", "page", "failed again");
    by_hand.report("fill", job);
    declined.report(
        job,
        "fill",
        "saved page",
        "not taken, for having no text, or no term where the copy there has one",
    );

    let (kinds, rows): (Vec<_>, Vec<_>) = changes.into_iter().unzip();
    let count = |kind| kinds.iter().filter(|&&known| known == kind).count() as u64;
    let mut summary = format!("{} of {} improved", grouped(improved), counted(tried, "page"));
    summary += &format!("; {} added and {} removed", counted(count("added"), "passage"), grouped(count("removed")));
    summary.extend(is_interrupted.then_some("; interrupted"));
    Ok(Step {
        table: Table::from_columns([("change", texts(kinds.iter().map(Some)))].into_iter().chain(Row::columns(&rows)))?,
        summary,
    })
}

struct Wanted {
    site: usize,
    id: u64,
    run: usize,
    url: String,
    depth: u32,
    by_hand: Option<usize>,
}

impl Wanted {
    fn new(site: usize, page: &Page, by_hand: Option<usize>) -> Self {
        Self { site, id: page.id, run: page.place.0, url: identity(&page.note.url), depth: page.note.depth, by_hand }
    }
}

#[derive(Default)]
struct Tally {
    changes: Vec<(&'static str, Row)>,
    tried: u64,
    improved: u64,
    declined: Cases,
    failed: Cases,
    by_hand: Edits,
}

impl Tally {
    fn offer(
        &mut self,
        mending: &mut Mending<'_>,
        page: &Wanted,
        copy: Option<(String, Note)>,
        saved: Option<&SavedPage>,
    ) -> Result<()> {
        self.tried += 1;
        let Some((html, note)) = copy else { return Ok(()) };
        if let Some(error) = &note.error {
            self.failed.add(|| format!("{} ({error})", page.url));
        }
        if mending.offer(page.id, html, note)? {
            self.improved += 1;
        } else if let Some(saved) = saved {
            self.declined.add(|| saved.path.display().to_string());
        }
        Ok(())
    }
}

fn copy_of(saved: &SavedPage) -> (String, Note) {
    let fetched_at = Some(milliseconds(std::time::SystemTime::now()));
    (saved.html.clone(), Note { fetched_at, outcome: "saved".into(), ..Note::default() })
}

/// How the pages may be fetched. A folder's records grant nothing unless this user made them, on this machine.
struct Access {
    plan: Plan,
    seeds: Vec<Url>,
    /// Those of the seeds that may be at private addresses.
    own_seeds: Vec<Url>,
}

impl Access {
    fn new(folder: &Folder, sites: &[Site], wanted: &[Wanted], request: &CrawlRequest, job: &Job) -> Result<Self> {
        let key = Key::of_user();
        let last = sites.iter().filter_map(Site::scraped).next_back();
        let mut base = last.map(|record| record.options.clone()).unwrap_or_default();
        base.settings.max_total = None;
        let fetched = || wanted.iter().filter(|page| page.by_hand.is_none());
        let runs: HashSet<_> = fetched().map(|page| (page.site, page.run)).collect();
        let mut records = runs.iter().map(|&(site, run)| &sites[site].runs[run].record).chain(last);
        if !runs.is_empty() && !records.all(|record| record.is_sealed_by(&key)) {
            base.settings.distrust(&request.overrides, &folder.0.display().to_string(), job);
        }

        let records = || sites.iter().flat_map(|site| &site.runs).map(|run| &run.record);
        let notes = records().flat_map(|record| record.pages.values()).filter(|note| note.depth == 0);
        let urls = notes.map(|note| &note.url).chain(fetched().filter(|page| page.depth == 0).map(|page| &page.url));
        let seeds: Vec<_> = urls.filter_map(|url| Url::parse(url).ok()).collect();
        let own_hosts: HashSet<_> =
            records().filter(|record| record.is_sealed_by(&key)).flat_map(|record| &record.seed_hosts).collect();
        let is_own = |seed: &&Url| seed.host_str().is_some_and(|host| own_hosts.contains(&host.to_owned()));
        let own_seeds = seeds.iter().filter(is_own).cloned().collect();
        Ok(Self { plan: request.overrides.over(&base)?, seeds, own_seeds })
    }
}

/// One task, for all the pages.
struct Fetching<'a> {
    sites: &'a [Site],
    wanted: Vec<&'a Wanted>,
}

impl Fetching<'_> {
    /// Also says whether it was interrupted.
    fn run(&mut self, access: &Access, request: &CrawlRequest, job: &Job) -> Result<(Answers, bool)> {
        fastrand::shuffle(&mut self.wanted);
        let name = "a temporary file";
        let mut answers = tempfile::tempfile()
            .and_then(|file| Answers::open(file, 0, Criteria::default()))
            .map_err(|error| Error::io(name, error))?;
        if self.wanted.is_empty() {
            return Ok((answers, false));
        }
        let mut options = access.plan.settings.options()?;
        options.cookies = request.cookies.read(&access.seeds)?;
        let warc = WarcFile::open(request.warc.as_deref(), job)?;
        match gather(self, (&mut answers, name.into()), (options, warc), &access.own_seeds, usize::MAX, job) {
            Err(Error::Interrupted) => Ok((answers, true)),
            outcome => outcome.map(|()| (answers, false)),
        }
    }

    fn takes(&self, page: &Wanted, url: &str) -> bool {
        page.depth == 0 || self.sites[page.site].runs[page.run].record.scope.admits(url)
    }

    /// What a page answered, if it was asked.
    fn copy(&self, page: &Wanted, answers: &Answers) -> Result<Option<(String, Note)>> {
        Ok(match outcome(answers, &page.url, page.depth, |url| self.takes(page, url)) {
            (_, Some(_)) => None,
            (None, _) => Some((
                String::new(),
                Note { outcome: "redirect".into(), error: Some("it redirects out of scope".into()), ..Note::default() },
            )),
            (Some(Found { note, answer }), _) => {
                let html = answer
                    .map(|answer| answers.html(answer))
                    .transpose()
                    .map_err(|error| Error::io("a temporary file", error))?;
                Some((html.unwrap_or_default(), note))
            }
        })
    }
}

impl Tasks for Fetching<'_> {
    fn count(&self) -> usize {
        1
    }

    fn unknown(&self, _: usize, answers: &Answers) -> Vec<(String, bool)> {
        let unknown = |page: &&Wanted| {
            Some((outcome(answers, &page.url, page.depth, |url| self.takes(page, url)).1?, page.depth == 0))
        };
        self.wanted.iter().filter_map(unknown).collect()
    }

    fn admits(&self, _: usize, url: &str) -> bool {
        self.wanted.iter().any(|page| page.depth > 0 && self.takes(page, url))
    }

    fn finish(&mut self, _: usize, _: &Answers) -> Result<()> {
        Ok(())
    }
}
