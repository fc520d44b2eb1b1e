//! The first step: from seeds and terms to files of HTML.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use linkweave_crawl_core::{Crawler, Outcome, Terms, asks_for_a_login, without_credentials};
use serde::ser::{Error as _, SerializeMap};
use serde::{Serialize, Serializer};
use serde_json::json;

use super::answers::{Answers, Criteria};
use super::explore::{Explored, Found, explore};
use super::folder::{self, Folder, HTMLS, JOURNAL, RECORDS};
use super::gather::{Tasks, gather};
use super::journal::{self, Fingerprint};
use super::names::{digest, of_run};
use super::records::{Note, Plan, Record};
use super::runs::{HtmlFile, HtmlPage};
use super::seeds::{self, Entry};
use super::{Step, terms};
use crate::crawl::{CrawlRequest, Key, MANY_WALLS, WarcFile};
use crate::job::{Cases, counted, grouped};
use crate::table::build::{flags, lists, numbers, texts, times};
use crate::table::{Input, Table};
use crate::{Error, Job, Result};

/// How to scrape.
#[derive(Clone, Default)]
pub struct ScrapeOptions {
    /// The crawler's settings, where `depth` is the number of hops (2), `browser` is `auto`, and `max_pages` counts
    /// for each site in each area. It may also have `size_cutoff` (1000 characters of text), `language`, and
    /// `exceptions`, regular expressions inside which a term is no hit.
    pub request: CrawlRequest,
    /// The most sites at a time; else all.
    pub parallel: Option<usize>,
}

struct Study {
    entries: Vec<Entry>,
    terms: BTreeMap<String, Vec<String>>,
    plan: Plan,
}

impl Study {
    fn read(links: Input, terms: Input, options: &ScrapeOptions, job: &Job) -> Result<(Self, Criteria)> {
        let (plan, entries) = (options.request.overrides.over(&Plan::default())?, seeds::read(links, job)?);
        let mut areas: Vec<_> = entries.iter().map(|entry| entry.area.as_str()).collect();
        areas.dedup();
        let terms = terms::read(terms, &areas, job)?;
        let finders = terms.values().map(|terms| Terms::new(terms, &plan.exceptions)).collect::<Result<_, _>>()?;
        let criteria = Criteria { terms: finders, size_cutoff: plan.size_cutoff, language: plan.language()? };
        Ok((Self { entries, terms, plan }, criteria))
    }

    /// The positions of each site's entries.
    fn sites(&self) -> Vec<Vec<usize>> {
        let (mut sites, mut positions) = (Vec::<Vec<usize>>::new(), hashbrown::HashMap::new());
        for (at, entry) in self.entries.iter().enumerate() {
            let position = *positions.entry(&entry.id).or_insert(sites.len());
            sites.resize_with(sites.len().max(position + 1), Vec::new);
            sites[position].push(at);
        }
        sites
    }

    fn explore<'a>(&self, entry: &Entry, answers: &'a Answers) -> Explored<'a> {
        let area = self.terms.keys().position(|area| *area == entry.area).unwrap_or_default();
        explore(entry, area, self.plan.settings.depth, self.plan.settings.max_pages.unwrap_or(u64::MAX), answers)
    }

    /// Tells one study from another, whatever the pace.
    fn fingerprint(&self) -> Fingerprint {
        let seeds = |entry: &Entry| {
            entry.seeds.iter().map(|seed| String::from(without_credentials(seed.clone()))).collect::<Vec<_>>()
        };
        let entries: Vec<_> =
            self.entries.iter().map(|entry| json!([entry.area, entry.name, seeds(entry), entry.scope])).collect();
        let Plan { settings, size_cutoff, language, exceptions } = &self.plan;
        let keeping = json!([entries, self.terms, settings.depth, size_cutoff, language, exceptions]);
        let [keeping, fetching] =
            [keeping, json!([settings.robots, settings.browser])].map(|what| digest([what.to_string().as_str()]));
        Fingerprint { keeping, fetching }
    }
}

