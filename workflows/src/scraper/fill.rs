//! Fetching the empty pages again, and bringing text and passages up to date.

use std::collections::BTreeSet;
use std::path::Path;

use hashbrown::HashSet;
use linkweave_crawl_core::{self as core, Options};
use linkweave_pages::{Terms, Url};

use super::access::Access;
use super::corrections::Edits;
use super::driver::{self, Driver};
use super::empties::{is_file, passages_of, reason};
use super::folder::{Folder, HTMLS};
use super::journal::Journal;
use super::mending::{Change, Mending};
use super::note::Note;
use super::options::{FillOptions, PageKey};
use super::policy::{Collector, open_warc};
use super::records::Steps;
use super::refine::Row;
use super::runs::Site;
use super::saved::SavedPage;
use super::step::Step;
use super::wanted::{self, Wanted};
use crate::WarningKind;
use crate::job::{Cases, counted, grouped};
use crate::table::Table;
use crate::table::build::texts;
use crate::topics::terms;
use crate::{Error, Job, Result};

/// Fetches pages again in random order, and keeps each new copy only if it is better: it has a term where the old one
/// had none or was shorter, or text where that had none. A whole copy replaces one that may be cut short, and never the
/// reverse. Then it follows the new copies' links, as the scrape would have.
///
/// Gives the passages that changed, as [`refine`](super::refine) does, each with its `change`: `added` or `removed`. If the
/// job is cancelled, what was fetched so far is still used.
pub fn fill(datadir: &Path, options: FillOptions, job: &Job) -> Result<Step> {
    fill_with(driver::live, datadir, options, job)
}

pub(super) fn fill_with<D: Driver>(
    connect: impl Fn(&Options, &[Url]) -> Result<D, core::Error>,
    datadir: &Path,
    options: FillOptions,
    job: &Job,
) -> Result<Step> {
    let folder = Folder::open(datadir, &[HTMLS], "scrape")?;
    folder.remove_abandoned();
    let sites = folder.sites()?;
    let mut steps = folder.steps()?;
    let saved = SavedPage::read_all(&options.saved)?;
    if let Some(input) = options.terms {
        let mut areas: Vec<_> = sites.iter().map(|site| site.area.as_str()).collect();
        areas.dedup();
        steps.terms = terms::read(input, &areas, job)?;
    }
    let terms = sites
        .iter()
        .map(|site| steps.required_terms(&folder, &site.area, Some(site)))
        .collect::<Result<_>>()?;
    let mut filling = Filling {
        folder,
        sites,
        steps,
        terms,
        saved,
    };

    let mut wanted = filling.wanted(options.pages, job)?;
    let access = Access::new(&filling.folder, &filling.sites, &wanted, options.crawler, job);
    let mut tally = Tally::default();
    while !wanted.is_empty() {
        let (journal, is_interrupted) = fetch(&connect, &wanted, &filling.sites, &access, job)?;
        let linked = filling.mend(&wanted, &journal, &mut tally)?;
        tally.is_interrupted = is_interrupted;
        wanted = if is_interrupted {
            Vec::new()
        } else {
            filling.newly_linked(linked)?
        };
    }
    filling.folder.save_steps(&filling.steps)?;
    tally.report(job)
}

/// Gives the answers, and whether it was interrupted.
fn fetch<D: Driver>(
    connect: impl Fn(&Options, &[Url]) -> Result<D, core::Error>,
    wanted: &[Wanted],
    sites: &[Site],
    access: &Access,
    job: &Job,
) -> Result<(Journal, bool)> {
    let mut pages: Vec<_> = wanted.iter().filter(|page| page.by_hand.is_none()).collect();
    if pages.is_empty() {
        return Ok((Journal::temporary()?, false));
    }
    let driver = connect(&access.options, &access.seeds)?;
    let mut collector = Collector::new(Journal::temporary()?, open_warc(&access.options, job)?);
    match collector.run(driver, job, |collector, crawl| {
        wanted::start(std::mem::take(&mut pages), sites, collector, crawl)
    }) {
        Ok(()) => Ok((collector.journal, false)),
        Err(Error::Interrupted) => Ok((collector.journal, true)),
        Err(error) => Err(error),
    }
}

struct Filling {
    folder: Folder,
    sites: Vec<Site>,
    steps: Steps,
    /// For each site.
    terms: Vec<Terms>,
    saved: Vec<SavedPage>,
}

/// A site's position, and the pages there that only new copies link to.
type Linked = (usize, HashSet<String>);

