//! Which pages belong to a site.

use linkweave_lru::{Key, Rules, actor, site};
use linkweave_pages::Url;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Scope {
    /// A URL must hold one of these; with none, it must be on the `domain` or on one of the `hosts`.
    pub allow: Vec<String>,
    /// It must hold none of these.
    pub block: Vec<String>,
    domain: Option<String>,
    hosts: Vec<String>,
    /// For a site that is only a part of its hosts, such as an account, this takes the place of those two.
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
        let holds =
            |entry: &String| url.contains(entry) || decoded.contains(entry) || url.contains(&with_lower_host(entry));
        let is_own = || {
            if let Some(name) = &self.actor {
                return actor(url).is_ok_and(|own| own == *name);
            }
            // An older record may name a host in another way than we now do.
            let is_listed = |own: &String| {
                self.hosts.contains(own) || self.hosts.iter().any(|known| host(known).as_ref() == Some(own))
            };
            host(url).is_some_and(|own| is_listed(&own))
                || Url::parse(url).is_ok_and(|url| Some(site(&url)) == self.domain)
        };
        (if self.allow.is_empty() {
            is_own()
        } else {
            self.allow.iter().any(holds)
        }) && !self.block.iter().any(holds)
    }

    /// The allow entries, or else the actor, or else the domain and the hosts outside it.
    pub fn listed(&self) -> Vec<String> {
        if !self.allow.is_empty() {
            return self.allow.clone();
        }
        if let Some(name) = &self.actor {
            return vec![name.clone()];
        }
        let is_outside = |host: &&String| {
            self.domain
                .as_ref()
                .is_none_or(|domain| *host != domain && !host.ends_with(&format!(".{domain}")))
        };
        self.domain
            .iter()
            .chain(self.hosts.iter().filter(is_outside))
            .cloned()
            .collect()
    }
}

/// Less its `www`, and with its port if it is an address.
fn host(url: &str) -> Option<String> {
    let key = Key::as_written(url, Rules::default()).ok()?;
    Some(
        key.port()
            .map_or_else(|| key.host().to_owned(), |port| format!("{}:{port}", key.host())),
    )
}

/// Entries keep their case, as paths do. But `Booking.com/help` begins with a host, which no URL spells so.
fn with_lower_host(entry: &str) -> String {
    let start = entry.find("://").map_or(0, |scheme| scheme + 3);
    let (host, rest) = entry.split_at(entry[start..].find('/').map_or(entry.len(), |slash| start + slash));
    if host.contains('.') {
        host.to_lowercase() + rest
    } else {
        entry.to_owned()
    }
}
