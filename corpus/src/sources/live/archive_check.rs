//! Asking a web archive in which years it captured some entities.

use std::ops::ControlFlow;

use linkweave_crawl_core::{ArchivedSite, Years, archived_years};
use linkweave_pages::Url;

use super::options::CrawlOptions;
use super::start_pages::start_pages;
use crate::error::Result;
use crate::ids::EntityId;
use crate::prefixes::as_url;
use crate::session::Session;

/// What a web archive has of one entity.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArchiveCheck {
    /// The entity.
    pub entity: EntityId,
    /// Its name.
    pub name: String,
    /// Its first start page.
    pub url: Option<Url>,
    /// The years in which any of its pages was captured, or why the archive did not say.
    pub years: Years,
}

pub fn check_archive(session: &Session, ids: Option<&[EntityId]>, options: &CrawlOptions) -> Result<Vec<ArchiveCheck>> {
    let (boundaries, slots, sites, mut checks) = session.read(|view, db| {
        let slots = view.entities.slots_or_in(ids)?;
        let mut sites = Vec::new();
        let mut checks = Vec::new();
        for (pages, &slot) in start_pages(view, db, &slots)?.into_iter().zip(&slots) {
            let record = view.entities.get(slot);
            let texts = record
                .prefixes
                .iter()
                .map(|held| as_url(held.text.trim_start_matches('.')));
            let url = pages.urls.first().cloned();
            checks.push(ArchiveCheck {
                entity: record.id,
                name: record.name.clone(),
                url,
                years: Ok([].into()),
            });
            let prefixes = texts.filter_map(|text| Url::parse(&text).ok()).collect();
            sites.push(ArchivedSite {
                prefixes,
                pages: pages.urls,
            });
        }
        Ok((view.entities.boundaries().clone(), slots, sites, checks))
    })?;
    let is_own = |position: usize, url: &Url| boundaries.owner_if_fetched(url.as_str()) == Some(slots[position]);
    let progress = &session.monitor.progress;
    progress.begin("checking", "entities", None)?;
    let found = archived_years(&options.crawler, &sites, is_own, |tally| {
        let going = progress.set(tally.done as u64, sites.len() as u64);
        going.map_or(ControlFlow::Break(()), ControlFlow::Continue)
    })?;
    progress.check()?;
    for (check, years) in checks.iter_mut().zip(found) {
        check.years = years;
    }
    Ok(checks)
}
