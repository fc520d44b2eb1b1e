//! Which pages belong to a site.

use linkweave_lru::{Key, Rules, actor, site};
use linkweave_pages::Url;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Scope {
    /// A URL must contain one of these. If there is none, it must be on the `domain` or on one of the `hosts`.
    pub allow: Vec<String>,
    /// A URL must contain none of these.
    pub block: Vec<String>,
    domain: Option<String>,
    hosts: Vec<String>,
    /// For a site that is only a part of its hosts, such as an account, this takes the place of `domain` and `hosts`.
    #[serde(skip_serializing_if = "Option::is_none")]
    actor: Option<String>,
}

impl Scope {
    pub fn new(home: Option<&Url>, seeds: &[Url], allow: Vec<String>, block: Vec<String>) -> Self {
        let mut hosts: Vec<_> = seeds.iter().filter_map(|seed| host(seed.as_str())).collect();
        hosts.sort_unstable();
        hosts.dedup();
        Self {
            allow,
            block,
            domain: home.map(site),
            hosts,
            actor: None,
        }
    }

    /// The scope of a site that was made from the URLs of one actor.
    pub fn of_actor(name: &str, seeds: &[Url], allow: Vec<String>, block: Vec<String>) -> Self {
        if seeds.iter().all(|seed| site(seed) == name) {
            return Self::new(seeds.first(), seeds, allow, block);
        }
        Self {
            allow,
            block,
            actor: Some(name.to_owned()),
            ..Self::default()
        }
    }

    pub fn admits(&self, url: &str) -> bool {
        let decoded = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
        let contains =
            |entry: &String| url.contains(entry) || decoded.contains(entry) || url.contains(&with_lower_host(entry));
        let is_allowed = if self.allow.is_empty() {
            self.is_on_the_site(url)
        } else {
            self.allow.iter().any(contains)
        };
        is_allowed && !self.block.iter().any(contains)
    }

    fn is_on_the_site(&self, url: &str) -> bool {
        if let Some(name) = &self.actor {
            return actor(url).is_ok_and(|own| own == *name);
        }
        host(url).is_some_and(|host| self.has_host(&host))
            || Url::parse(url).is_ok_and(|url| Some(site(&url)) == self.domain)
    }

    fn has_host(&self, wanted: &String) -> bool {
        // An older record may spell a host in another way than we now do.
        self.hosts.contains(wanted) || self.hosts.iter().any(|known| host(known).as_ref() == Some(wanted))
    }

    /// The allow entries, or else the actor, or else the domain and the hosts outside it.
    pub fn listed(&self) -> Vec<String> {
        if !self.allow.is_empty() {
            return self.allow.clone();
        }
        if let Some(name) = &self.actor {
            return vec![name.clone()];
        }
        let Some(domain) = &self.domain else {
            return self.hosts.clone();
        };
        let subdomain_ending = format!(".{domain}");
        let outside = self
            .hosts
            .iter()
            .filter(|&host| host != domain && !host.ends_with(&subdomain_ending));
        std::iter::once(domain).chain(outside).cloned().collect()
    }
}

/// A URL's host without its `www`, and with its port if it is an address.
fn host(url: &str) -> Option<String> {
    let key = Key::as_written(url, Rules::default()).ok()?;
    Some(match key.port() {
        Some(port) => format!("{}:{port}", key.host()),
        None => key.host().to_owned(),
    })
}

/// An entry with its host in lower case, as URLs have it, if it begins with one as `Booking.com/help` does.
///
/// The rest keeps its case, as paths do.
fn with_lower_host(entry: &str) -> String {
    let start = entry.find("://").map_or(0, |scheme| scheme + "://".len());
    let (host, rest) = entry.split_at(entry[start..].find('/').map_or(entry.len(), |slash| start + slash));
    if host.contains('.') {
        host.to_lowercase() + rest
    } else {
        entry.to_owned()
    }
}
