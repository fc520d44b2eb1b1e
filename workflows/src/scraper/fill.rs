//! Fetching the empty pages again, and bringing text and passages up to date.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::Path;

use hashbrown::HashSet;
use linkweave_crawl_core::Options;
use linkweave_pages::{Terms, Url};

use super::access::Access;
use super::corrections::Edits;
use super::driver::{self, Driver};
use super::empties::{is_file, passages_of, why_empty};
use super::folder::{Folder, HTMLS};
use super::journal::Journal;
use super::options::{FillOptions, PageKey};
use super::passages::PassageRow;
use super::policy::{Collector, open_warc};
use super::records::Steps;
use super::runs::{Page, Site};
use super::saved::{Saved, SavedPage};
use super::summary::{FillSummary, Step};
use super::update::{Change, SiteUpdate};
use super::wanted::{self, Wanted};
use crate::table::build::texts;
use crate::table::{Input, Table};
use crate::topics::terms;
use crate::warning::Cases;
use crate::{Case, Error, Job, Result, WarningKind};

/// Fetches pages again in random order, and keeps each new copy only if it is better. Then it follows the new copies'
/// links, as the scrape would have.
///
/// A new copy is better in these cases:
/// - It has a term, and the old copy had none or was shorter.
/// - It has text, and the old copy had none.
/// - It is whole, and the old copy may be cut short. A copy that may be cut short never replaces a whole one.
///
/// The table has the passages that changed, as [`refine`](super::refine) gives them, each with its `change`: `added` or
/// `removed`. If the job is cancelled, what was fetched so far is still used.
///
/// # Errors
///
/// Fails if `datadir` has no scrape or no record of an area's terms, if a saved page is of no page in the folder, if an
/// option cannot be used, or if a file cannot be read or written. A page that fails again is only a warning.
pub fn fill(datadir: &Path, options: FillOptions, job: &Job) -> Result<Step<FillSummary>> {
    fill_with(driver::live, datadir, options, job)
}

pub(super) fn fill_with<D: Driver>(
    connect: impl Fn(&Options, &[Url]) -> Result<D>,
    datadir: &Path,
    options: FillOptions,
    job: &Job,
) -> Result<Step<FillSummary>> {
    let mut filling = Filling::open(datadir, &options.saved, options.terms, job)?;
    let mut wanted = filling.wanted(options.pages, job)?;
    let access = Access::new(&filling.folder, &filling.sites, &wanted, options.crawler, job);

    let mut tally = Tally::default();
    while !wanted.is_empty() {
        let (journal, flow) = fetch(&connect, &wanted, &filling.sites, &access, job)?;
        let links = filling.update_sites(&wanted, &journal, &mut tally)?;
        if flow.is_break() {
            tally.summary.interrupted = true;
            break;
        }
        wanted = filling.newly_linked(links)?;
    }
    filling.folder.save_steps(&filling.steps)?;
    tally.report(job)
}

/// Fetches the pages that were not saved by hand. It gives their answers, and `Break` if it was interrupted.
fn fetch<D: Driver>(
    connect: impl Fn(&Options, &[Url]) -> Result<D>,
    wanted: &[Wanted],
    sites: &[Site],
    access: &Access,
    job: &Job,
) -> Result<(Journal, ControlFlow<()>)> {
    let mut to_start: Vec<_> = wanted.iter().filter(|page| page.saved.is_none()).collect();
    if to_start.is_empty() {
        return Ok((Journal::temporary()?, ControlFlow::Continue(())));
    }
    fastrand::shuffle(&mut to_start);

    let driver = connect(&access.options, &access.seeds)?;
    let mut collector = Collector::new(Journal::temporary()?, open_warc(&access.options, job)?);
    // The first call starts all the pages, and leaves none for the later calls.
    let outcome = collector.run(driver, job, |collector, crawl| {
        wanted::start(to_start.drain(..), sites, collector, crawl)
    });
    match outcome {
        Ok(()) => Ok((collector.journal, ControlFlow::Continue(()))),
        Err(Error::Interrupted) => Ok((collector.journal, ControlFlow::Break(()))),
        Err(error) => Err(error),
    }
}

/// A folder that is being filled.
struct Filling {
    folder: Folder,
    sites: Vec<Site>,
    steps: Steps,
    /// The terms of each site.
    terms: Vec<Terms>,
    saved: Vec<SavedPage>,
}

/// The pages of one site that only new copies link to.
struct NewLinks {
    site: usize,
    urls: HashSet<String>,
}

impl Filling {
    fn open(datadir: &Path, saved: &[Saved], terms: Option<Input>, job: &Job) -> Result<Self> {
        let folder = Folder::open(datadir, &[HTMLS], "scrape")?;
        folder.remove_abandoned();
        let sites = folder.sites()?;
        let mut steps = folder.steps()?;
        let saved = SavedPage::read_all(saved)?;

        if let Some(input) = terms {
            let mut areas: Vec<_> = sites.iter().map(|site| site.area.as_str()).collect();
            areas.dedup();
            steps.terms = terms::read(input, &areas, job)?;
        }
        let mut terms = Vec::new();
        for site in &sites {
            terms.push(steps.required_terms(&folder, &site.area, Some(site))?);
        }
        Ok(Self {
            folder,
            sites,
            steps,
            terms,
            saved,
        })
    }

