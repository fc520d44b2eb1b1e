//! What a call that succeeded still has to tell.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use chrono::{DateTime, Utc};
use linkweave_crawl_core::{DroppedLeave, Estimate};
use linkweave_linkgraph::Progress;
use linkweave_lru::words::{counted, grouped};

/// Something that the user should know, though the call succeeded. It displays as a sentence.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// A corpus that has no file was used, so its path may be mistyped.
    NoFile(PathBuf),
    /// Another program is reading the corpus's file, so the changes are in this copy.
    Unsaved(PathBuf),
    /// Entities that were added stay OUT.
    LeftOut(Cases),
    /// Prefixes stay with the entities that had them.
    PrefixesKept(Cases),
    /// Prefixes were taken from entities that the user had edited.
    PrefixesTaken(Cases),
    /// Two entities hold one prefix, in different spellings.
    SharedPrefixes(Cases),
    /// Values were dropped, as their categories had others.
    TagClashes(Cases),
    /// A recoding's mapping has none of the category's values, which are these.
    NoValueMapped(Cases),
    /// An undo left entities IN, as they have been crawled.
    KeptForTheirCrawl(Cases),
    /// Later jobs had gone through pages that an undo has hidden.
    JobsReopened(Cases),
    /// Entities were not crawled, as they are OUT.
    SkippedOut(Cases),
    /// Entities were not crawled, as they are being crawled already.
    SkippedRunning(Cases),
    /// Jobs got no page.
    JobsFailed(Cases),
    /// Jobs got less than they might.
    JobsFellShort(Cases),
    /// A crawl of a web archive will take long.
    LongCrawl(Estimate),
    /// A job's stored leave was not given by this user, and is not used.
    LeaveDropped(DroppedLeave),
    /// A job's stored WARC file was not named by this user, and is not used.
    WarcDropped,
    /// A job had cookies, which are never stored.
    CookiesDropped,
    /// IN entities have not been crawled, so they seem to cite nobody.
    NotCrawled(Cases),
    /// Entities' last jobs did not finish.
    CrawledInPart(Cases),
    /// Links were imported between entities, and have no page links behind them.
    OnlyImportedLinks,
    /// A network of the links in one place lacks the imported ones, whose place is not known.
    ImportsHaveNoPlaces,
    /// A network of the links in one place lacks those of so many pages, which were read under format 1 or from a WAT
    /// file.
    PagesWithNoPlaces(usize),
    /// So many pages were left out of a question about words, as their text was not kept.
    PagesWithNoText(usize),
    /// So many pages were read on both dates, but not compared, as a text was not kept.
    PagesNotCompared(usize),
    /// Nothing that was seen falls in the period that is read.
    EmptyPeriod,
    /// The period ends in the window of a crawl of a web archive, before some of the captures that the crawl found.
    EndsInAWindow {
        /// How many of its captures are left out.
        captures: usize,
        /// When the last of them was made.
        last: SystemTime,
    },
    /// So many records of archive files were left out, as they are dated in the future.
    DatedInTheFuture(u64),
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Users filter warnings by their first words.
        if matches!(
            self,
            Self::SkippedOut(_) | Self::SkippedRunning(_) | Self::JobsFailed(_) | Self::JobsFellShort(_)
        ) {
            f.write_str("the crawl: ")?;
        }
        let mut list =
            |cases: &Cases, noun: &str, fault: &str| write!(f, "{} {fault}: {cases}", counted(cases.count, noun));
        match self {
            Self::LeftOut(cases) => list(cases, "entity", "left OUT, as decided before"),
            Self::PrefixesKept(cases) => list(cases, "prefix", "left to the entity that has it"),
            Self::PrefixesTaken(cases) => list(cases, "prefix", "taken from another entity"),
            Self::SharedPrefixes(cases) => list(cases, "prefix", "held by two entities, of which one has the pages"),
            Self::TagClashes(cases) => list(cases, "tag", "in a clash"),
            Self::KeptForTheirCrawl(cases) => list(
                cases,
                "entity",
                "left IN for having been crawled, until undo(job=…) takes that back",
            ),
            Self::JobsReopened(cases) => list(
                cases,
                "later job",
                "went through pages that are now hidden, which retry() fetches again",
            ),
            Self::SkippedOut(cases) => list(cases, "entity", "skipped for being OUT"),
            Self::SkippedRunning(cases) => list(cases, "entity", "skipped for being crawled already"),
            Self::JobsFailed(cases) => list(cases, "job", "failed"),
            Self::JobsFellShort(cases) => list(cases, "job", "fell short"),
            Self::NotCrawled(cases) => write!(f, "IN but not crawled, and so seeming to cite nobody: {cases}"),
            Self::CrawledInPart(cases) => write!(f, "crawled only in part, until retry() fetches the rest: {cases}"),
            Self::NoValueMapped(cases) => write!(f, "the mapping has none of the values of the category: {cases}"),
            Self::NoFile(path) => write!(
                f,
                "{}: there is no such corpus, so it is taken to be empty. Check the path; a new corpus gets its file when \
                 you add to it",
                path.display()
            ),
            Self::Unsaved(copy) => write!(
                f,
                "another program is still reading the corpus, so the changes are saved in {}. Keep the two files \
                 together: linkweave moves the changes in at its first use of the corpus after that program is done",
                copy.display()
            ),
            Self::LongCrawl(estimate) => estimate.fmt(f),
            Self::LeaveDropped(leave) => leave.fmt(f),
            Self::WarcDropped => {
                f.write_str("a WARC file that you did not name on this machine is not added to; give warc again")
            }
            Self::CookiesDropped => {
                f.write_str("the crawl had cookies, which a corpus never keeps: give them again if the sites need them")
            }
            Self::ImportsHaveNoPlaces => f.write_str("imported links are left out, as their place is not known"),
            Self::PagesWithNoPlaces(pages) => write!(
                f,
                "the links of {} are left out, as an older release or a WAT file did not keep their place; \
                 crawl(refresh=True) finds it, and so does add_warc with the WARC file",
                counted(*pages, "page")
            ),
            Self::PagesWithNoText(pages) => write!(
                f,
                "no text was kept of {}, so what they say is not known; crawl(text=True) fetches it, and \
                 add_warc(text=True) takes it from a WARC file",
                counted(*pages, "page")
            ),
            Self::PagesNotCompared(pages) => write!(
                f,
                "no text was kept of {} on one of the dates, so whether they changed is not known",
                counted(*pages, "page")
            ),
            Self::EmptyPeriod => {
                f.write_str("no page had been seen in that period; captures(url) shows a page's dates")
            }
            Self::EndsInAWindow { captures, last } => write!(
                f,
                "this date leaves out {} of a crawl in a web archive, which looks on both sides of its date; \
                 give \"{}\" to have them all",
                counted(*captures, "capture"),
                DateTime::<Utc>::from(*last).date_naive()
            ),
            Self::DatedInTheFuture(records) => write!(
                f,
                "{} left out for being dated in the future; check this machine's clock",
                counted(*records, "record")
            ),
            Self::OnlyImportedLinks => f.write_str(
                "imported links are between entities: there is no page link behind them until their source is crawled",
            ),
        }
    }
}

