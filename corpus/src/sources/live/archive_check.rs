//! Asking a web archive in which years it captured some entities.

use std::ops::ControlFlow;

use linkweave_crawl_core::{ArchivedSite, Years, archived_years};
use linkweave_pages::Url;

use super::options::CrawlOptions;
use super::start_pages::start_pages;
use crate::error::Result;
use crate::ids::{EntityId, Slot};
use crate::prefixes::as_url;
use crate::session::Session;
use crate::store::Db;
use crate::view::View;
use crate::view::boundaries::Boundaries;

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

/// What is read from the corpus before the archive is asked. Each list has an item for each entity.
struct Request {
    boundaries: Boundaries,
    slots: Vec<Slot>,
    sites: Vec<ArchivedSite>,
    /// The results, whose years are still to be filled in.
    checks: Vec<ArchiveCheck>,
}

impl Request {
    fn new(view: &mut View, db: Db<'_>, ids: Option<&[EntityId]>) -> Result<Self> {
        let slots = view.entities.chosen_or_in(ids)?;
        let mut sites = Vec::new();
        let mut checks = Vec::new();
        for (pages, &slot) in start_pages(view, db, &slots)?.into_iter().zip(&slots) {
            let record = view.entities.get(slot);
            checks.push(ArchiveCheck {
                entity: record.id,
                name: record.name.clone(),
                url: pages.urls.first().cloned(),
                years: Ok([].into()),
            });
            let addresses = record
                .prefixes
                .iter()
                .map(|held| as_url(held.text.trim_start_matches('.')));
            let prefixes = addresses.filter_map(|address| Url::parse(&address).ok()).collect();
            sites.push(ArchivedSite::new(prefixes, pages.urls));
        }
        Ok(Self {
            boundaries: view.entities.boundaries().clone(),
            slots,
            sites,
            checks,
        })
    }
}

pub fn check_archive(session: &Session, ids: Option<&[EntityId]>, options: &CrawlOptions) -> Result<Vec<ArchiveCheck>> {
    let Request {
        boundaries,
        slots,
        sites,
        mut checks,
    } = session.read(|view, db| Request::new(view, db, ids))?;

    let is_own = |position: usize, url: &Url| boundaries.owner_if_fetched(url.as_str()) == Some(slots[position]);
    let progress = &session.monitor.progress;
    progress.begin("checking", "entities", None)?;
    let found = archived_years(&options.crawler, &sites, is_own, |tally| {
        match progress.set(tally.done as u64, sites.len() as u64) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    })?;
    progress.check()?;

    for (check, years) in checks.iter_mut().zip(found) {
        check.years = years;
    }
    Ok(checks)
}
