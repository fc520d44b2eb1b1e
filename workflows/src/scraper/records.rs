//! Our own files, in `records/`: what the documented ones have no place for.

use std::collections::{BTreeMap, BTreeSet};

use linkweave_crawl_core::{Language, Terms};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use super::names::identity;
use super::scope::Scope;
use crate::Result;
use crate::crawl::{Key, Settings};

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
        (number <= Self::default().0)
            .then_some(Self(number))
            .ok_or_else(|| format!("it is of format {number}, from a newer linkweave"))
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
        let settings = Settings { depth: 2, browser: "auto".into(), ..Settings::default() };
        Self { settings, size_cutoff: 1000, language: None, exceptions: Vec::new() }
    }
}

impl AsMut<Settings> for Plan {
    fn as_mut(&mut self) -> &mut Settings {
        &mut self.settings
    }
}

impl Plan {
    pub fn language(&self) -> Result<Option<Language>> {
        Ok(self.language.as_deref().map(str::parse).transpose()?)
    }
}

/// Goes with the file of the same name in `all_htmls/`.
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
    pub seal: Option<String>,
}

impl Record {
    pub fn seal_with(&mut self, key: &Key) {
        self.seal = key.seal(&self.to_seal());
    }

    /// Whether this user scraped it on this machine, so that what was allowed then is allowed again.
    pub fn is_sealed_by(&self, key: &Key) -> bool {
        key.has_sealed(&self.to_seal(), self.seal.as_deref())
    }

    fn to_seal(&self) -> Value {
        json!(["scrape", self.area, self.site, self.seed_hosts, self.options.settings.to_seal()])
    }
}

/// How a page's last fetch went.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Note {
    pub url: String,
    /// The URLs that its redirects went through, the last included.
    #[serde(deserialize_with = "identities")]
    pub also_at: Vec<String>,
    /// 0 for a seed.
    pub depth: u32,
    /// In milliseconds since 1970.
    pub fetched_at: Option<i64>,
    pub outcome: String,
    pub status: Option<u16>,
    pub error: Option<String>,
    /// It has no text, or redirected to a page with no term, such as a login: an earlier copy is then the better.
    pub is_doubtful: bool,
    /// The crawler took its failure for one that may pass.
    pub is_transient: bool,
}

/// An older record may hold a tracker that was not known then.
fn identities<'de, D: Deserializer<'de>>(urls: D) -> std::result::Result<Vec<String>, D::Error> {
    Ok(Vec::<String>::deserialize(urls)?.iter().map(|url| identity(url)).collect())
}

impl Note {
    /// For a page that is linked from one which only `fill` could fetch.
    pub fn not_tried(url: String, depth: u32) -> Self {
        let error = Some("not requested yet: the page that links to it had failed".into());
        Self { url, depth, outcome: "not-tried".into(), error, is_transient: true, ..Self::default() }
    }

    /// For a page that was sent, for the time being, to a place out of scope.
    pub fn sent_away(url: String, depth: u32, place: &str) -> Self {
        let error = Some(format!("like several others, it was sent for now to {place}, which is out of scope"));
        Self { url, depth, outcome: "redirect".into(), error, is_transient: true, ..Self::default() }
    }

    /// Whether a later try might give a page.
    pub fn may_pass(&self) -> bool {
        match self.outcome.as_str() {
            _ if self.is_transient => true,
            "blocked" | "wall" | "unreachable" | "timeout" | "too-slow" | "not-rendered" | "over-budget" => true,
            // Records of earlier releases lack the flag.
            "http-error" => self.status.is_some_and(|status| matches!(status, 408 | 429 | 500..)),
            "robots" => self.error.as_ref().is_some_and(|error| error.contains("could not be had")),
            _ => false,
        }
    }
}

/// The options that `extract` and `refine` last ran with, which `fill` keeps to.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Steps {
    pub format: Format,
    pub main: bool,
    pub context: usize,
    pub terms: BTreeMap<String, Vec<String>>,
    pub exceptions: Option<Vec<String>>,
}

impl Default for Steps {
    fn default() -> Self {
        Self { format: Format::default(), main: false, context: 5, terms: BTreeMap::new(), exceptions: None }
    }
}

impl Steps {
    /// An area's terms: those of the last `refine`, or else of its last scrape.
    pub fn terms_for(&self, area: &str, scraped: Option<&Record>) -> Result<Option<Terms>> {
        let terms = self.terms.get(area).or(scraped.map(|record| &record.terms)).filter(|terms| !terms.is_empty());
        let exceptions = self.exceptions.as_ref().or(scraped.map(|record| &record.options.exceptions));
        Ok(terms.map(|terms| Terms::new(terms, exceptions.map_or(&[], Vec::as_slice))).transpose()?)
    }
}