impl Filling {
    /// The pages that were saved by hand, and those `chosen` or else those that are empty.
    fn wanted(&self, chosen: Option<Vec<PageKey>>, job: &Job) -> Result<Vec<Wanted>> {
        let chosen: Option<HashSet<_>> = chosen.map(HashSet::from_iter);
        let mut wanted = Vec::new();
        let mut files = Cases::default();
        let mut placed = BTreeSet::new();
        for (at, (site, terms)) in self.sites.iter().zip(&self.terms).enumerate() {
            job.progress().check()?;
            let pages = site.pages()?;
            let passages = passages_of(&self.folder, site, &pages, Some(terms), &self.steps)?;
            for (page, passages) in pages.iter().zip(passages) {
                let mut by_hand = None;
                for (position, saved) in self.saved.iter().enumerate() {
                    if saved.is_of(site, page, &self.sites) {
                        placed.insert(&saved.path);
                        by_hand = Some(position);
                    }
                }
                let is_due = match &chosen {
                    Some(chosen) => chosen.contains(&(site.name.clone(), site.area.clone(), page.id)),
                    None => reason(page, passages.as_deref()).is_some(),
                };
                if by_hand.is_some() || (is_due && !is_file(page)) {
                    wanted.push(Wanted::new(at, page, by_hand));
                } else if is_due {
                    files.add(|| page.note.url.clone());
                }
            }
        }
        if let Some(stray) = self.saved.iter().find(|saved| !placed.contains(&saved.path)) {
            let advice = "give its URL as find-empties lists it, or name it AREA_SITE_PAGEID, with the area in full";
            return Err(Error::input(
                stray.path.display(),
                format!("it is of no page in the folder: {advice}"),
            ));
        }
        files.report(
            job,
            WarningKind::Skipped,
            "fill",
            "PDF or other file",
            "not tried again; their text can be given by hand",
        );
        Ok(wanted)
    }

    /// Offers each page its new copy, and writes the sites' files.
    fn mend(&self, wanted: &[Wanted], journal: &Journal, tally: &mut Tally) -> Result<Vec<Linked>> {
        let mut linked = Vec::new();
        for group in wanted.chunk_by(|a, b| a.site == b.site) {
            let at = group[0].site;
            let mut mending = Mending::new(&self.folder, &self.sites[at], &self.terms[at], &self.steps)?;
            for page in group {
                let saved = page.by_hand.map(|position| &self.saved[position]);
                let copy = match saved {
                    Some(saved) => Some((saved.html.clone(), saved.note.clone())),
                    None => page.copy(&self.sites, journal)?,
                };
                tally.offer(&mut mending, page, copy, saved)?;
            }
            let mended = mending.save(&mut tally.by_hand)?;
            tally.changes.extend(mended.changes);
            if !mended.linked.is_empty() {
                linked.push((at, HashSet::from_iter(mended.linked)));
            }
        }
        Ok(linked)
    }

    fn newly_linked(&mut self, linked: Vec<Linked>) -> Result<Vec<Wanted>> {
        if !linked.is_empty() {
            self.sites = self.folder.sites()?;
        }
        let mut wanted = Vec::new();
        for (at, urls) in linked {
            let pages = self.sites.get(at).map(Site::pages).transpose()?.unwrap_or_default();
            let new = pages.iter().filter(|page| urls.contains(&page.note.url));
            wanted.extend(new.map(|page| Wanted::new(at, page, None)));
        }
        Ok(wanted)
    }
}

#[derive(Default)]
struct Tally {
    changes: Vec<(Change, Row)>,
    tried: u64,
    improved: u64,
    declined: Cases,
    failed: Cases,
    by_hand: Edits,
    is_interrupted: bool,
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

    fn report(self, job: &Job) -> Result<Step> {
        self.failed
            .report(job, WarningKind::Skipped, "fill", "page", "failed again");
        self.by_hand.report("fill", job);
        let fault = "not taken, for having no text, or no term where the copy there has one";
        self.declined
            .report(job, WarningKind::Skipped, "fill", "saved page", fault);

        let (changes, rows): (Vec<_>, Vec<_>) = self.changes.into_iter().unzip();
        let count = |kind| changes.iter().filter(|&&change| change == kind).count() as u64;
        let summary = format!(
            "{} of {} improved; {} added and {} removed{}",
            grouped(self.improved),
            counted(self.tried, "page"),
            counted(count(Change::Added), "passage"),
            grouped(count(Change::Removed)),
            if self.is_interrupted { "; interrupted" } else { "" }
        );
        let change = ("change", texts(changes.iter().map(|change| Some(change.name()))));
        Ok(Step {
            table: Table::from_columns([change].into_iter().chain(Row::columns(&rows)))?,
            summary,
        })
    }
}
