//! A frontier at rest.

use std::time::Duration;

use super::names::Names;
use super::{Account, Frontier, Limits, Page, PageId, State};
use crate::Error;

/// All that a [`Frontier`] knows, as plain data. With the feature `serde` it can be stored.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Saved {
    urls: Vec<String>,
    pages: Vec<Page>,
    links: Vec<PageId>,
    hosts: Vec<String>,
    paces: Vec<(Option<Duration>, Duration)>,
    sites: Vec<String>,
    /// For each host.
    #[cfg_attr(feature = "serde", serde(default))]
    domains: Vec<Option<String>>,
}

impl Frontier {
    /// The frontier's state at this time. Errands and holds are not part of it.
    pub fn save(&self, now: Duration) -> Saved {
        let list = |names: &Names| names.iter().map(String::from).collect();
        let domain = |host| {
            self.hosts
                .domain_of(host)
                .map(|domain| self.domains.get(domain).to_owned())
        };
        Saved {
            urls: list(&self.urls),
            pages: self.pages.clone(),
            links: self.links.clone(),
            hosts: list(&self.host_names),
            paces: self.hosts.paces(now).collect(),
            sites: list(&self.sites),
            domains: (0..self.host_names.len() as u32).map(domain).collect(),
        }
    }

    /// Goes on from a saved state, at time zero. Pages that were being fetched are fetched again. The limits may
    /// be new ones: a greater depth or budget takes the crawl further, with no page fetched twice.
    pub fn restore(saved: Saved, limits: Limits) -> Result<Self, Error> {
        let mut frontier = Self::new(limits);
        saved.urls.iter().try_for_each(|url| frontier.urls.add(url).map(drop))?;
        saved
            .sites
            .iter()
            .try_for_each(|site| frontier.sites.add(site).map(drop))?;
        for (name, (delay, rest)) in saved.hosts.iter().zip(saved.paces) {
            let host = frontier.host(name)?;
            delay.into_iter().for_each(|delay| frontier.slow_down(host, delay));
            frontier.pause_until(host, rest);
        }
        for (name, domain) in saved.hosts.iter().zip(&saved.domains) {
            if let Some(domain) = domain {
                let host = frontier.host(name)?;
                frontier.set_domain(host, domain)?;
            }
        }
        let is_sound = |page: &Page| {
            (page.host as usize) < frontier.host_names.len()
                && (page.site as usize) < frontier.sites.len()
                && page.first_link.saturating_add(page.link_count as usize) <= saved.links.len()
        };
        let count = saved.pages.len();
        if count != frontier.urls.len()
            || !saved.pages.iter().all(is_sound)
            || saved.links.iter().any(|&id| id as usize >= count)
        {
            return Err(Error::DamagedState);
        }
        (frontier.pages, frontier.links, frontier.accounts) =
            (saved.pages, saved.links, vec![Account::default(); frontier.sites.len()]);
        for id in frontier.pages() {
            let Page {
                counted, site, state, ..
            } = frontier.pages[id as usize];
            frontier.spent += u64::from(counted);
            frontier.accounts[site as usize].spent += u64::from(counted);
            if !matches!(state, State::Done | State::Redirected) {
                frontier.admit(id);
            }
        }
        Ok(frontier)
    }
}
