//! Queries to an archive's index.

use std::ops::RangeInclusive;

use url::Url;

use super::time;

/// The most rows that a query asks for, unless it sets another limit.
const DEFAULT_LIMIT: usize = 20_000;

/// A CDX server, by its URL.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Index {
    /// A long answer is continued from a resume key.
    Wayback(String),
    /// A long answer may have numbered pages. Arquivo.pt is of this kind.
    Pywb(String),
    /// The index of one of Common Crawl's crawls. It is like pywb's, but answers 404 where it has no capture.
    CommonCrawl(String),
}

/// Which URLs a query is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Match {
    Exact,
    Prefix,
    /// A host and its subdomains.
    Domain,
}

#[derive(Debug, Clone)]
pub(crate) struct Query<'a> {
    pub url: &'a str,
    pub matching: Match,
    pub span: RangeInclusive<i64>,
    pub limit: usize,
    /// The parameters that only some queries have.
    extra: Vec<(&'static str, String)>,
}

impl<'a> Query<'a> {
    pub fn new(url: &'a str, matching: Match, span: RangeInclusive<i64>) -> Self {
        Self {
            url,
            matching,
            span,
            limit: DEFAULT_LIMIT,
            extra: Vec::new(),
        }
    }

    /// Adds a parameter.
    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.extra.push((name, value.to_string()));
        self
    }
}

impl Index {
    pub fn is_like_pywb(&self) -> bool {
        !matches!(self, Self::Wayback(_))
    }

    /// The URL of a query. It has no filter on the status, because that would lose the revisits of unchanged pages.
    pub fn address(&self, query: &Query<'_>) -> Option<Url> {
        let (Self::Wayback(endpoint) | Self::Pywb(endpoint) | Self::CommonCrawl(endpoint)) = self;
        let match_type = match query.matching {
            Match::Exact => "exact",
            Match::Prefix => "prefix",
            Match::Domain => "domain",
        };

        let mut address = Url::parse(endpoint).ok()?;
        let mut parameters = address.query_pairs_mut();
        parameters.append_pair("url", query.url);
        parameters.append_pair("matchType", match_type);
        if query.span != (0..=time::LATEST) {
            parameters.append_pair("from", &linkweave_pages::format_timestamp(*query.span.start()));
            parameters.append_pair("to", &linkweave_pages::format_timestamp(*query.span.end()));
        }
        parameters.append_pair("limit", &query.limit.to_string());
        if self.is_like_pywb() {
            parameters.append_pair("output", "json");
        } else {
            parameters.append_pair("showResumeKey", "true");
        }
        parameters.extend_pairs(&query.extra);
        drop(parameters);
        Some(address)
    }
}
