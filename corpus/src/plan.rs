//! What a crawl into a corpus does.

use linkweave_crawl_core::Settings;
use linkweave_lru::{Rules, split_prefixes};
use linkweave_prefix_trie::UrlMatcher;
use serde::{Deserialize, Serialize};

use crate::error::{ArgumentFault, Result};

/// The settings of a crawl into a corpus. The file keeps them as JSON, under these fields' names.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Plan {
    /// The crawler's settings.
    #[serde(flatten)]
    pub settings: Settings,
    /// Whether stored pages are fetched again.
    pub refresh: bool,
    /// Whether each page's text is kept. `None` means that the user did not choose, and the text is then kept.
    pub text: Option<bool>,
    /// Whether each page's markup is kept.
    pub html: bool,
    /// Prefixes that narrow the crawl.
    pub scope: Option<Vec<String>>,
    /// The rules by which the scope's prefixes are matched.
    pub scope_rules: Rules,
    /// Whether the crawl had cookies. The cookies themselves are never stored.
    pub with_cookies: bool,
}

impl Plan {
    pub(crate) fn keeps_text(&self) -> bool {
        self.text != Some(false)
    }

    pub(crate) fn scope_matcher(&self) -> Result<Option<UrlMatcher>> {
        let Some(cells) = &self.scope else { return Ok(None) };
        let mut builder = UrlMatcher::builder(self.scope_rules);
        for prefix in cells.iter().flat_map(|cell| split_prefixes(cell, None)) {
            builder.add(prefix, 0).map_err(ArgumentFault::UnreadableScope)?;
        }
        Ok(Some(builder.build()))
    }
}
