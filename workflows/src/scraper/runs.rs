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
const FAILED: &str = "Failed";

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
    /// With nothing but the names, for a file that has none.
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
    /// That of its first run, unless an earlier page has it.
    pub id: u64,
    /// Empty if it could not be fetched.
    pub html: String,
    /// That of the copies which it replaced. It is kept only where `Site::pages_and_history` was asked.
    pub earlier_html: Vec<String>,
    pub note: Note,
    /// Its run, and its id there.
    pub place: (usize, u64),
    /// False for a page that was linked to and could not be fetched, and is only in the record.
    pub is_kept: bool,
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
}

impl Folder {
    pub fn sites(&self) -> Result<Vec<Site>> {
        let mut sites = BTreeMap::<_, Vec<Run>>::new();
        for path in folder::json_files(&self.0.join(HTMLS))? {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let (both, time) = split_stamp(&stem);
            let record = match folder::read_if_there(&self.record_of(&path))? {
                Some(record) => record,
                None => {
                    let name = folder::read::<HtmlFile<IgnoredAny>>(&path)?.name;
                    let site = name.as_str().map_or_else(|| name.to_string(), String::from);
                    Record {
                        area: area_before(&site, both),
                        site,
                        ..Record::default()
                    }
                }
            };
            // Some file systems ignore case, and would give two such sites one file.
            let key = (record.area.to_lowercase(), record.site.to_lowercase());
            sites.entry(key).or_default().push(Run { path, record, time });
        }
        sites.values_mut().for_each(|runs| runs.sort_by_key(|run| run.time));
        let site = |runs: Vec<Run>| Site {
            area: runs[0].record.area.clone(),
            name: runs[0].record.site.clone(),
            runs,
        };
        Ok(sites.into_values().map(site).collect())
    }

    pub fn record_of(&self, html_file: &Path) -> PathBuf {
        self.0.join(RECORDS).join(html_file.file_name().unwrap_or_default())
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
        self.best_copies(false)
    }

    /// As [`pages`](Self::pages), with the HTML of the copies that each replaced.
    pub fn pages_and_history(&self) -> Result<Vec<Page>> {
        self.best_copies(true)
    }

    fn best_copies(&self, with_history: bool) -> Result<Vec<Page>> {
        let mut pages = Vec::<Page>::new();
        let mut positions = HashMap::new();
        let mut ids = HashSet::new();
        for (at, run) in self.runs.iter().enumerate() {
            let copies = run.copies(at)?;
            let mut next_id = ids
                .iter()
                .copied()
                .chain(copies.iter().map(|copy| copy.id))
                .max()
                .unwrap_or(0);
            // The original scraper lists a page twice if two seeds differ in their fragment, and each keeps its id.
            let mut repeats = HashMap::<_, usize>::new();
            for copy in copies {
                let url = identity(&copy.note.url);
                let repeat = *repeats.entry(url.clone()).and_modify(|count| *count += 1).or_default();
                let position = *positions.entry((url, repeat)).or_insert(pages.len());
                match pages.get_mut(position) {
                    Some(known) if copy.replaces(known) => {
                        let mut earlier_html = std::mem::take(&mut known.earlier_html);
                        if with_history {
                            earlier_html.push(std::mem::take(&mut known.html));
                        }
                        *known = Page {
                            id: known.id,
                            earlier_html,
                            ..copy
                        };
                    }
                    Some(_) => {}
                    None if ids.insert(copy.id) => pages.push(copy),
                    None => {
                        next_id = next_id.saturating_add(1);
                        ids.insert(next_id);
                        pages.push(Page { id: next_id, ..copy });
                    }
                }
            }
        }
        pages.sort_by_key(|page| page.id);
        Ok(pages)
    }
}

impl Run {
    fn copies(&self, at: usize) -> Result<Vec<Page>> {
        let file: HtmlFile<BTreeMap<u64, HtmlPage>> = folder::read(&self.path)?;
        let missed = self
            .record
            .pages
            .iter()
            .filter(|(id, note)| !file.pages.contains_key(id) && note.may_pass());
        let missed: Vec<_> = missed
            .map(|(&id, note)| Page {
                id,
                html: String::new(),
                earlier_html: Vec::new(),
                note: note.clone(),
                place: (at, id),
                is_kept: false,
            })
            .collect();
        let kept = file.pages.into_iter().map(|(id, HtmlPage { url, html })| {
            let html = html
                .filter(|html| html != FAILED && !html.trim().is_empty())
                .unwrap_or_default();
            let unknown = || Note {
                fetched_at: self.time,
                outcome: if html.is_empty() {
                    NoteOutcome::Failed
                } else {
                    NoteOutcome::Tried(Outcome::Page)
                },
                ..Note::default()
            };
            let note = Note {
                url,
                ..self.record.pages.get(&id).cloned().unwrap_or_else(unknown)
            };
            Page {
                id,
                html,
                earlier_html: Vec::new(),
                note,
                place: (at, id),
                is_kept: true,
            }
        });
        Ok(kept.chain(missed).collect())
    }
}