/// The cases of one warning.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cases {
    /// How many there are.
    pub count: u64,
    /// The first ten, in words.
    pub first: Vec<String>,
}

impl Cases {
    const SHOWN: usize = 10;

    pub(crate) fn add(&mut self, describe: impl FnOnce() -> String) {
        self.count += 1;
        if self.first.len() < Self::SHOWN {
            self.first.push(describe());
        }
    }
}

impl fmt::Display for Cases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.first.join("; "))?;
        match self.count - self.first.len() as u64 {
            0 => Ok(()),
            more => write!(f, "; and {} more", grouped(more)),
        }
    }
}

/// Where calls report their progress and their warnings.
#[derive(Debug, Clone, Default)]
pub(crate) struct Monitor {
    pub progress: Progress,
    warnings: Arc<Mutex<Vec<Warning>>>,
}

impl Monitor {
    pub fn new(progress: Progress) -> Self {
        Self {
            progress,
            warnings: Arc::default(),
        }
    }

    pub fn warn(&self, warning: Warning) {
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    /// Warns if there is any case.
    pub fn report(&self, cases: Cases, warning: fn(Cases) -> Warning) {
        if cases.count > 0 {
            self.warn(warning(cases));
        }
    }

    pub fn take_warnings(&self) -> Vec<Warning> {
        std::mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
