//! What the user should know about a call that succeeded.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use chrono::{DateTime, Utc};
use linkweave_crawl_core::{DroppedPermissions, Estimate};
use linkweave_linkgraph::Progress;
use linkweave_lru::words::{counted, grouped};

use crate::ids::{EntityId, JobId};
use crate::record::EntityLabel;

/// Something that the user should know, though the call succeeded. It displays as a sentence.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// The corpus at this path has no file, so the path may be mistyped.
    NoFile(PathBuf),
    /// Another program is reading the corpus's file, so the changes are in this copy.
    Unsaved(PathBuf),
    /// Some of the entities that were added had been set OUT, and stay OUT.
    LeftOut(Cases),
    /// Some prefixes were not added, because they belong to these entities, which the user has edited.
    PrefixesKept(Cases),
    /// Prefixes were taken from these entities, which the user had edited.
    PrefixesTaken(Cases),
    /// Some entities have the same prefix in different spellings, and should be merged.
    SharedPrefixes(Vec<SharedPrefix>),
    /// Some values were dropped, because the entity had another value in that category.
    TagClashes(Cases),
    /// A recoding's mapping has none of the category's values, which are these.
    NoValueMapped(Cases),
    /// An undo left entities IN, as they have been crawled.
    KeptForTheirCrawl(Cases),
    /// These jobs had used pages that an undo has now hidden. They count as interrupted until they are retried.
    JobsReopened(Vec<JobId>),
    /// Entities were not crawled, as they are OUT.
    SkippedOut(Cases),
    /// Entities were not crawled, as they are being crawled already.
    SkippedRunning(Cases),
    /// Jobs got no page.
    JobsFailed(Cases),
    /// Some jobs missed pages. [`CrawlReport`](crate::CrawlReport) has the jobs.
    JobsFellShort(Cases),
    /// A crawl of a web archive will take long.
    LongCrawl(Estimate),
    /// A job's stored settings have a permission that this user did not give, so it is not used.
    PermissionDropped(DroppedPermissions),
    /// A job's stored WARC file was not named by this user, and is not used.
    WarcDropped,
    /// A job had cookies, which are never stored.
    CookiesDropped,
    /// No page of these IN entities has been read, so they seem to cite nobody. Their crawls may have failed.
    NotCrawled(Cases),
    /// Entities' last jobs did not finish.
    CrawledInPart(Cases),
    /// Links were imported between entities, and have no page links behind them.
    OnlyImportedLinks,
    /// A network of the links in one part of their pages lacks the imported links, whose place is not known.
    ImportsHaveNoPlaces,
    /// The links of this many pages were left out, because their places are not known. Those pages were read under
    /// format 1 or from a WAT file.
    PagesWithNoPlaces(usize),
    /// This many pages were left out of a question about words, because their text was not kept.
    PagesWithNoText(usize),
    /// A query has this word, which would be an operator if it were in capitals.
    OperatorInSmallLetters(String),
    /// No page of the corpus has been read, so a question about words finds nothing.
    NoPageRead,
    /// This many pages were read on both dates, but were not compared, because a text was not kept.
    PagesNotCompared(usize),
    /// The period has no capture and no imported link.
    EmptyPeriod,
    /// The period ends in the window of a crawl of a web archive, before some of the captures that the crawl found.
    EndsInAWindow {
        /// How many of its captures are left out.
        captures: usize,
        /// When the last of them was made.
        last: SystemTime,
    },
    /// This many records of archive files were left out, because they are dated in the future.
    DatedInTheFuture(u64),
}