/// What [`scrape`] would do, with no request and no file: a row for each seed, with `area`, `site_id`, `site`,
/// `url`, `terms`, `scope` and `blocked`.
pub fn dry_run(links: Input, terms: Input, options: &ScrapeOptions, job: &Job) -> Result<Step> {
    let (study, _) = Study::read(links, terms, options, job)?;
    let rows = || study.entries.iter().flat_map(|entry| entry.seeds.iter().map(move |seed| (entry, seed)));
    let table = Table::from_columns([
        ("area", texts(rows().map(|(entry, _)| Some(&entry.area)))),
        ("site_id", texts(rows().map(|(entry, _)| Some(&entry.id)))),
        ("site", texts(rows().map(|(entry, _)| Some(&entry.name)))),
        ("url", texts(rows().map(|(_, seed)| Some(without_credentials(seed.clone()))))),
        ("terms", lists(rows().map(|(entry, _)| &study.terms[&entry.area]))),
        ("scope", lists(rows().map(|(entry, _)| entry.scope.listed()))),
        ("blocked", lists(rows().map(|(entry, _)| &entry.scope.block))),
    ])?;
    let [sites, seeds, areas] = [(study.sites().len(), "site"), (table.len(), "seed"), (study.terms.len(), "area")]
        .map(|(count, noun)| counted(count as u64, noun));
    Ok(Step { summary: format!("{sites} and {seeds} in {areas}; nothing was requested"), table })
}

/// Writes a file of HTML for each site in each area, and gives a row for each page kept: `area`, `site`, `page_id`,
/// `url`, `seed`, `depth`, `status`, `outcome`, `error`, `fetched_at`. Run again after an interruption, it goes on.
pub fn scrape(links: Input, terms: Input, datadir: &Path, options: &ScrapeOptions, job: &Job) -> Result<Step> {
    let (study, criteria) = Study::read(links, terms, options, job)?;
    let seeds: Vec<_> = study.entries.iter().flat_map(|entry| entry.seeds.iter().cloned()).collect();
    let mut crawler = study.plan.settings.options()?;
    crawler.cookies = options.request.cookies.read(&seeds)?;
    Crawler::new(crawler.clone()).check()?;

    let (folder, warc) = (Folder(datadir.to_owned()), WarcFile::open(options.request.warc.as_deref(), job)?);
    folder.remove_abandoned();
    let path = datadir.join(RECORDS).join(JOURNAL);
    // An earlier run of the same minute keeps its files.
    let is_taken = |time| {
        study.entries.iter().any(|entry| folder.0.join(HTMLS).join(of_run(&entry.area, &entry.name, time)).exists())
    };
    let (journal, time) = journal::open(&folder, study.fingerprint(), is_taken, job)?;
    let mut answers =
        Answers::open(journal, journal::HEAD_BYTES, criteria).map_err(|error| Error::io(path.display(), error))?;
    let mut scraping =
        Scraping { sites: study.sites(), study: &study, folder, time, cut: Cases::default(), key: Key::of_user() };
    let at_once = options.parallel.map_or(usize::MAX, |sites| sites.max(1));
    gather(&mut scraping, (&mut answers, path.display().to_string()), (crawler, warc), &seeds, at_once, job)?;
    drop(answers);
    // A later step that is given no terms is to use these.
    let mut steps = scraping.folder.steps()?;
    if steps.exceptions.take().is_some()
        | (steps.terms.extract_if(.., |area, _| study.terms.contains_key(area)).count() > 0)
    {
        scraping.folder.save_steps(&steps)?;
    }
    fs::remove_file(&path).map_err(|error| Error::io(path.display(), error))?;
    scraping.report(job)
}

struct Scraping<'a> {
    study: &'a Study,
    sites: Vec<Vec<usize>>,
    folder: Folder,
    time: i64,
    cut: Cases,
    key: Key,
}

