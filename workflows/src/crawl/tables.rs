//! A crawl as tables.

use std::sync::Arc;
use std::time::UNIX_EPOCH;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::{ArrayRef, BooleanArray, Int64Array, LargeStringArray, TimestampMillisecondArray};
use linkweave_crawl_core::{Crawled, Visit};

use crate::Result;
use crate::table::Table;

pub(super) fn pages<'a>(crawled: &'a Crawled) -> Result<Table> {
    let (frontier, visits) = (&crawled.frontier, crawled.visits.iter());
    let texts = |cell: &dyn Fn(&'a Visit) -> Option<&'a str>| {
        Arc::new(visits.clone().map(cell).collect::<LargeStringArray>()) as ArrayRef
    };
    let numbers =
        |cell: &dyn Fn(&Visit) -> Option<i64>| Arc::new(visits.clone().map(cell).collect::<Int64Array>()) as ArrayRef;
    let times =
        visits.clone().map(|visit| visit.time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64);
    Table::from_columns([
        ("url", texts(&|visit| Some(frontier.url(visit.page)))),
        ("status", numbers(&|visit| visit.status.map(i64::from))),
        ("depth", numbers(&|visit| frontier.depth(visit.page).map(i64::from))),
        ("error", texts(&|visit| visit.error.as_deref())),
        ("outcome", texts(&|visit| Some(visit.outcome.name()))),
        ("redirect", texts(&|visit| visit.redirect.map(|target| frontier.url(target)))),
        ("content_type", texts(&|visit| visit.media_type.as_deref())),
        ("title", texts(&|visit| visit.title.as_deref())),
        ("rendered", Arc::new(visits.clone().map(|visit| Some(visit.rendered)).collect::<BooleanArray>())),
        ("fetched_at", Arc::new(TimestampMillisecondArray::from_iter_values(times).with_timezone("UTC"))),
    ])
}

pub(super) fn links(crawled: &Crawled) -> Result<Table> {
    let mut columns = ["source", "target", "text"].map(|name| (name, LargeStringBuilder::new()));
    for (source, target, text) in crawled.links() {
        let cells = [crawled.frontier.url(source), crawled.frontier.url(target), text];
        columns.iter_mut().zip(cells).for_each(|((_, column), cell)| column.append_value(cell));
    }
    Table::from_columns(columns.map(|(name, mut column)| (name, Arc::new(column.finish()) as _)))
}
