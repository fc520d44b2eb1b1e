//! Queries to an archive's index, and the rows that come back.

use std::ops::RangeInclusive;

use linkweave_pages::web_url;
use serde_json::{Map, Value};
use url::Url;

use super::key::spelling_key;
use super::memento::Link;
use super::time;

/// How many captures of a page are tried after the nearest, if that only redirects to another spelling.
const SPARE_CAPTURES: usize = 3;

/// A CDX server, by its URL.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Index {
    /// It goes on from a resume key.
    Wayback(String),
    /// It may have numbered pages. Arquivo.pt is of this kind.
    Pywb(String),
    /// That of one of Common Crawl's crawls. It speaks as pywb does, but answers 404 where it has no capture.
    Crawl(String),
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
    /// Names and values that only some queries have.
    pub extra: Vec<(&'static str, String)>,
}

impl Index {
    pub fn speaks_as_pywb(&self) -> bool {
        !matches!(self, Self::Wayback(_))
    }

    /// It has no filter on the status, which would lose the revisits of unchanged pages.
    pub fn address(&self, query: &Query<'_>) -> Option<Url> {
        let (Self::Wayback(endpoint) | Self::Pywb(endpoint) | Self::Crawl(endpoint)) = self;
        let mut address = Url::parse(endpoint).ok()?;
        let mut pairs = address.query_pairs_mut();
        pairs.append_pair("url", query.url);
        let matching = match query.matching {
            Match::Exact => "exact",
            Match::Prefix => "prefix",
            Match::Domain => "domain",
        };
        pairs.append_pair("matchType", matching);
        if query.span != (0..=time::LATEST) {
            pairs.append_pair("from", &time::timestamp(*query.span.start()));
            pairs.append_pair("to", &time::timestamp(*query.span.end()));
        }
        pairs.append_pair("limit", &query.limit.to_string());
        match self {
            Self::Wayback(_) => pairs.append_pair("showResumeKey", "true"),
            Self::Pywb(_) | Self::Crawl(_) => pairs.append_pair("output", "json"),
        };
        pairs.extend_pairs(&query.extra);
        drop(pairs);
        Some(address)
    }
}

/// One capture in an index.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Entry {
    pub url: Url,
    pub time: i64,
    /// A revisit has none.
    pub status: Option<u16>,
    pub record: Option<RecordPlace>,
    /// That of its body.
    pub digest: Option<Box<str>>,
}

impl Entry {
    /// One that only a time is known of.
    pub fn at(url: &Url, time: i64) -> Self {
        Self {
            url: url.clone(),
            time,
            status: None,
            record: None,
            digest: None,
        }
    }

    fn is_redirect(&self) -> bool {
        matches!(self.status, Some(300..400))
    }
}

/// Where a capture is in an archive's files.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct RecordPlace {
    pub file: String,
    pub offset: u64,
    pub length: u64,
}

/// One answer of an index.
#[derive(Debug, Default)]
pub(crate) struct Rows {
    pub entries: Vec<Entry>,
    /// With the rows that are no capture of a page.
    pub count: usize,
    pub resume_key: Option<String>,
}

impl Rows {
    /// Reads lines of fields, lines of JSON objects, or a JSON table. `None` if the text is no index's answer.
    pub fn read(text: &str) -> Option<Self> {
        let mut rows = Self::default();
        if text.trim_start().starts_with('[') {
            let table: Vec<Vec<String>> = serde_json::from_str(text).ok()?;
            for row in table.iter().skip(1).filter(|row| row.len() > 1) {
                rows.add(|name| row.get(table[0].iter().position(|own| own == name)?).cloned());
            }
            rows.resume_key = table.last().filter(|row| row.len() == 1).map(|row| row[0].clone());
            return Some(rows);
        }
        let mut follows_blank = false;
        for line in text.lines() {
            let fields: Vec<_> = line.split_whitespace().collect();
            if line.starts_with('{') {
                let object: Map<String, Value> = serde_json::from_str(line).ok()?;
                rows.add(|name| {
                    object
                        .get(name)
                        .map(|value| value.as_str().map_or(value.to_string(), String::from))
                });
            } else if follows_blank && fields.len() == 1 {
                rows.resume_key = Some(fields[0].to_owned());
            } else {
                let names = ["urlkey", "timestamp", "original", "mimetype", "statuscode"];
                rows.add(|name| Some((*fields.get(names.iter().position(|own| *own == name)?)?).to_owned()));
            }
            follows_blank = fields.is_empty();
        }
        (rows.count > 0 || text.trim().is_empty()).then_some(rows)
    }

