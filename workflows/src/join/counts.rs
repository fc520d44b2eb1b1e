//! What became of a table's URLs.

use std::fmt;

use linkweave_prefix_trie::Outcome;

use crate::Job;
use crate::WarningKind;
use crate::job::{counted, grouped};

/// What became of a URL. They go from what says least of a row to what says most.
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

/// The counts, and what else a join may have to say.
#[derive(Debug, Default)]
pub(super) struct Tally {
    pub counts: Counts,
    /// The cells that have words or markup before a URL.
    pub prose: u64,
}

impl Tally {
    pub fn absorb(&mut self, other: &mut Self) {
        self.counts.absorb(&mut other.counts);
        self.prose += std::mem::take(&mut other.prose);
    }

    #[cold]
    pub fn note_unreadable(&mut self, text: &str, in_text: bool) {
        let has_url_inside = ["http://", "https://"]
            .iter()
            .any(|scheme| text.trim().find(scheme).is_some_and(|at| at > 0));
        self.prose += u64::from(has_url_inside && !in_text);
    }

    pub fn report(self, table: &str, job: &Job) -> Counts {
        if self.prose > 0 {
            let cells = counted(self.prose, "cell");
            job.warn(WarningKind::Skipped, format!(
                "{table}: other text comes before a URL in {cells}. To find URLs in text, give in_text=True or --in-text"
            ));
        }
        self.counts
    }
}

/// What became of a table's URLs. Each counts once, under one head.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    /// A prefix matches.
    pub matched: u64,
    /// No prefix matches.
    pub unmatched: u64,
    /// Not a web URL.
    pub unreadable: u64,
    /// On a shortener: it might match once resolved.
    pub short_links: u64,
    /// The row has no URL.
    pub empty: u64,
}

impl Counts {
    /// The number of URLs, and of rows that have none.
    pub fn total(&self) -> u64 {
        self.matched + self.unmatched + self.unreadable + self.short_links + self.empty
    }

    /// The counts in words, for a job that has no entities to match.
    pub fn describe_reading(&self) -> String {
        format!(
            "{}: {} unreadable, {} empty",
            counted(self.total(), "URL"),
            grouped(self.unreadable),
            grouped(self.empty)
        )
    }

    #[inline(always)]
    pub(super) fn add(&mut self, reason: Reason) {
        *match reason {
            Reason::Matched => &mut self.matched,
            Reason::Unmatched => &mut self.unmatched,
            Reason::Unreadable => &mut self.unreadable,
            Reason::ShortLink => &mut self.short_links,
            Reason::Empty => &mut self.empty,
        } += 1;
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
        let [matched, unmatched, unreadable] = [self.matched, self.unmatched, self.unreadable].map(grouped);
        write!(
            f,
            "{}: {matched} matched, {unmatched} unmatched, {unreadable} unreadable",
            counted(self.total(), "URL")
        )?;
        write!(f, ", {} to resolve", counted(self.short_links, "short link"))?;
        if self.empty > 0 {
            write!(f, ", {} empty", grouped(self.empty))
        } else {
            Ok(())
        }
    }
}
