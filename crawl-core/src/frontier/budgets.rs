//! Counting the pages of each site, and of the whole crawl, against their limits.

use hashbrown::HashSet;

use super::{Limits, Page, SiteId};

/// How far the crawl of one site has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SiteProgress {
    /// The pages that have been charged to the site's budget.
    pub spent: u64,
    /// The pages that are queued or active.
    pub unfinished: usize,
    /// The pages that were not fetched, because a budget had run out when their turn came.
    pub over_budget: usize,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Budgets {
    sites: Vec<SiteProgress>,
    /// The sites whose budget the caller keeps.
    exempt: HashSet<SiteId>,
    /// This count and the next are sums over all sites.
    spent: u64,
    unfinished: usize,
}

impl Budgets {
    pub fn grow_to(&mut self, site_count: usize) {
        self.sites.resize(site_count, SiteProgress::default());
    }

    pub fn sites(&self) -> &[SiteProgress] {
        &self.sites
    }

    pub fn unfinished(&self) -> usize {
        self.unfinished
    }

    pub fn exempt(&mut self, site: SiteId) {
        self.exempt.insert(site);
    }

    pub fn is_exempt(&self, site: SiteId) -> bool {
        self.exempt.contains(&site)
    }

    /// Whether one more page of this site may be charged.
    pub fn has_room(&self, site: SiteId, limits: &Limits) -> bool {
        let site_has_room = self.sites[site as usize].spent < limits.pages_per_site || self.is_exempt(site);
        site_has_room && self.spent < limits.pages
    }

    pub fn charge(&mut self, page: &mut Page) {
        page.counted = true;
        self.sites[page.site as usize].spent += 1;
        self.spent += 1;
    }

    pub fn refund(&mut self, page: &mut Page) {
        page.counted = false;
        self.sites[page.site as usize].spent -= 1;
        self.spent -= 1;
    }

    pub fn count_over_budget(&mut self, site: SiteId) {
        self.sites[site as usize].over_budget += 1;
    }

    pub fn count_opened(&mut self, site: SiteId) {
        self.sites[site as usize].unfinished += 1;
        self.unfinished += 1;
    }

    pub fn count_closed(&mut self, site: SiteId) {
        self.sites[site as usize].unfinished -= 1;
        self.unfinished -= 1;
    }
}
