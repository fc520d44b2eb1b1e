//! Our own files, in `records/`: what the documented ones have no place for.

use std::collections::{BTreeMap, BTreeSet};

use linkweave_crawl_core::{Rendering, SealingKey, Settings};
use linkweave_pages::{Language, Terms};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::folder::Folder;
use super::note::Note;
use super::runs::Site;
use super::scope::Scope;
use super::text::TextKind;
use super::{RefineOptions, ScrapeOptions};
use crate::job::quoted;
use crate::{Error, Result};

/// The version of these files. Reading one of a later version fails.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub(super) struct Format(u32);

impl Default for Format {
    fn default() -> Self {
        Self(1)
    }
}

impl TryFrom<u32> for Format {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        if number > Self::default().0 {
            return Err(format!("it is of format {number}, from a newer linkweave"));
        }
        Ok(Self(number))
    }
}

/// How pages are fetched and which are kept. `settings.depth` is the number of hops.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Plan {
    #[serde(flatten)]
    pub settings: Settings,
    pub size_cutoff: usize,
    pub language: Option<String>,
    pub exceptions: Vec<String>,
}

impl Default for Plan {
    fn default() -> Self {
        let mut settings = Settings::default();
        settings.depth = ScrapeOptions::DEFAULT_HOPS;
        settings.browser = Rendering::Auto;
        Self {
            settings,
            size_cutoff: ScrapeOptions::DEFAULT_SIZE_CUTOFF,
            language: None,
            exceptions: Vec::new(),
        }
    }
}

impl Plan {
    pub fn language(&self) -> Result<Option<Language>> {
        Ok(self.language.as_deref().map(str::parse).transpose()?)
    }
}

/// The record of one site's scrape in one area. It goes with the file of the same name in `all_htmls/`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    pub format: Format,
    pub area: String,
    pub site: String,
    pub terms: Vec<String>,
    pub options: Plan,
    pub scope: Scope,
    pub pages: BTreeMap<u64, Note>,
    /// How many pages the scrape kept. Those with higher ids could not be fetched, and may be worth keeping once
    /// they can.
    pub kept: u64,
    /// The hosts of the seeds that the user gave, which may be at private addresses.
    pub seed_hosts: BTreeSet<String>,
    /// Shows which user made the record, on which machine.
    pub seal: Option<String>,
}

impl Record {
    pub fn seal_with(&mut self, key: &SealingKey) {
        self.seal = key.seal(&self.to_seal());
    }

    /// Whether this user scraped it on this machine, so that what was allowed then is allowed again.
    pub fn is_sealed_by(&self, key: &SealingKey) -> bool {
        key.has_sealed(&self.to_seal(), self.seal.as_deref())
    }

    fn to_seal(&self) -> Value {
        json!([
            "scrape",
            self.area,
            self.site,
            self.seed_hosts,
            self.options.settings.to_seal()
        ])
    }
}

/// The options that `extract` and `refine` last ran with, which `fill` keeps to.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Steps {
    pub format: Format,
    /// Whether only the main text was extracted.
    pub main: bool,
    pub context: usize,
    pub terms: BTreeMap<String, Vec<String>>,
    pub exceptions: Option<Vec<String>>,
}

impl Default for Steps {
    fn default() -> Self {
        Self {
            format: Format::default(),
            main: false,
            context: RefineOptions::DEFAULT_CONTEXT,
            terms: BTreeMap::new(),
            exceptions: None,
        }
    }
}

impl Steps {
    pub fn text_kind(&self) -> TextKind {
        if self.main { TextKind::Main } else { TextKind::Visible }
    }

    /// An area's terms: those of the last `refine`, or else of its last scrape.
    pub fn terms_for(&self, area: &str, scraped: Option<&Record>) -> Result<Option<Terms>> {
        let terms = self.terms.get(area).or(scraped.map(|record| &record.terms));
        let Some(terms) = terms.filter(|terms| !terms.is_empty()) else {
            return Ok(None);
        };
        let exceptions = self
            .exceptions
            .as_ref()
            .or(scraped.map(|record| &record.options.exceptions));
        Ok(Some(Terms::new(terms, exceptions.map_or(&[], Vec::as_slice))?))
    }

    /// As [`terms_for`](Self::terms_for), but it is an error if no terms are known.
    pub fn required_terms(&self, folder: &Folder, area: &str, site: Option<&Site>) -> Result<Terms> {
        let Some(terms) = self.terms_for(area, site.and_then(Site::scraped))? else {
            let cause = format!(
                "it has no record of the terms for {}: give the file of terms",
                quoted(area)
            );
            return Err(Error::input(folder.path.display(), cause));
        };
        Ok(terms)
    }
}
