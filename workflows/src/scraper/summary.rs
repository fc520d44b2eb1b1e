//! What each step gives back.

use std::fmt;

use crate::job::{counted, grouped};
use crate::table::Table;

/// What a step did.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Step<Summary> {
    /// A row for each seed, page or passage.
    pub table: Table,
    /// The counts, which display as one line.
    pub summary: Summary,
}

/// The counts of [`dry_run`](super::dry_run).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DryRunSummary {
    /// The distinct sites, over all the areas.
    pub sites: u64,
    /// The seed links.
    pub seeds: u64,
    /// The areas.
    pub areas: u64,
}

/// The counts of [`scrape`](super::scrape).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScrapeSummary {
    /// The pages that were kept. A seed is kept even if it failed.
    pub pages: u64,
    /// The files of HTML. There is one for each site in each area.
    pub files: u64,
    /// How many of the kept pages failed.
    pub failed: u64,
    /// The linked pages that could not be fetched for now. [`fill`](super::fill) tries them again.
    pub missed: u64,
}

/// The counts of [`extract`](super::extract).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExtractSummary {
    /// The pages that were read.
    pub pages: u64,
    /// The files of text. There is one for each site in each area.
    pub files: u64,
    /// How many of the pages have no text.
    pub without_text: u64,
}

/// The counts of [`refine`](super::refine).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RefineSummary {
    /// The passages that were found.
    pub passages: u64,
    /// The pages that were read.
    pub pages: u64,
    /// How many of the pages have no passage.
    pub without_passage: u64,
}

/// The counts of [`fill`](super::fill).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FillSummary {
    /// The pages for which a new copy was wanted.
    pub tried: u64,
    /// How many of those got a better copy.
    pub improved: u64,
    /// The passages that were added.
    pub added: u64,
    /// The passages that were removed.
    pub removed: u64,
    /// Whether the job was cancelled before every page had been tried.
    pub interrupted: bool,
}

impl fmt::Display for DryRunSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sites = counted(self.sites, "site");
        let seeds = counted(self.seeds, "seed");
        let areas = counted(self.areas, "area");
        write!(f, "{sites} and {seeds} in {areas}; nothing was requested")
    }
}

impl fmt::Display for ScrapeSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} kept, in {}",
            counted(self.pages, "page"),
            counted(self.files, "file")
        )?;
        if self.failed > 0 {
            write!(f, "; {} of them failed", grouped(self.failed))?;
        }
        if self.missed > 0 {
            let pages = counted(self.missed, "linked page");
            write!(f, "; {pages} could not be fetched for now, which fill tries again")?;
        }
        Ok(())
    }
}

impl fmt::Display for ExtractSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the text of {}, in {}",
            counted(self.pages, "page"),
            counted(self.files, "file")
        )?;
        if self.without_text > 0 {
            write!(f, "; {} with none", grouped(self.without_text))?;
        }
        Ok(())
    }
}

impl fmt::Display for RefineSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} from {}",
            counted(self.passages, "passage"),
            counted(self.pages, "page")
        )?;
        if self.without_passage > 0 {
            write!(f, "; {} with none", grouped(self.without_passage))?;
        }
        Ok(())
    }
}

impl fmt::Display for FillSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} of {} improved",
            grouped(self.improved),
            counted(self.tried, "page")
        )?;
        write!(
            f,
            "; {} added and {} removed",
            counted(self.added, "passage"),
            grouped(self.removed)
        )?;
        if self.interrupted {
            f.write_str("; interrupted")?;
        }
        Ok(())
    }
}
