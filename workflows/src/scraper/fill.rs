//! Fetching the empty pages again, and bringing text and passages up to date.

use std::collections::BTreeMap;
use std::path::Path;

use hashbrown::HashSet;
use linkweave_crawl_core::{Terms, Url, visible_text};
use serde_json::{Value, json};

use super::answers::{Answers, Criteria};
use super::empties::{is_file, passages_of, reason};
use super::explore::{Found, outcome};
use super::extract::FiledText;
use super::folder::{self, Folder, HTMLS, PASSAGES, PassagePage, SiteFile, TEXTS};
use super::gather::{Tasks, gather};
use super::names::identity;
use super::records::{Note, Plan, Steps};
use super::refine::Row;
use super::runs::{Page, Site};
use super::saved::{Saved, SavedPage};
use super::{Step, terms};
use crate::crawl::{CrawlRequest, WarcFile};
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
/// had none or was shorter, or text where that had none. Gives the passages that changed, as [`refine`](super::refine) does, each with its
/// `change`: `added` or `removed`. If the job is cancelled, what was fetched so far is still used.
pub fn fill(datadir: &Path, options: FillOptions, job: &Job) -> Result<Step> {
    let folder = Folder::open(datadir, &[HTMLS], "scrape")?;
    let (sites, mut steps, saved) = (folder.sites()?, folder.steps()?, SavedPage::read_all(&options.saved)?);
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
                _ => wanted.push(Wanted {
                    site: at,
                    id: page.id,
                    run: page.place.0,
                    url: identity(&page.note.url),
                    depth: page.note.depth,
                    by_hand,
                }),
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

    let scraped = sites.iter().filter_map(Site::scraped).next_back().map(|record| record.options.clone());
    let mut base: Plan = scraped.unwrap_or_default();
    base.settings.max_total = None;
    let plan = options.request.overrides.over(&base)?;
    let mut fetching =
        Fetching { sites: &sites, wanted: wanted.iter().filter(|page| page.by_hand.is_none()).collect() };
    let (answers, is_interrupted) = fetching.run(&plan, &options.request, job)?;

    let (mut changes, mut improved, mut declined, mut failed) = (Vec::new(), 0, Cases::default(), Cases::default());
    for group in wanted.chunk_by(|a, b| a.site == b.site) {
        let (site, terms) = (&sites[group[0].site], &finders[group[0].site]);
        let mut mending =
            Mending { folder: &folder, site, terms, steps: &steps, pages: site.pages()?, changed: BTreeMap::new() };
        for page in group {
            let copy = match page.by_hand.map(|at| &saved[at]) {
                Some(saved) => {
                    let fetched_at = Some(milliseconds(std::time::SystemTime::now()));
                    Some((saved.html.clone(), Note { fetched_at, outcome: "saved".into(), ..Note::default() }))
                }
                None => fetching.copy(page, &answers)?,
            };
            copy.iter()
                .filter_map(|(_, note)| note.error.as_ref())
                .for_each(|error| failed.add(|| format!("{} ({error})", page.url)));
            let is_better = copy.map(|(html, note)| mending.offer(page.id, html, note)).transpose()?.unwrap_or(false);
            improved += u64::from(is_better);
            page.by_hand
                .filter(|_| !is_better)
                .into_iter()
                .for_each(|at| declined.add(|| saved[at].path.display().to_string()));
        }
        changes.extend(mending.save()?);
    }
    folder.save_steps(&steps)?;
    failed.report(job, "fill", "page", "failed again");
    declined.report(
        job,
        "fill",
        "saved page",
        "not taken, for having no text, or no term where the copy there has one",
    );

    let (kinds, rows): (Vec<_>, Vec<_>) = changes.into_iter().unzip();
    let count = |kind| kinds.iter().filter(|&&known| known == kind).count() as u64;
    let mut summary = format!("{} of {} improved", grouped(improved), counted(wanted.len() as u64, "page"));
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

/// One task, for all the pages.
struct Fetching<'a> {
    sites: &'a [Site],
    wanted: Vec<&'a Wanted>,
}

