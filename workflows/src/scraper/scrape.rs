//! The first step: from seeds and terms to files of HTML.

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::path::Path;

use linkweave_crawl_core::{Crawl, Options, TaskId};
use linkweave_pages::{Url, without_credentials};

use super::driver::{self, Driver};
use super::filing::{Filing, html_path};
use super::folder::{Folder, JOURNAL, RECORDS};
use super::journal::Journal;
use super::options::ScrapeOptions;
use super::policy::{Collector, Goal, open_warc};
use super::report::report;
use super::selection::select;
use super::study::Study;
use super::summary::{DryRunSummary, ScrapeSummary, Step};
use super::unfinished;
use crate::job::counted;
use crate::table::build::{lists, texts};
use crate::table::{Input, Table};
use crate::warning::Cases;
use crate::{Case, Error, Job, Result, WarningKind};

/// What [`scrape`] would do, with no request and no file. It gives a row for each seed: `area`, `site_id`, `site`,
/// `url`, `terms`, `scope` and `blocked`.
///
/// # Errors
///
/// Fails if the seeds or the terms cannot be read, or if an option cannot be used.
pub fn dry_run(links: Input, terms: Input, options: &ScrapeOptions, job: &Job) -> Result<Step<DryRunSummary>> {
    let study = Study::read(links, terms, options, job)?;
    study.criteria()?;
    let rows = || {
        study
            .entries
            .iter()
            .flat_map(|entry| entry.seeds.iter().map(move |seed| (entry, seed)))
    };
    let table = Table::from_columns([
        ("area", texts(rows().map(|(entry, _)| Some(&entry.area)))),
        ("site_id", texts(rows().map(|(entry, _)| Some(&entry.id)))),
        ("site", texts(rows().map(|(entry, _)| Some(&entry.name)))),
        (
            "url",
            texts(rows().map(|(_, seed)| Some(without_credentials(seed.clone())))),
        ),
        ("terms", lists(rows().map(|(entry, _)| &study.terms[&entry.area]))),
        ("scope", lists(rows().map(|(entry, _)| entry.scope.listed()))),
        ("blocked", lists(rows().map(|(entry, _)| &entry.scope.block))),
    ])?;
    let summary = DryRunSummary {
        sites: study.sites().len() as u64,
        seeds: table.len() as u64,
        areas: study.terms.len() as u64,
    };
    Ok(Step { table, summary })
}

/// Writes a file of HTML for each site in each area. If it is run again after an interruption, it goes on.
///
/// `links` is a table of sites with their seeds, or a plain list of URLs, of which each actor becomes a site.
///
/// It gives a row for each page kept: `area`, `site`, `page_id`, `url`, `seed`, `depth`, `status`, `outcome`,
/// `error` and `fetched_at`.
///
/// # Errors
///
/// As [`dry_run`], or if a file cannot be written. It gives [`Error::FolderInUse`] if another scrape is writing to the
/// folder, and [`Error::Interrupted`] if the job is cancelled. A page that fails is only a warning.
pub fn scrape(
    links: Input,
    terms: Input,
    datadir: &Path,
    options: &ScrapeOptions,
    job: &Job,
) -> Result<Step<ScrapeSummary>> {
    let study = Study::read(links, terms, options, job)?;
    scrape_with(driver::live, &study, datadir, options, job)
}

pub(super) fn scrape_with<D: Driver>(
    connect: impl FnOnce(&Options, &[Url]) -> Result<D>,
    study: &Study,
    datadir: &Path,
    options: &ScrapeOptions,
    job: &Job,
) -> Result<Step<ScrapeSummary>> {
    let criteria = study.criteria()?;
    let seeds = study.seeds();
    let crawler = options
        .crawler
        .clone()
        .over(study.plan.settings.clone())
        .vouch_for(seeds.iter().cloned());
    let driver = connect(&crawler, &seeds)?;
    let warc = open_warc(&crawler, job)?;

    let folder = Folder {
        path: datadir.to_owned(),
    };
    folder.remove_abandoned();
    // An earlier run of the same minute keeps its files.
    let is_taken = |time| {
        study
            .entries
            .iter()
            .any(|entry| html_path(&folder, entry, time).exists())
    };
    let (file, time) = unfinished::open(&folder, study.fingerprint(), is_taken, job)?;
    let path = datadir.join(RECORDS).join(JOURNAL);
    let journal = Journal::open(file, path.display().to_string(), unfinished::HEAD_BYTES, criteria)?;

    let filing = Filing::new(&folder, study, time);
    let mut schedule = Schedule::new(study, &filing, options.parallel.unwrap_or(usize::MAX));
    Collector::new(journal, warc).run(driver, job, |collector, crawl| schedule.steer(collector, crawl))?;
    forget_refined_terms(&folder, study)?;
    fs::remove_file(&path).map_err(|error| Error::io(path.display(), error))?;

    let records = study
        .entries
        .iter()
        .map(|entry| filing.record(entry))
        .collect::<Result<Vec<_>>>()?;
    let step = report(&records, job)?;
    schedule.warn_of_budgets(job);
    Ok(step)
}

