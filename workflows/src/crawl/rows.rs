//! A row for each URL that a crawl tried.

use arrow_array::ArrayRef;
use hashbrown::HashMap;
use linkweave_crawl_core::{Crawl, Fetched, PageId};
use linkweave_pages::{Capture, Content, Failure, Outcome, Source, milliseconds};

use super::spool::Span;
use crate::table::build::{flags, numbers, texts, times};

/// A capture, less its body, its text and its links.
pub(crate) struct Row {
    pub url: String,
    pub depth: Option<u32>,
    pub outcome: Outcome,
    pub error: Option<String>,
    pub is_transient: bool,
    pub(super) links: Span,
    pub(super) text: Option<Span>,
    pub redirect: Option<String>,
    page: Option<PageId>,
    is_discarded: bool,
    status: Option<u16>,
    media_type: Option<String>,
    title: Option<String>,
    is_rendered: bool,
    /// In milliseconds since 1970. There is no time where an archive gave no capture.
    time: Option<i64>,
}

impl Row {
    pub(super) fn new(fetched: Fetched<'_>, links: Span, text: Option<Span>) -> Self {
        let mut row = Self::of(fetched.capture);
        row.links = links;
        row.text = text;
        row.page = fetched.page;
        row.is_discarded = fetched.is_discarded;
        if matches!(fetched.capture.content, Content::Failure(_)) {
            row.media_type = None;
        }
        row
    }

    /// A row with no depth, as for a capture that no crawl of ours made.
    pub fn of(capture: &Capture) -> Self {
        let lacks_capture = capture.source == Source::Archive && capture.status.is_none() && capture.error().is_some();
        Self {
            url: capture.url.to_string(),
            depth: None,
            outcome: capture.outcome(),
            error: capture.error().map(String::from),
            is_transient: capture.is_transient(),
            links: Span::default(),
            text: None,
            redirect: capture.redirect().map(String::from),
            page: None,
            is_discarded: false,
            status: capture.status,
            media_type: capture.media_type.clone(),
            title: capture.document().and_then(|document| document.title.clone()),
            is_rendered: capture.document().is_some_and(|document| document.rendered),
            time: (!lacks_capture).then(|| milliseconds(capture.time)),
        }
    }

    /// The outcome as the table names it.
    pub fn outcome_name(&self) -> &'static str {
        if self.is_discarded {
            "discarded"
        } else {
            self.outcome.name()
        }
    }

    /// Why its redirect does not count, if it does not.
    fn redirect_failure(&self, crawl: &Crawl) -> Option<Failure> {
        let onward = crawl.route(self.redirect.as_deref()?);
        if onward.pages().contains(&self.url.as_str()) {
            return Some(Failure::new(Outcome::Loop, "its redirects lead back to it, in a loop"));
        }
        let route = crawl.route(&self.url);
        if route.is_diverted() {
            route.failure(|url| url)
        } else {
            None
        }
    }
}

/// Gives the rows what only the whole crawl can tell, and orders them by depth and then by URL.
pub(super) fn complete(mut rows: Vec<Row>, crawl: &Crawl) -> Vec<Row> {
    // The sort is stable, so of a URL that came twice the later row stays.
    rows.reverse();
    rows.sort_by(|a, b| a.url.cmp(&b.url));
    rows.dedup_by(|a, b| a.url == b.url);

    let mut least_depth_sent_to = HashMap::<String, u32>::new();
    for row in &mut rows {
        row.depth = row.page.and_then(|page| crawl.depth(page));
        if let (Some(target), Some(depth)) = (&row.redirect, row.depth) {
            let least = least_depth_sent_to.entry_ref(target).or_insert(depth);
            *least = depth.min(*least);
        }
        if let Some(failure) = row.redirect_failure(crawl) {
            row.outcome = failure.outcome;
            row.error = Some(failure.message);
        }
    }
    // A wall outside the scope is as deep as the pages that were sent to it.
    for row in rows.iter_mut().filter(|row| row.page.is_none()) {
        row.depth = least_depth_sent_to.get(&row.url).copied();
    }
    rows.sort_by_key(|row| row.depth);
    rows
}

pub(crate) fn columns(rows: &[Row]) -> Vec<(&'static str, ArrayRef)> {
    vec![
        ("url", texts(rows.iter().map(|row| Some(&row.url)))),
        ("status", numbers(rows.iter().map(|row| row.status))),
        ("depth", numbers(rows.iter().map(|row| row.depth))),
        ("error", texts(rows.iter().map(|row| row.error.as_ref()))),
        ("outcome", texts(rows.iter().map(|row| Some(row.outcome_name())))),
        ("redirect", texts(rows.iter().map(|row| row.redirect.as_ref()))),
        ("content_type", texts(rows.iter().map(|row| row.media_type.as_ref()))),
        ("title", texts(rows.iter().map(|row| row.title.as_ref()))),
        ("rendered", flags(rows.iter().map(|row| row.is_rendered))),
        ("fetched_at", times(rows.iter().map(|row| row.time))),
    ]
}
