//! What a corpus gives, as tables.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use arrow_array::LargeListArray;
use arrow_array::types::Int64Type;
use arrow_schema::ArrowError;
use linkweave_corpus::{
    ArchiveCheck, ArchiveTarget, Boundary, CrawlJob, EntityList, EntityTies, Link, Outcome, Overview, Page, Rows,
    StartPageCheck, Status, Step, StoredCapture,
};

pub use super::batches::Batches;
use super::columns::{self, of_times};
use crate::Result;
use crate::job::grouped;
use crate::table::Table;
use crate::table::build::{flags, lists, numbers, texts, times};

const PAGES_IN_A_BATCH: usize = 1 << 10;
const LINKS_IN_A_BATCH: usize = 1 << 14;

/// `id`, `name`, `status`, `prefixes`, `indegree`, `outdegree`, `pages`, `crawled_pages`, `crawled`, `crawl_status`,
/// A row for each entity: `id`, `name`, `status`, `prefixes`, `indegree`, `outdegree`, `pages`, `crawled_pages`,
/// `crawled`, `crawl_status`, `internal_links`, `home_page`, `start_pages`, `tags`, and a column for each
/// category.
///
/// # Errors
///
/// Fails only if Arrow cannot build the table.
pub fn entities(list: &EntityList) -> Result<Table> {
    let entities = || list.entities.iter();
    let own = [
        numbers(entities().map(|entity| Some(entity.id))),
        texts(entities().map(|entity| Some(&entity.name))),
        texts(entities().map(|entity| Some(entity.status.name()))),
        lists(entities().map(|entity| &entity.prefixes)),
        numbers(entities().map(|entity| Some(entity.indegree))),
        numbers(entities().map(|entity| Some(entity.outdegree))),
        numbers(entities().map(|entity| Some(entity.pages))),
        numbers(entities().map(|entity| Some(entity.crawled_pages))),
        flags(entities().map(|entity| entity.is_crawled)),
        texts(entities().map(|entity| Some(entity.crawl_status?.name()))),
        numbers(entities().map(|entity| Some(entity.internal_links))),
        texts(entities().map(|entity| entity.home_page.as_ref())),
        lists(entities().map(|entity| &entity.start_pages)),
        lists(entities().map(|entity| &entity.tags)),
    ];
    let mut fields = columns::named(columns::OF_ENTITIES, own);
    fields.extend(columns::of_categories(&list.categories, entities().map(Some), &[]));
    Table::from_fields(fields)
}

/// A row for each link to or from an entity: its `direction`, which is `inbound` or `outbound`; the other entity's
/// `id`, `name` and `status`; the link's `weight`; and whether it `counts` in the degree.
///
/// # Errors
///
/// Fails only if Arrow cannot build the table.
pub fn ties(ties: &EntityTies) -> Result<Table> {
    let all = || ties.inbound.iter().chain(&ties.outbound);
    let inbound = ties.inbound.iter().map(|_| Some("inbound"));
    let outbound = ties.outbound.iter().map(|_| Some("outbound"));
    Table::from_columns([
        ("direction", texts(inbound.chain(outbound))),
        ("id", numbers(all().map(|tie| Some(tie.entity)))),
        ("name", texts(all().map(|tie| Some(&tie.name)))),
        ("status", texts(all().map(|tie| Some(tie.status.name())))),
        ("weight", numbers(all().map(|tie| Some(tie.weight)))),
        ("counts", flags(all().map(|tie| tie.counts))),
    ])
}

/// The entities that a choice of statuses left out. It displays as in `209 DISCOVERED and 6 OUT`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hidden<'a>(&'a [(Status, usize)]);

impl<'a> Hidden<'a> {
    /// Takes the number of entities of each status, as in [`EntityList::hidden`].
    pub fn new(counts: &'a [(Status, usize)]) -> Self {
        Self(counts)
    }
}

impl fmt::Display for Hidden<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        for &(status, count) in self.0 {
            write!(f, "{separator}{} {}", grouped(count as u64), status.name())?;
            separator = " and ";
        }
        Ok(())
    }
}

/// One row: the entities of each status, `not_crawled`, `pages`, `crawled_pages`, `page_links`, `entity_links`,
/// `running` and `to_retry`.
///
/// # Errors
///
/// Fails only if Arrow cannot build the table.
pub fn overview(overview: &Overview) -> Result<Table> {
    let by_status = overview
        .entities
        .iter()
        .map(|(status, &count)| (status.name(), count as u64));
    let figures = by_status.chain([
        ("not_crawled", overview.not_crawled as u64),
        ("pages", overview.pages),
        ("crawled_pages", overview.crawled_pages),
        ("page_links", overview.page_links),
        ("entity_links", overview.entity_links),
        ("running", overview.running as u64),
        ("to_retry", overview.to_retry as u64),
    ]);
    Table::from_columns(figures.map(|(name, figure)| (name, numbers([Some(figure)]))))
}

