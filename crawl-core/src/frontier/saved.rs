//! Saving a frontier, and restoring it.

use std::time::Duration;

use super::{Frontier, HostId, Limits, Page, PageId, State};
use crate::Error;

/// The state of a [`Frontier`], as plain data. With the feature `serde` it can be stored.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Saved {
    urls: Vec<String>,
    pages: Vec<Page>,
    links: Vec<PageId>,
    hosts: Vec<String>,
    /// For each host: its own delay, and how long it must still rest.
    paces: Vec<(Option<Duration>, Duration)>,
    sites: Vec<String>,
    /// The domain of each host.
    #[cfg_attr(feature = "serde", serde(default))]
    domains: Vec<Option<String>>,
}

impl Frontier {
    /// The frontier's state at this time. Prerequisites and holds are not part of it.
    pub fn save(&self, now: Duration) -> Saved {
        Saved {
            urls: self.urls.iter().map(String::from).collect(),
            pages: self.pages.clone(),
            links: self.links.clone(),
            hosts: self.hosts.iter().map(String::from).collect(),
            paces: self.scheduler.paces(now).collect(),
            sites: self.sites.iter().map(String::from).collect(),
            domains: (0..self.hosts.len() as HostId)
                .map(|host| self.domain_name(host))
                .collect(),
        }
    }

    /// Continues from a saved state, at time zero. Pages that were being fetched are fetched again.
    ///
    /// The limits may be new ones. A greater depth or budget takes the crawl further, and no page is fetched twice.
    ///
    /// # Errors
    ///
    /// [`Error::DamagedState`] if the state refers to pages, links, hosts or sites that it does not have.
    pub fn restore(saved: Saved, limits: Limits) -> Result<Self, Error> {
        let mut frontier = Self::new(limits);
        for url in &saved.urls {
            frontier.urls.add(url)?;
        }
        for site in &saved.sites {
            frontier.sites.add(site)?;
        }
        frontier.restore_hosts(&saved)?;
        frontier.pages = saved.pages;
        frontier.links = saved.links;
        if !frontier.is_consistent() {
            return Err(Error::DamagedState);
        }

        frontier.budgets.grow_to(frontier.sites.len());
        for id in frontier.pages() {
            let page = &mut frontier.pages[id as usize];
            if page.counted {
                frontier.budgets.charge(page);
            }
            if !matches!(page.state, State::Done | State::Redirected) {
                frontier.open_if_within_limits(id);
            }
        }
        Ok(frontier)
    }

    fn domain_name(&self, host: HostId) -> Option<String> {
        let domain = self.scheduler.domain_of(host)?;
        Some(self.domains.get(domain).to_owned())
    }

    fn restore_hosts(&mut self, saved: &Saved) -> Result<(), Error> {
        for (name, &(own_delay, rest)) in saved.hosts.iter().zip(&saved.paces) {
            let host = self.host(name)?;
            if let Some(delay) = own_delay {
                self.slow_down(host, delay);
            }
            self.pause_until(host, rest);
        }
        for (name, domain) in saved.hosts.iter().zip(&saved.domains) {
            if let Some(domain) = domain {
                let host = self.host(name)?;
                self.set_domain(host, domain)?;
            }
        }
        Ok(())
    }

    /// Whether every id and position refers to something that exists.
    fn is_consistent(&self) -> bool {
        let is_valid = |page: &Page| {
            (page.host as usize) < self.hosts.len()
                && (page.site as usize) < self.sites.len()
                && page.first_link.saturating_add(page.link_count as usize) <= self.links.len()
        };
        self.pages.len() == self.urls.len()
            && self.pages.iter().all(is_valid)
            && self.links.iter().all(|&target| (target as usize) < self.pages.len())
    }
}