impl fmt::Display for Warning {
    // Users filter warnings by their first words, so those should not change.
    #[expect(clippy::too_many_lines, reason = "it is a table, with one message for each warning")]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoFile(path) => write!(
                f,
                "{}: there is no such corpus, so it is taken to be empty. Check the path. A new corpus gets its file \
                 when you add to it",
                path.display()
            ),
            Self::Unsaved(copy) => write!(
                f,
                "another program is still reading the corpus, so the changes are saved in {}. Keep the two files \
                 together. When that program is done, linkweave moves the changes into the corpus at its next use",
                copy.display()
            ),
            Self::LeftOut(cases) => write!(f, "{} left OUT, as decided before: {cases}", cases.counted("entity")),
            Self::PrefixesKept(cases) => {
                write!(f, "{} left to the entity that has it: {cases}", cases.counted("prefix"))
            }
            Self::PrefixesTaken(cases) => write!(f, "{} taken from another entity: {cases}", cases.counted("prefix")),
            Self::SharedPrefixes(shared) => write!(
                f,
                "{} held by two entities, of which only one has the pages: {}",
                counted(shared.len(), "prefix"),
                Cases::of(shared)
            ),
            Self::TagClashes(cases) => write!(f, "{} in a clash: {cases}", cases.counted("tag")),
            Self::NoValueMapped(cases) => write!(f, "the mapping has none of the values of the category: {cases}"),
            Self::KeptForTheirCrawl(cases) => write!(
                f,
                "{} left IN for having been crawled: {cases}. To take that back too, undo the crawl",
                cases.counted("entity")
            ),
            Self::JobsReopened(jobs) => write!(
                f,
                "{} used pages that are now hidden: {}. Retry to fetch those pages again",
                counted(jobs.len(), "later job"),
                Cases::of(jobs.iter().map(|job| format!("job {job}")))
            ),
            Self::SkippedOut(cases) => write!(
                f,
                "the crawl: {} skipped for being OUT: {cases}",
                cases.counted("entity")
            ),
            Self::SkippedRunning(cases) => write!(
                f,
                "the crawl: {} skipped for being crawled already, by a job that is still running: {cases}",
                cases.counted("entity")
            ),
            Self::JobsFailed(cases) => write!(f, "the crawl: {} failed: {cases}", cases.counted("job")),
            Self::JobsFellShort(cases) => write!(f, "the crawl: {} fell short: {cases}", cases.counted("job")),
            Self::LongCrawl(estimate) => estimate.fmt(f),
            Self::PermissionDropped(permission) => permission.fmt(f),
            Self::WarcDropped => f.write_str(
                "a WARC file that you did not name on this machine is not written to. To use it, set the option \
                 `warc` again",
            ),
            Self::CookiesDropped => {
                f.write_str("the crawl had cookies, which a corpus never keeps. Give them again if the sites need them")
            }
            Self::NotCrawled(cases) => write!(
                f,
                "IN but not crawled: {cases}. An entity seems to cite nobody until it is crawled"
            ),
            Self::CrawledInPart(cases) => write!(f, "crawled only in part: {cases}. Retry the crawl to fetch the rest"),
            Self::OnlyImportedLinks => f.write_str(
                "imported links are between entities, and not between pages. To get the links between pages, crawl \
                 the entities",
            ),
            Self::ImportsHaveNoPlaces => {
                f.write_str("imported links are left out, as their place on the page is not known")
            }
            Self::PagesWithNoPlaces(pages) => write!(
                f,
                "the links of {} are left out, as an older release or a WAT file did not keep their place on the \
                 page. Crawl again with the option `refresh`, or add the WARC file",
                counted(*pages, "page")
            ),
            Self::PagesWithNoText(pages) => write!(
                f,
                "no text was kept of {}, so the words there are not known. Crawl again with the option \
                 `text`, or add the WARC file again with that option",
                counted(*pages, "page")
            ),
            Self::OperatorInSmallLetters(word) => write!(
                f,
                "the search looks for the word \"{word}\". If you meant the operator, write {} in capitals. If you meant the word, put it in quotes",
                word.to_uppercase()
            ),
            Self::NoPageRead => {
                f.write_str("no page has been read, so there are no words to look at. First crawl some entities")
            }
            Self::PagesNotCompared(pages) => write!(
                f,
                "no text was kept of {} on one of the dates, so any change there cannot be seen",
                counted(*pages, "page")
            ),
            Self::EmptyPeriod => {
                f.write_str("no page had been seen in that period. Check the dates of a page's captures")
            }
            Self::EndsInAWindow { captures, last } => write!(
                f,
                "this date leaves out {} of a crawl in a web archive. Such a crawl looks both before and after its \
                 date, so give \"{}\" to have them all",
                counted(*captures, "capture"),
                DateTime::<Utc>::from(*last).date_naive()
            ),
            Self::DatedInTheFuture(records) => write!(
                f,
                "{} left out for being dated in the future. Check this machine's clock",
                counted(*records, "record")
            ),
        }
    }
}

/// One prefix that two entities have in different spellings. Merging `entity` into `into` puts that right.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SharedPrefix {
    /// The entity that gets no page under the prefix.
    pub entity: EntityLabel,
    /// How `entity` spells the prefix.
    pub spelling: String,
    /// The entity that has the pages.
    pub into: EntityLabel,
    /// How `into` spells the prefix.
    pub into_spelling: String,
}

impl fmt::Display for SharedPrefix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} of {} is the same as {} of {}, so merge entity {} into entity {}",
            self.spelling, self.entity, self.into_spelling, self.into, self.entity.id, self.into.id
        )
    }
}

/// The cases of one warning. It displays as a list of the first ten.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cases {
    /// How many there are.
    pub count: u64,
    /// The entity that each case is about, for all the cases. An entity with several cases is here several times.
    ///
    /// It is empty for [`Warning::NoValueMapped`], which is about no entity.
    pub entities: Vec<EntityId>,
    /// The first ten, in words.
    first: Vec<String>,
}

impl Cases {
    const SHOWN: usize = 10;

    pub(crate) fn of(items: impl IntoIterator<Item: fmt::Display>) -> Self {
        let mut cases = Self::default();
        for item in items {
            cases.count(|| item.to_string());
        }
        cases
    }

    /// Their number with a noun, such as `2 entities`.
    fn counted(&self, noun: &str) -> String {
        counted(self.count, noun)
    }

    /// Adds a case about an entity. `describe` is called only for the cases that are shown.
    pub(crate) fn add(&mut self, entity: EntityId, describe: impl FnOnce() -> String) {
        self.entities.push(entity);
        self.count(describe);
    }

    fn count(&mut self, describe: impl FnOnce() -> String) {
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

    /// Adds a warning, unless the same one is waiting to be read.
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