/// A row for each rule: `prefix` and `boundary`.
///
/// # Errors
///
/// Fails only if Arrow cannot build the table.
pub fn rules(rules: &BTreeMap<String, Boundary>) -> Result<Table> {
    let boundaries = rules.values().map(|boundary| Some(boundary.to_string()));
    Table::from_columns([
        ("prefix", texts(rules.keys().map(Some))),
        ("boundary", texts(boundaries)),
    ])
}

/// A row for each step: `step`, `time`, `action`, `summary`, a crawl's `settings` as JSON, and whether it was
/// `undone`.
///
/// # Errors
///
/// Fails if a crawl's settings cannot be written as JSON.
pub fn history(steps: &[Step]) -> Result<Table> {
    let settings = steps
        .iter()
        .map(|step| step.plan.as_ref().map(serde_json::to_string).transpose());
    let settings: Vec<_> = settings
        .collect::<Result<_, _>>()
        .map_err(|cause| ArrowError::JsonError(cause.to_string()))?;
    Table::from_columns([
        ("step", numbers(steps.iter().map(|step| Some(step.id)))),
        ("time", of_times(steps.iter().map(|step| Some(step.time)))),
        ("action", texts(steps.iter().map(|step| Some(step.action.name())))),
        ("summary", texts(steps.iter().map(|step| Some(&step.summary)))),
        ("settings", texts(settings)),
        ("undone", flags(steps.iter().map(|step| step.is_undone))),
    ])
}

/// A row for each crawl job: `job`, the entity's `id` and `name`, `status`, `pages`, `links`, `errors`, `waiting`,
/// `suspicious`, `reason`, `depth`, `started_at`, `ended_at` and `step`.
///
/// A job in a web archive also has that `archive`, the date `at` which it read it, and the date `until` which its
/// window goes.
///
/// # Errors
///
/// Fails only if Arrow cannot build the table.
pub fn jobs(jobs: &[CrawlJob]) -> Result<Table> {
    let jobs = || jobs.iter();
    let archives = || jobs().map(|job| job.archive.as_ref());
    let until = |archive: &ArchiveTarget| {
        if archive.window.is_some() {
            *archive.span().end()
        } else {
            archive.at
        }
    };
    Table::from_columns([
        ("job", numbers(jobs().map(|job| Some(job.id)))),
        ("id", numbers(jobs().map(|job| Some(job.entity)))),
        ("name", texts(jobs().map(|job| Some(&job.name)))),
        ("status", texts(jobs().map(|job| Some(job.status.name())))),
        ("pages", numbers(jobs().map(|job| Some(job.counts.pages)))),
        ("links", numbers(jobs().map(|job| Some(job.counts.links)))),
        ("errors", numbers(jobs().map(|job| Some(job.counts.errors)))),
        ("waiting", numbers(jobs().map(|job| Some(job.counts.waiting)))),
        ("suspicious", flags(jobs().map(CrawlJob::is_suspicious))),
        ("reason", texts(jobs().map(|job| job.reason.as_ref()))),
        ("depth", numbers(jobs().map(|job| Some(job.depth)))),
        ("started_at", of_times(jobs().map(|job| Some(job.started_at)))),
        ("ended_at", of_times(jobs().map(|job| job.ended_at))),
        ("step", numbers(jobs().map(|job| Some(job.step)))),
        (
            "archive",
            texts(archives().map(|archive| Some(archive?.service.to_string()))),
        ),
        ("at", times(archives().map(|archive| Some(archive?.at)))),
        ("until", times(archives().map(|archive| archive.map(until)))),
    ])
}

/// A row for each entity that was looked up in a web archive: `id`, `name`, the first start page's `url`,
/// `result`, the `years` with a capture, and `advice`.
///
/// # Errors
///
/// Fails only if Arrow cannot build the table.
pub fn archive_checks(checks: &[ArchiveCheck]) -> Result<Table> {
    let checks = || checks.iter();
    let result = |check: &ArchiveCheck| match &check.years {
        Ok(years) if years.is_empty() => "not archived",
        Ok(_) => "archived",
        Err(failure) if failure.outcome == Outcome::Blocked => "refused",
        Err(_) => "failed",
    };
    let years = checks().map(|check| Some(check.years.as_ref().ok()?.iter().map(|&year| Some(i64::from(year)))));
    Table::from_columns([
        ("id", numbers(checks().map(|check| Some(check.entity)))),
        ("name", texts(checks().map(|check| Some(&check.name)))),
        ("url", texts(checks().map(|check| check.url.as_ref()))),
        ("result", texts(checks().map(|check| Some(result(check))))),
        (
            "years",
            Arc::new(LargeListArray::from_iter_primitive::<Int64Type, _, _>(years)),
        ),
        (
            "advice",
            texts(checks().map(|check| check.years.as_ref().err().map(|failure| &failure.message))),
        ),
    ])
}

