//! Running queries against an archive's index, and reading TimeMaps.

use hyper::header::HeaderName;
use linkweave_pages::{Failure, Outcome};
use url::Url;

use super::client::ArchiveClient;
use crate::archive::entry::{Entry, keep_best_for};
use crate::archive::index::{Index, Match, Query};
use crate::archive::key::key;
use crate::archive::pace::Lane;
use crate::archive::rows::{Rows, page_count, read_timemap};
use crate::archive::{memento, time};

/// The most requests for rows that one query makes.
const MAX_PARTS: u64 = 5;

/// The captures that a query found.
pub(super) struct QueryResult {
    pub entries: Vec<Entry>,
    /// Whether the index has no more.
    pub is_complete: bool,
}

impl ArchiveClient {
    /// The first answer to a query, in one request.
    pub async fn sample(&self, index: &Index, query: Query<'_>) -> Result<QueryResult, Failure> {
        let rows = self.rows(index, &query).await?;
        Ok(QueryResult {
            entries: rows.entries,
            is_complete: rows.count < query.limit,
        })
    }

    /// Follows a query through its resume keys or its pages, unless it has too many.
    pub async fn list(&self, index: &Index, query: Query<'_>) -> Result<QueryResult, Failure> {
        let pages = self.count_pages(index, &query).await?;
        let max_parts = match pages {
            None => MAX_PARTS,
            Some(pages) if pages <= MAX_PARTS => pages,
            // The list cannot be completed, so only its start is read.
            Some(_) => 1,
        };

        let mut result = QueryResult {
            entries: Vec::new(),
            is_complete: pages == Some(0),
        };
        let mut part = query.clone();
        for parts_read in 1..=max_parts {
            let rows = self.rows(index, &part).await?;
            result.entries.extend(rows.entries);

            if let Some(key) = rows.resume_key {
                part = query.clone().with("resumeKey", key);
            } else if rows.count >= query.limit {
                break;
            } else if pages.is_some_and(|pages| parts_read < pages) {
                // Pages are numbered from 0.
                part = query.clone().with("page", parts_read);
            } else {
                result.is_complete = true;
                break;
            }
        }
        Ok(result)
    }

    /// The captures of one page that are worth trying.
    pub async fn captures_of(&self, index: &Index, url: &Url) -> Result<Vec<Entry>, Failure> {
        let mut query = Query::new(url.as_str(), Match::Exact, self.target.span());
        if index.is_like_pywb() {
            query = query
                .with("closest", linkweave_pages::format_timestamp(self.target.at))
                .with("sort", "closest");
        }
        let mut entries = self.list(index, query).await?.entries;

        let wanted = key(url);
        entries.retain(|entry| key(&entry.url) == wanted);
        keep_best_for(&mut entries, url, self.target.at);
        Ok(entries)
    }

    /// Whether the index has a capture of a revisit's page at this time, with the same body.
    pub async fn has_original(&self, index: &Index, revisit: &Entry, time: i64) -> Result<bool, Failure> {
        let query = Query::new(revisit.url.as_str(), Match::Exact, time..=time);
        let entries = self.sample(index, query).await?.entries;
        Ok(revisit.digest.is_some() && entries.iter().any(|entry| entry.digest == revisit.digest))
    }

    /// A page's captures in the window, from the TimeMap that a TimeGate points to.
    pub async fn timemap(&self, gate: &str, url: &Url) -> Result<Vec<Entry>, Failure> {
        let address = Url::parse(&format!("{gate}{url}")).map_err(|_| self.unusable_address())?;
        let response = self
            .get(&address, Lane::Captures, Some(accept_datetime(self.target.at)), |_| 0)
            .await?;
        let Some(timemap) = memento::link_target(&response, "timemap").and_then(|link| address.join(&link).ok()) else {
            return match response.status {
                404 | 410 => Ok(Vec::new()),
                200..400 => Err(self.failure(Outcome::HttpError, "gives no list of this page's captures")),
                status => Err(self.refusal(status)),
            };
        };

        let text = self.get_text(self.stay_on_server(&address, timemap)?).await?;
        let mut entries = read_timemap(&text.unwrap_or_default(), url);
        entries.retain(|entry| self.target.span().contains(&entry.time));
        Ok(entries)
    }

    /// An index that has pages gives only the first, and does not say that there are more. So they are counted first.
    async fn count_pages(&self, index: &Index, query: &Query<'_>) -> Result<Option<u64>, Failure> {
        if !index.is_like_pywb() || query.matching == Match::Exact {
            return Ok(None);
        }
        let mut counting = query.clone().with("showNumPages", "true");
        counting.limit = 1;
        let text = self.query_text(index, &counting).await?;
        Ok(text.as_deref().and_then(page_count))
    }

    /// Makes one request to the index. Any entry outside the query's span is left out.
    async fn rows(&self, index: &Index, query: &Query<'_>) -> Result<Rows, Failure> {
        let Some(text) = self.query_text(index, query).await? else {
            return match index {
                Index::CommonCrawl(_) => Ok(Rows::default()),
                _ => Err(self.failure(Outcome::HttpError, "has no index")),
            };
        };
        let Some(mut rows) = Rows::read(&text) else {
            return Err(self
                .failure(Outcome::HttpError, "gave an index that cannot be read; try later")
                .transient());
        };
        rows.entries.retain(|entry| query.span.contains(&entry.time));
        Ok(rows)
    }

    async fn query_text(&self, index: &Index, query: &Query<'_>) -> Result<Option<String>, Failure> {
        let address = index.address(query).ok_or_else(|| self.unusable_address())?;
        self.get_text(address).await
    }
}

/// The header that asks a TimeGate for the capture nearest to a time.
pub(super) fn accept_datetime(time: i64) -> (HeaderName, String) {
    (HeaderName::from_static("accept-datetime"), time::http_date(time))
}
