//! What the user asks of a scrape and of a fill.

use std::fmt;

use linkweave_crawl_core::Options;

use super::records::Plan;
use super::saved::Saved;
use crate::Result;
use crate::table::Input;

/// How to scrape.
///
/// ```
/// use linkweave::crawl_core::Options;
/// use linkweave::scraper::ScrapeOptions;
///
/// let options = ScrapeOptions::new().crawler(Options::new().depth(1)).size_cutoff(500).language("en");
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct ScrapeOptions {
    pub(super) crawler: Options,
    pub(super) parallel: Option<usize>,
    size_cutoff: Option<usize>,
    language: Option<String>,
    exceptions: Vec<String>,
}

impl ScrapeOptions {
    /// The default depth of a scrape.
    pub const DEFAULT_HOPS: u32 = 2;
    /// The default of [`size_cutoff`](Self::size_cutoff).
    pub const DEFAULT_SIZE_CUTOFF: usize = 1000;

    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// How pages are fetched. Here `depth` is the number of hops and is 2 by default, `browser` is `Auto` by default,
    /// and `max_pages` counts for each site in each area.
    pub fn crawler(self, options: Options) -> Self {
        Self {
            crawler: options,
            ..self
        }
    }

    /// The most sites to scrape at a time. By default it is all of them.
    pub fn parallel(self, sites: usize) -> Self {
        Self {
            parallel: Some(sites.max(1)),
            ..self
        }
    }

    /// The fewest characters of text in a page that is no seed. The default is 1,000.
    pub fn size_cutoff(self, characters: usize) -> Self {
        Self {
            size_cutoff: Some(characters),
            ..self
        }
    }

    /// Keeps only the pages in a language, given by its code or its English name.
    pub fn language(self, language: impl Into<String>) -> Self {
        Self {
            language: Some(language.into()),
            ..self
        }
    }

    /// Regular expressions inside which a term is no hit.
    pub fn exceptions(self, patterns: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            exceptions: patterns.into_iter().map(Into::into).collect(),
            ..self
        }
    }

    /// The options with their defaults filled in, as they are stored.
    pub(super) fn plan(&self) -> Result<Plan> {
        crate::crawl::refuse_archive(&self.crawler)?;
        let default = Plan::default();
        Ok(Plan {
            settings: self.crawler.clone().over(default.settings).settings()?,
            size_cutoff: self.size_cutoff.unwrap_or(default.size_cutoff),
            language: self.language.clone(),
            exceptions: self.exceptions.clone(),
        })
    }
}

/// One page of a folder, as [`survey`](super::survey) lists it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct PageKey {
    site: String,
    area: String,
    page_id: u64,
}

impl PageKey {
    /// The page with this id, of a site in an area.
    pub fn new(site: impl Into<String>, area: impl Into<String>, page_id: u64) -> Self {
        Self {
            site: site.into(),
            area: area.into(),
            page_id,
        }
    }
}

/// What to fill, and how.
#[derive(Default)]
#[must_use]
pub struct FillOptions {
    pub(super) crawler: Options,
    pub(super) terms: Option<Input>,
    pub(super) pages: Option<Vec<PageKey>>,
    pub(super) saved: Vec<Saved>,
}

impl fmt::Debug for FillOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FillOptions")
            .field("crawler", &self.crawler)
            .field("terms", &self.terms.as_ref().map(Input::name))
            .field("pages", &self.pages)
            .field("saved", &self.saved)
            .finish()
    }
}

impl FillOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// How pages are fetched. The options that it does not give are those of the scrape.
    pub fn crawler(self, options: Options) -> Self {
        Self {
            crawler: options,
            ..self
        }
    }

    /// The terms, in place of those last used in the folder.
    pub fn terms(self, table: Input) -> Self {
        Self {
            terms: Some(table),
            ..self
        }
    }

    /// The pages to fetch, in place of those that failed, may be cut short or have no passage.
    pub fn pages(self, pages: impl IntoIterator<Item = PageKey>) -> Self {
        Self {
            pages: Some(pages.into_iter().collect()),
            ..self
        }
    }

    /// Pages saved by hand, which are then not fetched.
    pub fn saved(self, saved: impl IntoIterator<Item = Saved>) -> Self {
        Self {
            saved: saved.into_iter().collect(),
            ..self
        }
    }
}