/// A row for each start page that was checked: `id`, `name`, `url`, `result`, the HTTP `status`, the `target` of
/// redirects, the `other` entity, and `advice`.
///
/// # Errors
///
/// Fails only if Arrow cannot build the table.
pub fn checks(checks: &[StartPageCheck]) -> Result<Table> {
    let checks = || checks.iter();
    Table::from_columns([
        ("id", numbers(checks().map(|check| Some(check.entity)))),
        ("name", texts(checks().map(|check| Some(&check.name)))),
        ("url", texts(checks().map(|check| Some(&check.url)))),
        ("result", texts(checks().map(|check| Some(check.result.name())))),
        ("status", numbers(checks().map(|check| check.status))),
        ("target", texts(checks().map(|check| check.target.as_ref()))),
        ("other", numbers(checks().map(|check| check.other))),
        ("advice", texts(checks().map(|check| check.advice.as_ref()))),
    ])
}

/// A row for each capture of a page: `fetched_at`, `source`, whether it `counts`, `status`, `outcome`, `error`,
/// `partial`, `redirect`, `content_type`, `title`, the number of its `links`, `job`, `step`, `text` and `html`.
///
/// # Errors
///
/// Fails only if Arrow cannot build the table.
pub fn captures(captures: &[StoredCapture]) -> Result<Table> {
    let captures = || captures.iter();
    Table::from_columns([
        ("fetched_at", of_times(captures().map(|capture| Some(capture.time)))),
        ("source", texts(captures().map(|capture| Some(capture.source.name())))),
        ("counts", flags(captures().map(|capture| capture.counts))),
        ("status", numbers(captures().map(|capture| capture.status))),
        ("outcome", texts(captures().map(|capture| Some(capture.outcome.name())))),
        ("error", texts(captures().map(|capture| capture.error.as_ref()))),
        ("partial", flags(captures().map(|capture| capture.is_partial))),
        ("redirect", texts(captures().map(|capture| capture.redirect.as_ref()))),
        (
            "content_type",
            texts(captures().map(|capture| capture.media_type.as_ref())),
        ),
        ("title", texts(captures().map(|capture| capture.title.as_ref()))),
        ("links", numbers(captures().map(|capture| Some(capture.links)))),
        ("job", numbers(captures().map(|capture| capture.job))),
        ("step", numbers(captures().map(|capture| capture.step))),
        ("text", texts(captures().map(|capture| capture.text.as_ref()))),
        ("html", texts(captures().map(|capture| capture.html.as_ref()))),
    ])
}

/// A row for each page: `url`, `entity`, `crawled`, `indegree`, `status`, `outcome`, `error`, `depth`, `title`,
/// `redirect`, `fetched_at`, `job`, `text` and `html`.
pub fn pages(rows: Rows<Page>) -> Batches<Page> {
    Batches::new(rows, PAGES_IN_A_BATCH, page_table)
}

fn page_table(pages: &[Page]) -> Result<Table> {
    let captures = || pages.iter().map(|page| page.capture.as_ref());
    let error = |page: &Page| match &page.later_error {
        Some(error) => Some(format!("a later try failed: {error}")),
        None => page.capture.as_ref()?.error.clone(),
    };
    Table::from_columns([
        ("url", texts(pages.iter().map(|page| Some(&page.url)))),
        ("entity", numbers(pages.iter().map(|page| Some(page.entity)))),
        ("crawled", flags(pages.iter().map(|page| page.is_crawled))),
        ("indegree", numbers(pages.iter().map(|page| Some(page.indegree)))),
        ("status", numbers(captures().map(|capture| capture?.status))),
        (
            "outcome",
            texts(captures().map(|capture| Some(capture?.outcome.name()))),
        ),
        ("error", texts(pages.iter().map(error))),
        ("depth", numbers(captures().map(|capture| capture?.depth))),
        ("title", texts(captures().map(|capture| capture?.title.as_ref()))),
        ("redirect", texts(captures().map(|capture| capture?.redirect.as_ref()))),
        ("fetched_at", of_times(captures().map(|capture| Some(capture?.time)))),
        ("job", numbers(captures().map(|capture| capture?.job))),
        ("text", texts(captures().map(|capture| capture?.text.as_ref()))),
        ("html", texts(captures().map(|capture| capture?.html.as_ref()))),
    ])
}

/// A row for each link between pages: `source`, `target`, `text`, `source_entity`, `target_entity`, `fetched_at`,
/// `job` and `place`.
pub fn links(rows: Rows<Link>) -> Batches<Link> {
    Batches::new(rows, LINKS_IN_A_BATCH, link_table)
}

fn link_table(links: &[Link]) -> Result<Table> {
    let links = || links.iter();
    Table::from_columns([
        ("source", texts(links().map(|link| Some(&link.source)))),
        ("target", texts(links().map(|link| Some(&link.target)))),
        ("text", texts(links().map(|link| Some(&link.text)))),
        ("source_entity", numbers(links().map(|link| Some(link.source_entity)))),
        ("target_entity", numbers(links().map(|link| Some(link.target_entity)))),
        ("fetched_at", of_times(links().map(|link| Some(link.time)))),
        ("job", numbers(links().map(|link| link.job))),
        ("place", texts(links().map(|link| Some(link.place?.name())))),
    ])
}
