//! Writing what an area kept of a site: its file of HTML, and its record.

use std::path::PathBuf;

use linkweave_crawl_core::SealingKey;
use linkweave_pages::without_credentials;
use serde::ser::{Error as _, SerializeMap};
use serde::{Serialize, Serializer};
use serde_json::json;

use super::folder::{self, Folder, HTMLS};
use super::journal::Journal;
use super::names::run_file_name;
use super::records::Record;
use super::runs::{HtmlFile, HtmlPage};
use super::seeds::Entry;
use super::selection::{Found, Selection};
use super::study::Study;
use crate::Result;

/// The files of one scrape.
pub(super) struct Filing<'a> {
    folder: &'a Folder,
    study: &'a Study,
    /// The time in the files' names.
    time: i64,
    key: SealingKey,
}

pub(super) fn html_path(folder: &Folder, entry: &Entry, time: i64) -> PathBuf {
    folder
        .path
        .join(HTMLS)
        .join(run_file_name(&entry.area, &entry.name, time))
}

impl<'a> Filing<'a> {
    pub fn new(folder: &'a Folder, study: &'a Study, time: i64) -> Self {
        Self {
            folder,
            study,
            time,
            key: SealingKey::of_user(),
        }
    }

    /// Whether an entry's files were written, perhaps before an interruption.
    pub fn has(&self, entry: &Entry) -> bool {
        html_path(self.folder, entry, self.time).exists()
    }

    pub fn record(&self, entry: &Entry) -> Result<Record> {
        folder::read(&self.folder.record_of(&html_path(self.folder, entry, self.time)))
    }

    pub fn write(&self, entry: &Entry, selection: Selection<'_>, journal: &Journal) -> Result<()> {
        let Selection { kept, missed } = selection;
        let mut record = Record {
            area: entry.area.clone(),
            site: entry.name.clone(),
            terms: self.study.terms[&entry.area].clone(),
            options: self.study.plan.clone(),
            scope: entry.scope.clone(),
            pages: (0..)
                .zip(kept.iter().map(|found| found.note.clone()).chain(missed))
                .collect(),
            kept: kept.len() as u64,
            seed_hosts: entry
                .seeds
                .iter()
                .filter_map(|seed| seed.host_str().map(String::from))
                .collect(),
            ..Record::default()
        };
        record.seal_with(&self.key);
        let path = html_path(self.folder, entry, self.time);
        // The record is written first, because the file of HTML marks the site as done.
        folder::write(&self.folder.record_of(&path), &record)?;

        let id = entry
            .id
            .parse::<i64>()
            .map_or_else(|_| json!(entry.id), |number| json!(number));
        let url = match linkweave_lru::parse(&entry.url) {
            Ok(url) if !url.username().is_empty() => json!(without_credentials(url).as_str()),
            _ => json!(entry.url),
        };
        folder::write(
            &path,
            &HtmlFile {
                id,
                name: json!(entry.name),
                url,
                pages: FromJournal { kept, journal },
            },
        )
    }
}

/// Pages that are read one at a time as they are written, so that a site need not fit in memory.
struct FromJournal<'a> {
    kept: Vec<Found<'a>>,
    journal: &'a Journal,
}

impl Serialize for FromJournal<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut pages = serializer.serialize_map(Some(self.kept.len()))?;
        for (id, found) in self.kept.iter().enumerate() {
            let html = found.html(self.journal).map_err(S::Error::custom)?;
            pages.serialize_entry(
                &id,
                &HtmlPage {
                    url: found.note.url.clone(),
                    html: Some(html),
                },
            )?;
        }
        pages.end()
    }
}
