//! The counts of a crawl.

use std::collections::BTreeMap;
use std::fmt;

use linkweave_pages::Outcome;

use super::rows::Row;
use crate::job::{counted, grouped};

/// The counts of a crawl. It displays as one line.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct CrawlSummary {
    /// The URLs that gave a page.
    pub pages: usize,
    /// The links of those pages.
    pub links: usize,
    /// How many other URLs were tried, by their value in the column `outcome` of the [`Pages`](super::Pages).
    pub other_outcomes: BTreeMap<&'static str, usize>,
    /// How many URLs were still to be tried, if the crawl was interrupted.
    pub left: Option<usize>,
}

impl CrawlSummary {
    pub(super) fn new(rows: &[Row], links: usize, left: Option<usize>) -> Self {
        let mut outcomes = BTreeMap::new();
        for row in rows {
            *outcomes.entry(row.outcome_name()).or_default() += 1;
        }
        let pages = outcomes.remove(Outcome::Page.name()).unwrap_or(0);
        Self {
            pages,
            links,
            other_outcomes: outcomes,
            left,
        }
    }
}

impl fmt::Display for CrawlSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} and {}",
            counted(self.pages as u64, "page"),
            counted(self.links as u64, "link")
        )?;
        let mut separator = "; other URLs tried: ";
        for (outcome, &count) in &self.other_outcomes {
            write!(f, "{separator}{} {outcome}", grouped(count as u64))?;
            separator = ", ";
        }
        if let Some(left) = self.left {
            write!(f, "; interrupted with {} to go", counted(left as u64, "URL"))?;
        }
        Ok(())
    }
}
