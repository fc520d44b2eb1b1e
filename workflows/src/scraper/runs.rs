//! The files of `all_htmls/`, and a site's pages over all its runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hashbrown::{HashMap, HashSet};
use linkweave_pages::{Outcome, counting_copy};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::folder::{self, Folder, HTMLS, RECORDS};
use super::names::{area_before, identity, split_stamp};
use super::note::{Note, NoteOutcome};
use super::records::Record;
use crate::Result;

/// What the original scraper writes for a page that it could not fetch. Ours is then empty.
pub(super) const FAILED: &str = "Failed";

/// A file of `all_htmls/`.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct HtmlFile<P> {
    #[serde(rename = "site-id", alias = "site_id", default)]
    pub id: serde_json::Value,
    #[serde(rename = "site-name", alias = "site_name")]
    pub name: serde_json::Value,
    #[serde(rename = "site-url", alias = "site_url", default)]
    pub url: serde_json::Value,
    pub pages: P,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct HtmlPage {
    pub url: String,
    pub html: Option<String>,
}

/// One file of `all_htmls/`.
#[derive(Debug, Clone)]
pub(super) struct Run {
    pub path: PathBuf,
    /// Its record. For a file that has no record, only the area and the site are filled in.
    pub record: Record,
    pub time: Option<i64>,
}

/// An area's runs on one site, oldest first.
#[derive(Debug, Clone)]
pub(super) struct Site {
    pub area: String,
    pub name: String,
    pub runs: Vec<Run>,
}

/// The copy of a page that counts.
#[derive(Debug, Clone)]
pub(super) struct Page {
    /// The id that it had in its first run, unless an earlier page has that id.
    pub id: u64,
    /// Empty if it could not be fetched.
    pub html: String,
    /// The HTML of the copies that it replaced. [`Site::pages`] leaves it empty.
    pub earlier_html: Vec<String>,
    pub note: Note,
    /// The position of its run in the site.
    pub run: usize,
    /// Its id in that run's files.
    pub id_in_run: u64,
    /// False for a page that was linked to and could not be fetched, and is only in the record.
    pub is_kept: bool,
}

/// What becomes of the HTML of a copy that a later one replaces.
#[derive(Clone, Copy, PartialEq, Eq)]
enum History {
    Keep,
    Drop,
}

impl Page {
    /// Whether it counts in the place of a copy from an earlier run.
    fn replaces(&self, known: &Self) -> bool {
        match (self.html.is_empty(), known.html.is_empty()) {
            (false, false) => counting_copy(&[known.note.candidate(), self.note.candidate()]) == Some(1),
            // A failure erases no text, even if it says that the page is gone.
            (true, false) => false,
            (false, true) => true,
            (true, true) => (self.is_kept, self.note.fetched_at) >= (known.is_kept, known.note.fetched_at),
        }
    }

    /// Takes all but the id from a later copy.
    fn replace_with(&mut self, later: Self, history: History) {
        if history == History::Keep {
            self.replace_html(later.html);
        } else {
            self.html = later.html;
        }
        self.note = later.note;
        self.run = later.run;
        self.id_in_run = later.id_in_run;
        self.is_kept = later.is_kept;
    }

    /// Gives the page new HTML, and keeps the old among its earlier copies.
    pub fn replace_html(&mut self, html: String) {
        let old = std::mem::take(&mut self.html);
        self.earlier_html.push(old);
        self.html = html;
    }
}

impl Folder {
    /// The sites of every area, by area and then by name.
    pub fn sites(&self) -> Result<Vec<Site>> {
        let mut runs_by_site = BTreeMap::<_, Vec<Run>>::new();
        for path in folder::json_files(&self.path.join(HTMLS))? {
            let run = self.read_run(path)?;
            // Some file systems ignore case, and would give two such sites one file.
            let key = (run.record.area.to_lowercase(), run.record.site.to_lowercase());
            runs_by_site.entry(key).or_default().push(run);
        }

        let mut sites = Vec::new();
        for mut runs in runs_by_site.into_values() {
            runs.sort_by_key(|run| run.time);
            sites.push(Site {
                area: runs[0].record.area.clone(),
                name: runs[0].record.site.clone(),
                runs,
            });
        }
        Ok(sites)
    }