impl Scraping<'_> {
    fn path_of(&self, entry: &Entry) -> PathBuf {
        self.folder.0.join(HTMLS).join(of_run(&entry.area, &entry.name, self.time))
    }

    /// Those whose file was written before an interruption are done.
    fn open_entries(&self, task: usize) -> impl Iterator<Item = &Entry> {
        self.sites[task].iter().map(|&at| &self.study.entries[at]).filter(|entry| !self.path_of(entry).exists())
    }

    fn report(&self, job: &Job) -> Result<Step> {
        let records =
            self.study.entries.iter().map(|entry| folder::read::<Record>(&self.folder.record_of(&self.path_of(entry))));
        let records = records.collect::<Result<Vec<_>>>()?;
        let all = || records.iter().flat_map(|record| record.pages.iter().map(move |(id, note)| (record, *id, note)));
        let rows = || all().filter(|(record, id, _)| *id < record.kept);
        let (mut failed, missed) = (Cases::default(), all().count() - rows().count());
        rows()
            .filter_map(|(.., note)| Some((&note.url, note.error.as_ref()?)))
            .for_each(|(url, error)| failed.add(|| format!("{url} ({error})")));
        failed.report(job, "the scrape", "page", "failed");
        let mut postponed = Cases::default();
        let linked = || all().filter(|(record, id, _)| *id >= record.kept).map(|(.., note)| note);
        let is_walled = |note: &Note| note.outcome == Outcome::Wall.name() && !asks_for_a_login(&note.url);
        let has_many_walls = linked().filter(|note| is_walled(note)).count() >= MANY_WALLS;
        for note in linked().filter(|note| note.is_transient || (has_many_walls && is_walled(note))) {
            postponed.add(|| format!("{} ({})", note.url, note.outcome));
        }
        postponed.report(job, "the scrape is incomplete", "linked page", "left for fill to try again");
        self.cut.report(job, "the scrape", "site", "cut short by the page budget");
        let table = Table::from_columns([
            ("area", texts(rows().map(|(record, ..)| Some(&record.area)))),
            ("site", texts(rows().map(|(record, ..)| Some(&record.site)))),
            ("page_id", numbers(rows().map(|(_, id, _)| Some(id)))),
            ("url", texts(rows().map(|(.., note)| Some(&note.url)))),
            ("seed", flags(rows().map(|(.., note)| note.depth == 0))),
            ("depth", numbers(rows().map(|(.., note)| Some(note.depth)))),
            ("status", numbers(rows().map(|(.., note)| note.status))),
            ("outcome", texts(rows().map(|(.., note)| Some(&note.outcome)))),
            ("error", texts(rows().map(|(.., note)| note.error.as_ref()))),
            ("fetched_at", times(rows().map(|(.., note)| note.fetched_at))),
        ])?;
        let mut summary =
            format!("{} kept, in {}", counted(table.len() as u64, "page"), counted(records.len() as u64, "file"));
        summary.extend((failed.count > 0).then(|| format!("; {} of them failed", grouped(failed.count))));
        summary.extend((missed > 0).then(|| {
            format!("; {} could not be fetched for now, which fill tries again", counted(missed as u64, "linked page"))
        }));
        Ok(Step { table, summary })
    }
}

impl Tasks for Scraping<'_> {
    fn count(&self) -> usize {
        self.sites.len()
    }

    fn unknown(&self, task: usize, answers: &Answers) -> Vec<(String, bool)> {
        self.open_entries(task).flat_map(|entry| self.study.explore(entry, answers).unknown).collect()
    }

    fn admits(&self, task: usize, url: &str) -> bool {
        self.sites[task].iter().any(|&at| self.study.entries[at].scope.admits(url))
    }

    fn finish(&mut self, task: usize, answers: &Answers) -> Result<()> {
        for entry in self.open_entries(task).cloned().collect::<Vec<_>>() {
            let Explored { kept, missed, unknown, over_budget } = self.study.explore(&entry, answers);
            if over_budget + unknown.len() > 0 {
                let left = counted((over_budget + unknown.len()) as u64, "known page");
                self.cut.add(|| format!("{} in {}, with {left} left", entry.name, entry.area));
            }
            let (path, terms) = (self.path_of(&entry), self.study.terms[&entry.area].clone());
            let pages = (0..).zip(kept.iter().map(|found| found.note.clone()).chain(missed)).collect();
            let (site, options) = (entry.name.clone(), self.study.plan.clone());
            let mut record = Record {
                area: entry.area,
                site,
                terms,
                options,
                scope: entry.scope,
                pages,
                kept: kept.len() as u64,
                seed_hosts: entry.seeds.iter().filter_map(|seed| seed.host_str().map(String::from)).collect(),
                ..Record::default()
            };
            record.seal_with(&self.key);
            // The record first, as the other file says that the site is done.
            folder::write(&self.folder.record_of(&path), &record)?;
            let id = entry.id.parse::<i64>().map_or_else(|_| json!(entry.id), |number| json!(number));
            let url = linkweave_lru::parse(&entry.url)
                .ok()
                .filter(|url| !url.username().is_empty())
                .map_or(entry.url, |url| without_credentials(url).into());
            folder::write(
                &path,
                &HtmlFile { id, name: json!(entry.name), url: json!(url), pages: FromJournal(&kept, answers) },
            )?;
        }
        Ok(())
    }
}

/// Pages that are read one at a time as they are written, so that a site need not fit in memory.
struct FromJournal<'a>(&'a [Found<'a>], &'a Answers);

impl Serialize for FromJournal<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut pages = serializer.serialize_map(Some(self.0.len()))?;
        for (id, found) in self.0.iter().enumerate() {
            let html = found.answer.map(|answer| self.1.html(answer)).transpose().map_err(S::Error::custom)?;
            pages.serialize_entry(
                &id,
                &HtmlPage { url: found.note.url.clone(), html: Some(html.unwrap_or_default()) },
            )?;
        }
        pages.end()
    }
}