impl Fetching<'_> {
    /// Also says whether it was interrupted.
    fn run(&mut self, plan: &Plan, request: &CrawlRequest, job: &Job) -> Result<(Answers, bool)> {
        fastrand::shuffle(&mut self.wanted);
        let name = "a temporary file";
        let mut answers = tempfile::tempfile()
            .and_then(|file| Answers::open(file, 0, Criteria::default()))
            .map_err(|error| Error::io(name, error))?;
        if self.wanted.is_empty() {
            return Ok((answers, false));
        }
        let known = self.sites.iter().flat_map(|site| &site.runs).flat_map(|run| run.record.pages.values());
        let seeds = known
            .filter(|note| note.depth == 0)
            .map(|note| &note.url)
            .chain(self.wanted.iter().filter(|page| page.depth == 0).map(|page| &page.url));
        let seeds: Vec<_> = seeds.filter_map(|url| Url::parse(url).ok()).collect();
        let mut options = plan.settings.options()?;
        options.cookies = request.cookies.read(&seeds)?;
        match gather(
            self,
            (&mut answers, name.into()),
            (options, WarcFile::extend(request.warc.as_deref())?),
            &seeds,
            usize::MAX,
            job,
        ) {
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

/// One site's new copies, on their way into its files.
struct Mending<'a> {
    folder: &'a Folder,
    site: &'a Site,
    terms: &'a Terms,
    steps: &'a Steps,
    pages: Vec<Page>,
    /// By run, the positions of the pages whose note has changed, and whether their HTML has too.
    changed: BTreeMap<usize, Vec<(usize, bool)>>,
}

impl Mending<'_> {
    fn merit(&self, blocks: &[String]) -> (bool, usize) {
        (
            blocks.iter().any(|block| !self.terms.found_in(block).is_empty()),
            blocks.iter().map(|block| block.trim().len()).sum(),
        )
    }

    /// Returns whether the copy was taken.
    fn offer(&mut self, id: u64, html: String, note: Note) -> Result<bool> {
        let Ok(at) = self.pages.binary_search_by_key(&id, |page| page.id) else { return Ok(false) };
        let (page, blocks) = (&self.pages[at], visible_text(&html));
        let plan = &self.site.runs[page.place.0].record.options;
        let criteria =
            Criteria { terms: vec![self.terms.clone()], size_cutoff: plan.size_cutoff, language: plan.language()? };
        let is_twin = |other: &Page| other.is_kept && note.also_at.contains(&identity(&other.note.url));
        let is_worth_keeping = page.is_kept
            || note.outcome == "saved"
            || (criteria.judge(&blocks).keeps(0) && !self.pages.iter().any(is_twin));
        let ((has_term, length), (had_term, old_length)) = (self.merit(&blocks), self.merit(&visible_text(&page.html)));
        let is_better = is_worth_keeping
            && match (has_term, had_term) {
                _ if note.outcome == "saved" => length > 0 && (has_term || !had_term),
                (true, true) => length > old_length,
                // A longer page with no term may well be a login or a consent form.
                (false, false) => length > 0 && old_length == 0,
                _ => has_term,
            };
        if is_better || page.html.is_empty() {
            let page = &mut self.pages[at];
            // As in a scrape, a page that is no seed goes by where its redirects end.
            let url = note.also_at.last().filter(|_| is_better && !page.is_kept).unwrap_or(&page.note.url).clone();
            page.note = Note { url, depth: page.note.depth, ..note };
            if is_better {
                (page.html, page.is_kept) = (html, true);
            }
            self.changed.entry(page.place.0).or_default().push((at, is_better));
        }
        Ok(is_better)
    }

    /// Gives the passages that changed.
    fn save(self) -> Result<Vec<(&'static str, Row)>> {
        for (&run, changed) in &self.changed {
            let (path, mut record) = (&self.site.runs[run].path, self.site.runs[run].record.clone());
            let pages = || changed.iter().map(|&(at, has_new_html)| (&self.pages[at], has_new_html));
            if pages().any(|(_, has_new_html)| has_new_html) {
                // All else in the file stays as it was written.
                let mut file: Value = folder::read(path)?;
                for (page, _) in pages().filter(|&(_, has_new_html)| has_new_html) {
                    let entry = (page.place.1.to_string(), json!({ "url": page.note.url, "html": page.html }));
                    file.get_mut("pages")
                        .and_then(Value::as_object_mut)
                        .into_iter()
                        .for_each(|all| all.extend([entry.clone()]));
                }
                folder::write(path, &file)?;
            }
            record.pages.extend(pages().map(|(page, _)| (page.place.1, page.note.clone())));
            folder::write(&self.folder.record_of(path), &record)?;
        }
        self.refresh()
    }

    fn refresh(&self) -> Result<Vec<(&'static str, Row)>> {
        let Self { folder, site: Site { area, name, .. }, .. } = self;
        let (filed, kept) =
            (FiledText::read(folder, self.site, &self.pages)?, self.pages.iter().filter(|page| page.is_kept));
        let texts: Vec<_> = kept.map(|page| filed.or_extracted(page, self.steps.main)).collect();
        let cut = texts.iter().map(|page| PassagePage::of(page, self.terms, self.steps.context)).collect();
        let (platform, area) = (name.clone(), area.clone());
        let new = SiteFile { platform: platform.clone(), area: area.clone(), pages: cut };
        let old =
            folder.find(PASSAGES, &area, name).map(|path| folder::read::<SiteFile<PassagePage>>(&path)).transpose()?;
        let old = SiteFile {
            platform: platform.clone(),
            area: area.clone(),
            pages: old.map(|file| file.pages).unwrap_or_default(),
        };
        folder::write(&folder.path_of(TEXTS, &area, name), &SiteFile { platform, area: area.clone(), pages: texts })?;
        folder::write(&folder.path_of(PASSAGES, &area, name), &new)?;

        let [old, new] = [Row::all_of(&old, &[]), Row::all_of(&new, &self.pages)];
        let only_in = |kind, rows: &[Row], others: &[Row]| {
            let others: HashSet<_> = others.iter().map(|row| &row.id).collect();
            rows.iter().filter(|row| !others.contains(&row.id)).map(|row| (kind, row.clone())).collect::<Vec<_>>()
        };
        Ok([only_in("added", &new, &old), only_in("removed", &old, &new)].concat())
    }
}
