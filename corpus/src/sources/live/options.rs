//! What the user asks of a crawl into a corpus.

use std::fmt;
use std::sync::Arc;

use linkweave_crawl_core::Options;
use linkweave_lru::{Rules, split_prefixes};
use linkweave_pages::{Failure, Response, Url, without_credentials};

use crate::error::Result;
use crate::plan::Plan;

pub(super) type Answers = Arc<dyn Fn(&Url) -> Result<Response, Failure> + Send + Sync>;

/// How to crawl into a corpus. An option that is not given keeps its default, or in a retry the job's own value.
///
/// ```
/// use linkweave_corpus::{CrawlOptions, Options};
///
/// let options = CrawlOptions::from(Options::new().depth(2)).refresh(true).html(true);
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct CrawlOptions {
    pub(super) crawler: Options,
    refresh: Option<bool>,
    text: Option<bool>,
    html: Option<bool>,
    scope: Option<(Vec<String>, Rules)>,
    pub(super) answers: Option<Answers>,
}

impl fmt::Debug for CrawlOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CrawlOptions")
            .field("plan", &self.plan_over(Plan::default()))
            .finish_non_exhaustive()
    }
}

/// In a corpus, the crawler's `max_pages` is the limit for each entity.
impl From<Options> for CrawlOptions {
    fn from(crawler: Options) -> Self {
        Self {
            crawler,
            ..Self::default()
        }
    }
}

impl CrawlOptions {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether stored pages are fetched again. By default they are not.
    pub fn refresh(self, is_wanted: bool) -> Self {
        Self {
            refresh: Some(is_wanted),
            ..self
        }
    }

    /// Whether each page's text is kept, as it is by default. With `true`, stored pages that lack it are fetched again.
    pub fn text(self, is_wanted: bool) -> Self {
        Self {
            text: Some(is_wanted),
            ..self
        }
    }

    /// Whether each page's markup is kept. With `true`, stored pages that lack it are fetched again.
    pub fn html(self, is_wanted: bool) -> Self {
        Self {
            html: Some(is_wanted),
            ..self
        }
    }

    /// Narrows the crawl to the pages under these prefixes, matched by these rules.
    pub fn scope(self, prefixes: impl IntoIterator<Item: Into<String>>, rules: Rules) -> Self {
        Self {
            scope: Some((prefixes.into_iter().map(Into::into).collect(), rules)),
            ..self
        }
    }

    /// Takes each answer from this function in place of the network, with no waiting. It suits tests and replays.
    pub fn answered_by(self, answer: impl Fn(&Url) -> Result<Response, Failure> + Send + Sync + 'static) -> Self {
        Self {
            answers: Some(Arc::new(answer)),
            ..self
        }
    }

    /// Whether the options ask for a web archive. See [`Options::is_for_an_archive`].
    pub fn is_for_an_archive(&self) -> bool {
        self.crawler.is_for_an_archive()
    }

    /// The options that were given, and for the rest those of `base`.
    pub(super) fn plan_over(&self, base: Plan) -> Result<Plan> {
        let mut settings = self.crawler.clone().over(base.settings).settings()?;
        // A retry under a later release is still the same crawler.
        settings.user_agent = Some(settings.user_agent().to_owned());
        let with_cookies = self.crawler.has_cookies() && settings.archive.is_none();
        let (scope, scope_rules) = match self.scope.clone() {
            Some((cells, rules)) => (Some(without_passwords(&cells)), rules),
            None => (base.scope, base.scope_rules),
        };
        Ok(Plan {
            settings,
            refresh: self.refresh.unwrap_or(base.refresh),
            text: self.text.or(base.text),
            html: self.html.unwrap_or(base.html),
            scope,
            scope_rules,
            with_cookies,
        })
    }
}

/// The prefixes in these cells, as the file may keep them.
fn without_passwords(cells: &[String]) -> Vec<String> {
    const ONLY: &str = "only:";
    let mut prefixes = Vec::new();
    for prefix in cells.iter().flat_map(|cell| split_prefixes(cell, None)) {
        let (mark, address) = match prefix.strip_prefix(ONLY) {
            Some(address) => (ONLY, address),
            None => ("", prefix),
        };
        let with_scheme = if address.contains("://") {
            address.to_owned()
        } else {
            format!("http://{address}")
        };
        prefixes.push(match Url::parse(&with_scheme) {
            Ok(url) if url.password().is_some() => format!("{mark}{}", without_credentials(url)),
            _ => prefix.to_owned(),
        });
    }
    prefixes
}