/// Forgets the terms that `refine` last used for these areas. A later step that is given none then uses this
/// scrape's.
fn forget_refined_terms(folder: &Folder, study: &Study) -> Result<()> {
    let mut steps = folder.steps()?;
    if steps.exceptions.is_none() && !steps.terms.keys().any(|area| study.terms.contains_key(area)) {
        return Ok(());
    }
    steps.exceptions = None;
    steps.terms.retain(|area, _| !study.terms.contains_key(area));
    folder.save_steps(&steps)
}

/// Gives each site in each area a task when its turn comes, and writes its files when that task ends.
///
/// An entry is known by its position in the study.
struct Schedule<'a> {
    study: &'a Study,
    filing: &'a Filing<'a>,
    max_active_sites: usize,
    /// For each site that has not begun, its entries.
    waiting: VecDeque<Vec<usize>>,
    /// For each site under way, the entries that have not ended, with their tasks.
    active: Vec<Vec<(usize, TaskId)>>,
    /// For each entry that a budget cut short, how many known pages were left.
    over_budget: BTreeMap<usize, usize>,
}

impl<'a> Schedule<'a> {
    fn new(study: &'a Study, filing: &'a Filing<'a>, max_active_sites: usize) -> Self {
        let mut waiting = VecDeque::from(study.sites());
        for entries in &mut waiting {
            entries.retain(|&position| !filing.has(&study.entries[position]));
        }
        waiting.retain(|entries| !entries.is_empty());
        Self {
            study,
            filing,
            max_active_sites,
            waiting,
            active: Vec::new(),
            over_budget: BTreeMap::new(),
        }
    }

    fn steer(&mut self, collector: &mut Collector<'a>, crawl: &mut Crawl) -> Result<()> {
        let mut ended = Vec::new();
        for entries in &mut self.active {
            ended.extend(entries.extract_if(.., |(_, task)| crawl.tally_of(*task).waiting == 0));
        }
        self.active.retain(|entries| !entries.is_empty());
        for (position, task) in ended {
            self.finish(position, task, &collector.journal, crawl)?;
        }
        while self.active.len() < self.max_active_sites
            && let Some(entries) = self.waiting.pop_front()
        {
            let mut tasks = Vec::new();
            for position in entries {
                tasks.push((position, self.begin(position, collector, crawl)?));
            }
            self.active.push(tasks);
        }
        Ok(())
    }

    fn begin(&self, position: usize, collector: &mut Collector<'a>, crawl: &mut Crawl) -> Result<TaskId> {
        let entry = &self.study.entries[position];
        let area = self.study.area_of(entry);
        let task = collector.add_task(
            Goal {
                scope: &entry.scope,
                area,
                starts_anywhere: true,
                seeds: &entry.seeds,
            },
            crawl,
        )?;
        for seed in &entry.seeds {
            crawl.start(task, seed.clone())?;
        }
        Ok(task)
    }

    fn finish(&mut self, position: usize, task: TaskId, journal: &Journal, crawl: &Crawl) -> Result<()> {
        let entry = &self.study.entries[position];
        let selection = select(crawl.pages_in_order(task), entry, self.study.area_of(entry), journal);
        let left = crawl.tally_of(task).over_budget;
        if left > 0 {
            self.over_budget.insert(position, left);
        }
        self.filing.write(entry, selection, journal)
    }

    fn warn_of_budgets(&self, job: &Job) {
        let mut cases = Cases::default();
        for (&position, &left) in &self.over_budget {
            let entry = &self.study.entries[position];
            let left = counted(left, "known page");
            cases.add(|| Case::of(&entry.name).followed_by(format!(" in {}, with {left} left", entry.area)));
        }
        cases.report_under(
            job,
            WarningKind::IncompleteCrawl,
            "the scrape",
            "site",
            "cut short by the page budget",
        );
    }
}
