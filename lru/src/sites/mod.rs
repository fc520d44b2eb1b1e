//! All that linkweave knows of particular sites. The facts are in `sites.toml`, which the build script compiles.

mod lead;
mod pattern;
mod rule;
mod slot;
mod target;

use lead::Lead;
use pattern::{Kind, Piece};
pub(crate) use pattern::{Pattern, Place};
pub(crate) use rule::{Action, MAX_STEPS, Next, opened};
use rule::{Outcome, Rule};
pub(crate) use slot::{SLOT_COUNT, slot_of};
use target::Encoding;

use crate::host::without_mirror_labels;
use crate::names::{Names, fits};
use crate::{Labels, Rules, Tail};

// `SITES`; `SLOTS`, an open-addressed index of them by name; `ANY_HOST`; `TRACKING`; and `DIGEST`.
include!(concat!(env!("OUT_DIR"), "/sites.rs"));

/// A number that changes with the table of known sites. Whoever stores the results of matching can tell by it when to
/// match again.
pub const SITES_DIGEST: u64 = DIGEST;

/// Whether the table of known sites has a domain with this name before its suffix, as `blogspot.fr` has `blogspot`.
///
/// A host that has no such label is never read as a host of another domain.
#[inline]
pub fn is_known_site_name(label: &[u8]) -> bool {
    site_named(label, |_| true).is_some()
}

/// The first site that has this name before its suffix, and passes the test.
#[inline(always)]
fn site_named(name: &[u8], fits: impl Fn(&Site) -> bool) -> Option<&'static Site> {
    let mut slot = slot_of(name);
    while let Some(site) = SITES.get(usize::from(SLOTS[slot])) {
        if site.name.as_bytes() == name && fits(site) {
            return Some(site);
        }
        slot = (slot + 1) % SLOT_COUNT;
    }
    None
}

/// What is special about one domain and its subdomains. `docs/sites.md` explains the keys behind these fields.
#[derive(Debug)]
pub(crate) struct Site {
    pub domain: &'static str,
    name: &'static str,
    /// What follows the name, or `*` for any country's domain (`fr`, `co.uk`, `com.br`).
    suffix: &'static str,
    /// The position of the site that this one is another name for.
    alias_of: Option<usize>,
    /// It is an alias, or has mirrors, rules, owners or posts.
    pub is_respelt: bool,
    /// Subdomains that only choose a language or a device. `?` stands for any letter.
    mirrors: &'static [&'static str],
    /// Subdomains belong to different people.
    pub hosts_blogs: bool,
    /// An account's name is the same in any case.
    pub any_case: bool,
    /// `/#!/` starts a path.
    pub hashbang_paths: bool,
    /// All the paths of its main host redirect to addresses that only a request can tell.
    shortens: bool,
    short_links: &'static [Pattern],
    /// What is no account's name.
    reserved_words: &'static [&'static str],
    reserved_forms: &'static [&'static [Piece]],
    pub accounts: &'static [Pattern],
    /// Each with the number of the placeholder that identifies the post.
    pub posts: &'static [(Pattern, usize)],
    rules: &'static [Rule],
    /// Whether any of the rules is for a copy.
    pub has_copies: bool,
    pub owners: &'static [Rule],
    /// Parameters that only track here, though they mean something elsewhere.
    tracking: &'static [&'static str],
    tracks_on_subdomains: bool,
}

impl Site {
    /// The entry for the hosts that have none of their own.
    pub fn any_host() -> &'static Self {
        &ANY_HOST
    }

    /// How many segments at the start of a path on the main host are the same in any case.
    pub fn folded_segments(&'static self, tail: &str) -> usize {
        if !self.any_case {
            return 0;
        }
        let place = Place::new(self, "", tail);
        for account in self.accounts {
            if account.prefix_length > 1 && account.fits(&place) && account.has_name() {
                return account.prefix_length;
            }
        }
        1
    }

    /// Whether no rule fits a URL, so that it is in its usual spelling and stands for no other.
    pub fn leaves_alone(&'static self, subdomain: &str, tail: &str) -> bool {
        if self.rules.is_empty() {
            return self.owners.is_empty();
        }
        let tail = Tail::new(tail, subdomain.is_empty().then_some(self), Rules::default());
        let place = Place::new(self, subdomain, tail.text());
        !self.rules.iter().any(|rule| rule.pattern.fits(&place))
            && !self.owners.iter().any(|rule| rule.pattern.fits(&place))
    }

    /// Itself, if its own tracking parameters and routes hold on this subdomain.
    pub fn ruling(&'static self, subdomain: &str) -> Option<&'static Self> {
        (self.tracks_on_subdomains || subdomain.is_empty()).then_some(self)
    }

    #[inline]
    pub fn has_rules(&self) -> bool {
        !self.rules.is_empty()
    }

    /// Whether it has any short links.
    #[inline]
    pub fn may_shorten(&self) -> bool {
        self.shortens || !self.short_links.is_empty()
    }

    pub fn is_short_link(&'static self, subdomain: &str, tail: &str) -> bool {
        let tail = Tail::new(tail, None, Rules::default());
        let place = Place::new(self, subdomain, tail.text());
        (self.shortens && subdomain.is_empty() && place.has_path())
            || self.short_links.iter().any(|link| link.fits(&place))
    }

    fn is_mirror(&self, subdomain: &str) -> bool {
        let is_alike = |(wanted, byte): (u8, u8)| wanted == byte || (wanted == b'?' && byte.is_ascii_lowercase());
        let is_named =
            |mirror: &&str| mirror.len() == subdomain.len() && mirror.bytes().zip(subdomain.bytes()).all(is_alike);
        self.mirrors.iter().any(is_named)
    }
}

/// Whether the entry for any host has something to say of what follows a host. Every URL is asked this, so it is
/// only a look at the first bytes.
#[inline(always)]
pub(crate) fn may_name_a_user(tail: &str) -> bool {
    match tail.as_bytes().get(1) {
        Some(b'@' | b'/' | b'.') => true,
        Some(b'u') => tail.starts_with("/users/"),
        Some(b'%') => tail.starts_with("/%40"),
        _ => false,
    }
}

/// `site` is the one whose own parameters count too.
pub(crate) fn is_tracking(name: &[u8], site: Option<&Site>) -> bool {
    TRACKING.has(name) || site.is_some_and(|site| site.tracking.iter().any(|pattern| fits(name, pattern)))
}

/// A known site, and how much of a host is its domain.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Known {
    pub site: &'static Site,
    domain_length: usize,
}

impl Known {
    /// Costs an unknown host one read of a small table.
    #[inline(always)]
    pub fn find(host: &str, mut labels: Labels<'_>) -> Option<Self> {
        let (top, mut name) = (labels.next()?, labels.next()?);
        let mut suffix_length = top.len();
        if matches!(name, b"co" | b"com") && top.len() == 2 {
            suffix_length += name.len() + 1;
            name = labels.next()?;
        }
        let has_its_suffix = |site: &Site| {
            let any_country = || site.suffix == "*" && (top.len() == 2 || matches!(top, b"com" | b"net" | b"org"));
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
        let site = SITES.get(self.site.alias_of?)?;
        Some(Self {
            site,
            domain_length: site.domain.len(),
        })
    }

    /// What comes before the site's domain in `host`, less the dot.
    #[inline]
    pub fn subdomain<'a>(&self, host: &'a str) -> &'a str {
        &host[..host.len().saturating_sub(self.domain_length + 1)]
    }

    /// The host, less the labels that only choose a language or a device.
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

    /// The site, if its own tracking parameters and routes hold on this host, which has lost its mirror labels.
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
