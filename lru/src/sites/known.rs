//! Finding the site that a host is on.

use super::site::Site;
use super::table::{site_at, site_named};
use crate::mirrors::without_mirror_labels;
use crate::syntax::labels::Labels;

/// The length of a country's top-level domain, such as `fr`.
const COUNTRY_CODE_LENGTH: usize = 2;

/// A known site, and how much of a host is its domain.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Known {
    pub site: &'static Site,
    domain_length: usize,
}

impl Known {
    /// The site of a host that has these labels. An unknown host costs only one read of a small table.
    #[inline(always)]
    pub fn find(host: &str, mut labels: Labels<'_>) -> Option<Self> {
        let top = labels.next()?;
        let mut name = labels.next()?;
        let mut suffix_length = top.len();
        if matches!(name, b"co" | b"com") && top.len() == COUNTRY_CODE_LENGTH {
            suffix_length += name.len() + 1;
            name = labels.next()?;
        }
        let has_its_suffix = |site: &Site| {
            let any_country =
                || site.suffix == "*" && (top.len() == COUNTRY_CODE_LENGTH || matches!(top, b"com" | b"net" | b"org"));
            site.suffix == &host[host.len() - suffix_length..] || any_country()
        };
        Some(Self {
            site: site_named(name, has_its_suffix)?,
            domain_length: name.len() + 1 + suffix_length,
        })
    }

    /// The site that a host is on under any of its names, and the host's subdomain there.
    pub fn of(host: &str) -> Option<(&'static Site, &str)> {
        let known = Self::find(host, Labels::of(host))?;
        Some((
            known.main().unwrap_or(known).site,
            known.subdomain(known.without_mirrors(host)),
        ))
    }

    /// The site that this one is another name for.
    pub fn main(&self) -> Option<Self> {
        let site = site_at(self.site.alias_of?)?;
        Some(Self {
            site,
            domain_length: site.domain.len(),
        })
    }

    /// What comes before the site's domain in `host`, without the dot.
    #[inline]
    pub fn subdomain<'a>(&self, host: &'a str) -> &'a str {
        &host[..host.len().saturating_sub(self.domain_length + 1)]
    }

    /// The host without the labels that only choose a language or a device.
    pub fn without_mirrors<'a>(&self, host: &'a str) -> &'a str {
        let site = self.main().unwrap_or(*self).site;
        let domain = &host[host.len().saturating_sub(self.domain_length)..];
        // This spares the commonest hosts a look at the Public Suffix List.
        if self.subdomain(host) == "www" && !site.hosts_blogs && !site.accounts.is_empty() {
            return domain;
        }
        let host = without_mirror_labels(host);
        if site.is_mirror(self.subdomain(host)) {
            domain
        } else {
            host
        }
    }

    /// The site, if its own tracking parameters and routes hold on this host. The host must have no mirror label.
    #[inline]
    pub fn ruling(&self, host: &str) -> Option<&'static Site> {
        (self.site.tracks_on_subdomains || host.len() <= self.domain_length).then_some(self.site)
    }
}

/// The site whose own tracking parameters and routes hold on a host as it is written.
pub(crate) fn ruling_site(host: &str) -> Option<&'static Site> {
    let (site, subdomain) = Known::of(host)?;
    site.ruling(subdomain)
}

/// Whether a link redirects to an address that only a request can tell.
pub(crate) fn is_short_link(host: &str, tail: &str) -> bool {
    Known::of(host).is_some_and(|(site, subdomain)| site.may_shorten() && site.is_short_link(subdomain, tail))
}

/// The host without the labels that only choose a language or a device. `known` is the site that it is on.
pub(crate) fn main_host(host: &str, known: Option<Known>) -> &str {
    match known {
        Some(known) => known.without_mirrors(host),
        None => without_mirror_labels(host),
    }
}