    /// The pages that were saved by hand, and those that are `chosen`. By default the empty pages are chosen.
    fn wanted(&self, chosen: Option<Vec<PageKey>>, job: &Job) -> Result<Vec<Wanted>> {
        let chosen: Option<HashSet<_>> = chosen.map(HashSet::from_iter);
        let mut wanted = Vec::new();
        let mut files = Cases::default();
        let mut placed = BTreeSet::new();
        for (position, (site, terms)) in self.sites.iter().zip(&self.terms).enumerate() {
            job.progress().check()?;
            let pages = site.pages()?;
            let passages = passages_of(&self.folder, site, &pages, Some(terms), &self.steps)?;
            for (page, passages) in pages.iter().zip(passages) {
                let saved = self.saved_copies(site, page);
                placed.extend(saved.iter().map(|&saved| &self.saved[saved].path));
                let is_chosen = match &chosen {
                    Some(chosen) => chosen.contains(&PageKey::new(&site.name, &site.area, page.id)),
                    None => why_empty(page, passages.as_deref()).is_some(),
                };
                if !saved.is_empty() || (is_chosen && !is_file(page)) {
                    wanted.push(Wanted::new(position, page, saved.last().copied()));
                } else if is_chosen {
                    files.add(|| Case::of(&page.note.url));
                }
            }
        }

        if let Some(stray) = self.saved.iter().find(|saved| !placed.contains(&saved.path)) {
            let advice = "Give its URL as it is in the list of empty pages. \
                Or name the file AREA_SITE_PAGEID, with the area in full";
            return Err(Error::input(
                stray.path.display(),
                format!("it is a copy of no page in the folder. {advice}"),
            ));
        }
        let fault = "not tried again; their text can be given by hand";
        files.report_under(job, WarningKind::Skipped, "fill", "PDF or other file", fault);
        Ok(wanted)
    }

    /// The positions of the saved pages that are copies of this one.
    fn saved_copies(&self, site: &Site, page: &Page) -> Vec<usize> {
        (0..self.saved.len())
            .filter(|&position| self.saved[position].is_of(site, page, &self.sites))
            .collect()
    }

    /// Offers each page its new copy, and writes the sites' files.
    fn update_sites(&self, wanted: &[Wanted], journal: &Journal, tally: &mut Tally) -> Result<Vec<NewLinks>> {
        let mut links = Vec::new();
        for pages in wanted.chunk_by(|a, b| a.site == b.site) {
            let site = pages[0].site;
            let mut update = SiteUpdate::new(&self.folder, &self.sites[site], &self.terms[site], &self.steps)?;
            for page in pages {
                self.offer_copy(page, journal, &mut update, tally)?;
            }

            let saved = update.save(&mut tally.edits)?;
            tally.changes.extend(saved.changes);
            if !saved.linked.is_empty() {
                links.push(NewLinks {
                    site,
                    urls: HashSet::from_iter(saved.linked),
                });
            }
        }
        Ok(links)
    }

    fn offer_copy(
        &self,
        page: &Wanted,
        journal: &Journal,
        update: &mut SiteUpdate<'_>,
        tally: &mut Tally,
    ) -> Result<()> {
        tally.summary.tried += 1;
        let saved = page.saved.map(|position| &self.saved[position]);
        let copy = match saved {
            Some(saved) => Some((saved.html.clone(), saved.note.clone())),
            None => page.copy(&self.sites, journal)?,
        };
        let Some((html, note)) = copy else { return Ok(()) };

        if let Some(error) = &note.error {
            tally.failed.add(|| Case::of(&page.url).because(error));
        }
        if update.offer(page.id, html, note)? {
            tally.summary.improved += 1;
        } else if let Some(saved) = saved {
            tally.declined.add(|| Case::of(saved.path.display()));
        }
        Ok(())
    }

    /// Reads the sites again, whose records now have the linked pages, and gives those pages.
    fn newly_linked(&mut self, links: Vec<NewLinks>) -> Result<Vec<Wanted>> {
        if !links.is_empty() {
            self.sites = self.folder.sites()?;
        }
        let mut wanted = Vec::new();
        for NewLinks { site: position, urls } in links {
            let Some(site) = self.sites.get(position) else { continue };
            for page in site.pages()? {
                if urls.contains(&page.note.url) {
                    wanted.push(Wanted::new(position, &page, None));
                }
            }
        }
        Ok(wanted)
    }
}

/// What a fill has done so far.
#[derive(Default)]
struct Tally {
    summary: FillSummary,
    changes: Vec<(Change, PassageRow)>,
    /// The saved pages that were not taken.
    declined: Cases,
    failed: Cases,
    edits: Edits,
}

impl Tally {
    fn report(self, job: &Job) -> Result<Step<FillSummary>> {
        self.failed
            .report_under(job, WarningKind::IncompleteCrawl, "fill", "page", "failed again");
        self.edits.report("fill", job);
        let fault = "not used, because the saved copy has no text, or has no term while the stored copy has one";
        self.declined
            .report_under(job, WarningKind::Skipped, "fill", "saved page", fault);

        let (changes, rows): (Vec<_>, Vec<_>) = self.changes.into_iter().unzip();
        let count = |kind| changes.iter().filter(|&&change| change == kind).count() as u64;
        let summary = FillSummary {
            added: count(Change::Added),
            removed: count(Change::Removed),
            ..self.summary
        };
        let mut columns = vec![("change", texts(changes.iter().map(|change| Some(change.name()))))];
        columns.extend(PassageRow::columns(&rows));
        Ok(Step {
            table: Table::from_columns(columns)?,
            summary,
        })
    }
}
