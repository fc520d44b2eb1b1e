//! What became of a table's URLs.

use std::fmt;

use linkweave_prefix_trie::Outcome;

use crate::job::{counted, grouped};
use crate::warning::Message;
use crate::{Advice, Job, WarningKind};

/// What became of a URL. A filter gives a row the greatest reason among its URLs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reason {
    Empty,
    Unreadable,
    Unmatched,
    ShortLink,
    Matched,
}

impl Reason {
    #[inline(always)]
    pub fn of(outcome: &Outcome<'_>) -> Self {
        match outcome {
            Outcome::Matched(_) => Self::Matched,
            Outcome::Unmatched => Self::Unmatched,
            Outcome::Unreadable => Self::Unreadable,
            Outcome::ShortLink => Self::ShortLink,
            Outcome::Empty => Self::Empty,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Matched => "matched",
            Self::Unmatched => "unmatched",
            Self::ShortLink => "short-link",
            Self::Unreadable => "unreadable",
            Self::Empty => "empty",
        }
    }
}

/// The counts of a running join, and the facts for its warning.
#[derive(Debug, Default)]
pub(super) struct Tally {
    pub counts: Counts,
    /// How many cells have words or markup before a URL.
    pub prose_cells: u64,
}

impl Tally {
    pub fn absorb(&mut self, other: &mut Self) {
        self.counts.absorb(&mut other.counts);
        self.prose_cells += std::mem::take(&mut other.prose_cells);
    }

    #[cold]
    pub fn note_unreadable(&mut self, text: &str, in_text: bool) {
        let has_url_inside = ["http://", "https://"]
            .iter()
            .any(|scheme| text.trim().find(scheme).is_some_and(|at| at > 0));
        if has_url_inside && !in_text {
            self.prose_cells += 1;
        }
    }

    /// Warns if some cells seem to be prose, and returns the counts.
    pub fn report(self, table: &str, job: &Job) -> Counts {
        if self.prose_cells > 0 {
            let cells = counted(self.prose_cells, "cell");
            let message = Message::about(table, format!("other text comes before a URL in {cells}"));
            job.warn(
                WarningKind::TextBeforeUrls,
                message.counting(self.prose_cells).with_advice(Advice::FindUrlsInText),
            );
        }
        self.counts
    }
}

/// What became of a table's URLs. Each URL is counted in one field. The counts display as a summary in one line.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Counts {
    /// URLs that a prefix matches.
    pub matched: u64,
    /// URLs that no prefix matches.
    pub unmatched: u64,
    /// Values that are not web URLs.
    pub unreadable: u64,
    /// Short links that no prefix matches. They might match once they are resolved.
    pub short_links: u64,
    /// Rows that have no URL.
    pub empty: u64,
}

impl Counts {
    /// The number of URLs, and of rows that have none.
    pub fn total(&self) -> u64 {
        self.matched + self.unmatched + self.unreadable + self.short_links + self.empty
    }

    /// A summary that says nothing of matches, for a join [without entities](super::Join::without_entities).
    pub fn reading_summary(&self) -> impl fmt::Display + use<> {
        ReadingSummary(*self)
    }

    #[inline(always)]
    pub(super) fn add(&mut self, reason: Reason) {
        let count = match reason {
            Reason::Matched => &mut self.matched,
            Reason::Unmatched => &mut self.unmatched,
            Reason::Unreadable => &mut self.unreadable,
            Reason::ShortLink => &mut self.short_links,
            Reason::Empty => &mut self.empty,
        };
        *count += 1;
    }

    fn absorb(&mut self, other: &mut Self) {
        let other = std::mem::take(other);
        self.matched += other.matched;
        self.unmatched += other.unmatched;
        self.unreadable += other.unreadable;
        self.short_links += other.short_links;
        self.empty += other.empty;
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}: {} matched, {} unmatched, {} unreadable, {} to resolve",
            counted(self.total(), "URL"),
            grouped(self.matched),
            grouped(self.unmatched),
            grouped(self.unreadable),
            counted(self.short_links, "short link"),
        )?;
        if self.empty > 0 {
            write!(f, ", {} empty", grouped(self.empty))?;
        }
        Ok(())
    }
}

struct ReadingSummary(Counts);

impl fmt::Display for ReadingSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let urls = counted(self.0.total(), "URL");
        let unreadable = grouped(self.0.unreadable);
        write!(f, "{urls}: {unreadable} unreadable, {} empty", grouped(self.0.empty))
    }
}
