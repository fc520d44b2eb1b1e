//! A crawl as tables.

use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use linkweave_crawl_core::Crawled;

use crate::Result;
use crate::table::Table;
use crate::table::build::{flags, milliseconds, numbers, texts, times};

pub(super) fn pages(crawled: &Crawled) -> Result<Table> {
    let (frontier, visits) = (&crawled.frontier, || crawled.visits.iter());
    Table::from_columns([
        ("url", texts(visits().map(|visit| Some(frontier.url(visit.page))))),
        ("status", numbers(visits().map(|visit| visit.status))),
        ("depth", numbers(visits().map(|visit| frontier.depth(visit.page)))),
        ("error", texts(visits().map(|visit| visit.error.as_deref()))),
        ("outcome", texts(visits().map(|visit| Some(visit.outcome.name())))),
        ("redirect", texts(visits().map(|visit| visit.redirect.map(|target| frontier.url(target))))),
        ("content_type", texts(visits().map(|visit| visit.media_type.as_deref()))),
        ("title", texts(visits().map(|visit| visit.title.as_deref()))),
        ("rendered", flags(visits().map(|visit| visit.rendered))),
        ("fetched_at", times(visits().map(|visit| Some(milliseconds(visit.time))))),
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