    fn read_run(&self, path: PathBuf) -> Result<Run> {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let (area_and_site, time) = split_stamp(&stem);
        if let Some(record) = folder::read_if_there(&self.record_of(&path))? {
            return Ok(Run { path, record, time });
        }

        // The original scraper leaves no record.
        let site = match folder::read::<HtmlFile<IgnoredAny>>(&path)?.name {
            serde_json::Value::String(name) => name,
            other => other.to_string(),
        };
        let record = Record {
            area: area_before(&site, area_and_site),
            site,
            ..Record::default()
        };
        Ok(Run { path, record, time })
    }

    pub fn record_of(&self, html_file: &Path) -> PathBuf {
        self.path.join(RECORDS).join(html_file.file_name().unwrap_or_default())
    }
}

impl Site {
    /// The record of the last scrape that left one.
    pub fn scraped(&self) -> Option<&Record> {
        self.runs
            .iter()
            .map(|run| &run.record)
            .rfind(|record| !record.terms.is_empty())
    }

    /// The copy that counts for each page, or else its newest failure, by id.
    pub fn pages(&self) -> Result<Vec<Page>> {
        self.best_copies(History::Drop)
    }

    /// As [`pages`](Self::pages), with the HTML of the copies that each replaced.
    pub fn pages_and_history(&self) -> Result<Vec<Page>> {
        self.best_copies(History::Keep)
    }

    fn best_copies(&self, history: History) -> Result<Vec<Page>> {
        let mut pages = Vec::<Page>::new();
        let mut positions = HashMap::new();
        let mut ids = HashSet::new();
        for (run_position, run) in self.runs.iter().enumerate() {
            let copies = run.copies(run_position)?;
            let mut last_id = ids
                .iter()
                .copied()
                .chain(copies.iter().map(|copy| copy.id))
                .max()
                .unwrap_or(0);
            // The original scraper lists a page twice if two seeds differ in their fragment, and each keeps its id.
            let mut times_listed = HashMap::<_, usize>::new();
            for mut copy in copies {
                let url = identity(&copy.note.url);
                let count = times_listed.entry(url.clone()).or_default();
                *count += 1;
                let position = *positions.entry((url, *count)).or_insert(pages.len());

                if let Some(known) = pages.get_mut(position) {
                    if copy.replaces(known) {
                        known.replace_with(copy, history);
                    }
                    continue;
                }
                if ids.contains(&copy.id) {
                    last_id = last_id.saturating_add(1);
                    copy.id = last_id;
                }
                ids.insert(copy.id);
                pages.push(copy);
            }
        }
        pages.sort_by_key(|page| page.id);
        Ok(pages)
    }
}

impl Run {
    /// The pages in its file, and then those that only its record has. `position` is the run's own, in its site.
    fn copies(&self, position: usize) -> Result<Vec<Page>> {
        let file: HtmlFile<BTreeMap<u64, HtmlPage>> = folder::read(&self.path)?;
        let without_html = |id: u64, note: Note| Page {
            id,
            html: String::new(),
            earlier_html: Vec::new(),
            note,
            run: position,
            id_in_run: id,
            is_kept: false,
        };

        let mut missed = Vec::new();
        for (&id, note) in &self.record.pages {
            if !file.pages.contains_key(&id) && note.is_worth_retrying() {
                missed.push(without_html(id, note.clone()));
            }
        }

        let mut copies = Vec::new();
        for (id, HtmlPage { url, html }) in file.pages {
            let html = html
                .filter(|html| html != FAILED && !html.trim().is_empty())
                .unwrap_or_default();
            let note = Note {
                url,
                ..self.note_of(id, &html)
            };
            copies.push(Page {
                html,
                is_kept: true,
                ..without_html(id, note)
            });
        }
        copies.append(&mut missed);
        Ok(copies)
    }

    /// A page's note in the record. If there is none, its HTML tells whether it failed.
    fn note_of(&self, id: u64, html: &str) -> Note {
        if let Some(note) = self.record.pages.get(&id) {
            return note.clone();
        }
        let outcome = if html.is_empty() {
            NoteOutcome::Failed
        } else {
            NoteOutcome::Tried(Outcome::Page)
        };
        Note {
            fetched_at: self.time,
            outcome,
            ..Note::default()
        }
    }
}
