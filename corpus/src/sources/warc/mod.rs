//! Adds the captures in WARC, ARC, WAT and WACZ files.
//!
//! `sorting` reads the records on all threads, and separates pages from answers that may be embedded resources. Those
//! answers wait until every link is known, and `waiting` then chooses among them. `intake` writes each capture, unless
//! `sameness` finds it in the corpus. `own_crawls` judges our own crawler's records as the crawl did.

mod histories;
mod intake;
mod options;
mod own_crawls;
mod sameness;
mod sorting;
mod waiting;

use std::fmt;

use hashbrown::HashSet;
use linkweave_lru::words::{counted, grouped, quoted};
use linkweave_pages::{ArchiveFiles, Report};

use crate::curate::edit::Edit;
use crate::error::{Error, Result};
use crate::step::Change;
use crate::store;
use crate::warning::Warning;
use intake::Intake;
pub use options::WarcOptions;
use sorting::{Sorted, Sorter};

/// What adding archive files did.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct AddedWarc {
    /// What became of the files' answers.
    pub counts: WarcCounts,
    /// The records that were damaged or too large, and the revisits that lack their originals.
    pub report: Report,
    /// The edit.
    pub change: Change,
}

/// What became of the answers in archive files. It displays as a part of a sentence for each count.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WarcCounts {
    /// The answers that were added as captures.
    pub added: u64,
    /// How many of those are pages.
    pub pages: u64,
    /// The links of those pages.
    pub links: u64,
    /// The answers that the corpus had already.
    pub known: u64,
    /// The answers outside the scope.
    pub outside: u64,
    /// The answers that are not pages and that no link leads to, such as images and scripts.
    pub embedded: u64,
    /// The answers to a POST, or to another request than a GET.
    pub posts: u64,
    /// The revisits whose originals are in none of the files.
    pub unresolved: u64,
    /// The answers that are dated in the future.
    pub in_the_future: u64,
}

impl fmt::Display for WarcCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.added {
            0 => f.write_str("added nothing")?,
            added => write!(
                f,
                "added {} ({} with {})",
                counted(added, "capture"),
                counted(self.pages, "page"),
                counted(self.links, "link")
            )?,
        }
        if self.known > 0 {
            write!(f, "; the corpus had {} already", counted(self.known, "capture"))?;
        }

        let reasons = [
            (self.outside, format!("{} outside the scope", grouped(self.outside))),
            (self.embedded, counted(self.embedded, "embedded resource")),
            (self.posts, format!("{} to a POST", counted(self.posts, "answer"))),
            (
                self.unresolved,
                format!("{} with no original", counted(self.unresolved, "revisit")),
            ),
            (
                self.in_the_future,
                format!("{} dated in the future", grouped(self.in_the_future)),
            ),
        ];
        let left_out: Vec<_> = reasons
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(_, words)| words)
            .collect();
        if left_out.is_empty() {
            Ok(())
        } else {
            write!(f, "; left out {}", left_out.join(", "))
        }
    }
}

/// Adds the files' captures. Returns what became of the answers, and the reader's report of damage.
pub fn add(edit: &mut Edit<'_>, files: &ArchiveFiles, options: &WarcOptions<'_>) -> Result<(WarcCounts, Report)> {
    let sorter = Sorter::new(options.scope_in(edit.entities())?, options.keep(), edit);
    let progress = edit.db.progress;
    edit.prepare_pages()?;
    store::waiting::begin(edit.db)?;
    let mut intake = Intake::new(edit, options);
    let mut hosts = HashSet::new();

    let size = files.size();
    progress.begin("reading archives", "B", Some(size))?;
    let report = files.read::<_, Error>(
        |done| progress.set(done, size).is_ok(),
        |records| {
            records
                .iter()
                .map(|record| sorter.sort(record))
                .collect::<Result<Vec<_>>>()
        },
        |run| {
            progress.check()?;
            for sorted in run? {
                take(&mut intake, &mut hosts, sorted)?;
            }
            Ok(())
        },
    )?;

    progress.begin("indexing the corpus", "pages", None)?;
    intake.edit.index_new_captures()?;
    waiting::settle(&mut intake, &hosts, &sorter.scope)?;
    let counts = intake.counts;
    store::waiting::end(edit.db)?;
    edit.index_new_captures()?;
    edit.save_index();
    if counts.in_the_future > 0 {
        edit.monitor.warn(Warning::DatedInTheFuture(counts.in_the_future));
    }
    Ok((counts, report))
}

/// What the history says of an edit that added these files.
pub fn summary(files: &ArchiveFiles, counts: &WarcCounts) -> String {
    format!("read {} and {counts}", named(files))
}

/// Adds one answer, makes it wait, or counts it as left out. `hosts` collects the hosts that have given a page.
fn take(intake: &mut Intake<'_, '_>, hosts: &mut HashSet<String>, sorted: Sorted) -> Result<()> {
    match sorted {
        Sorted::Ready(answer, host) => {
            hosts.extend(host);
            // If two answers have the same date, the one added later counts. So earlier answers are added first.
            waiting::release(intake, &answer.new.url, answer.new.summary.time)?;
            intake.add(*answer)?;
        }
        Sorted::Waiting(waiting) => {
            intake.note(&waiting.capture, waiting.crawl);
            store::waiting::add(intake.edit.db, &waiting)?;
        }
        Sorted::Outside => intake.counts.outside += 1,
        Sorted::Post => intake.counts.posts += 1,
        Sorted::Unresolved => intake.counts.unresolved += 1,
        Sorted::InTheFuture => intake.counts.in_the_future += 1,
    }
    Ok(())
}

/// Names files, as in `"a.warc.gz" with 3 other files`. The history travels with the corpus, so it names no folder.
fn named(files: &ArchiveFiles) -> String {
    let name = files
        .paths()
        .first()
        .and_then(|path| path.file_name())
        .unwrap_or_default();
    let first = quoted(&name.to_string_lossy());
    match files.paths().len() {
        0 | 1 => first,
        count => format!("{first} with {}", counted(count - 1, "other file")),
    }
}