    fn add(&mut self, field: impl Fn(&str) -> Option<String>) {
        let Some(timestamp) = field("timestamp").filter(|text| text.bytes().all(|byte| byte.is_ascii_digit())) else {
            return;
        };
        self.count += 1;
        let kind = field("mime").or_else(|| field("mimetype")).unwrap_or_default();
        let url = field("url")
            .or_else(|| field("original"))
            .and_then(|url| Url::parse(&url).ok());
        // Broken links leave rows such as `http://mailto:ada@a.example/` among those of the home page.
        let url = url.filter(|url| url.username().is_empty()).and_then(web_url);
        let (Some(url), Some(time)) = (url, time::from_timestamp(&timestamp)) else {
            return;
        };
        if matches!(kind.as_str(), "warc/request" | "warc/metadata") {
            return;
        }
        let status = field("status")
            .or_else(|| field("statuscode"))
            .and_then(|status| status.parse().ok());
        let number = |name| field(name)?.parse().ok();
        let record = || {
            Some(RecordPlace {
                file: field("filename")?,
                offset: number("offset")?,
                length: number("length")?,
            })
        };
        self.entries.push(Entry {
            url,
            time,
            status,
            record: record(),
            digest: field("digest").map(Box::from),
        });
    }
}

/// What pywb answers to `showNumPages`, if its index has pages.
pub(crate) fn page_count(text: &str) -> Option<u64> {
    serde_json::from_str::<Value>(text).ok()?.get("pages")?.as_u64()
}

/// The captures in a TimeMap of this page.
pub(crate) fn read_timemap(text: &str, url: &Url) -> Vec<Entry> {
    let times = Link::all(text).filter_map(|link| time::from_http_date(link.parameter("datetime")?));
    times.map(|time| Entry::at(url, time)).collect()
}

/// Leaves the captures of one page that are worth trying, in that order: the nearest, and a few that are no redirects.
pub(crate) fn keep_best(entries: &mut Vec<Entry>, at: i64) {
    entries.sort_by_cached_key(|entry| (entry.time.abs_diff(at), entry.is_redirect(), entry.url.clone()));
    entries.dedup();
    let spare = entries.split_off(entries.len().min(1));
    entries.extend(
        spare
            .into_iter()
            .filter(|entry| !entry.is_redirect())
            .take(SPARE_CAPTURES),
    );
    entries.shrink_to_fit();
}

/// As [`keep_best`], among the captures of the page's own spelling if any of those is more than a redirect.
pub(crate) fn keep_best_for(entries: &mut Vec<Entry>, url: &Url, at: i64) {
    let own = spelling_key(url);
    if entries
        .iter()
        .any(|entry| !entry.is_redirect() && spelling_key(&entry.url) == own)
    {
        entries.retain(|entry| spelling_key(&entry.url) == own);
    }
    keep_best(entries, at);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_layouts_give_the_same_capture() {
        for text in [
            "example,a)/ 20120601000000 http://www.a.example:80/ text/html 200 DIGEST -\n",
            r#"{"timestamp": "20120601000000", "url": "http://www.a.example/", "status": 200}"#,
            r#"[["timestamp","original","statuscode"],["20120601000000","http://www.a.example/","200"]]"#,
        ] {
            let [entry] = &Rows::read(text).unwrap().entries[..] else {
                panic!("{text}")
            };
            assert_eq!((entry.url.as_str(), entry.status), ("http://www.a.example/", Some(200)));
            assert_eq!(time::day(entry.time), "2012-06-01");
        }
    }

    #[test]
    fn junk_is_passed_over_and_a_resume_key_is_kept() {
        let text = "k 20120601000000 http://mailto:ada@a.example/ unk 301 D 1\n\
                    k 20120601000000 dns:a.example text/dns - D 1\n\
                    k 20120602000000 http://a.example/ warc/revisit - D 1\n\nexample%2Ca+2012\n";
        let rows = Rows::read(text).unwrap();
        assert_eq!((rows.count, rows.entries.len(), rows.entries[0].status), (3, 1, None));
        assert_eq!(rows.resume_key.unwrap(), "example%2Ca+2012");
    }

    #[test]
    fn an_error_page_is_not_an_empty_index() {
        assert!(Rows::read("<html>\n\n<p>Down for maintenance").is_none());
        assert!(Rows::read(r#"{"message": "try later"}"#).is_none());
        assert!(Rows::read("\n").is_some_and(|rows| rows.count == 0) && Rows::read("[]").is_some());
    }

    #[test]
    fn the_nearest_is_tried_first_and_then_those_that_are_no_redirects() {
        let entry = |time, status| Entry {
            status,
            ..Entry::at(&"http://a.example/".parse().unwrap(), time)
        };
        let mut entries = vec![
            entry(1, Some(200)),
            entry(9, Some(301)),
            entry(12, Some(301)),
            entry(14, None),
        ];
        keep_best(&mut entries, 10);
        assert_eq!(entries.iter().map(|entry| entry.time).collect::<Vec<_>>(), [9, 14, 1]);
    }
}
