//! Which entity a vertex belongs to, and which entities a graph cannot tell.

use hashbrown::{HashMap, HashSet};
use linkweave_lru::{Prefix, is_known_site_name, parse, public_suffix, registered_domain};

use crate::job::quoted;
use crate::join::Entities;
use crate::table::Texts;
use crate::warning::Cases;
use crate::{Case, Job, Result, WarningKind};

/// A label that no prefix has.
const ANY_SUBDOMAIN: &str = "anyhostofthisdomain.";

/// What the vertices of a graph are.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Level {
    Hosts,
    /// Each stands for its subdomains too. All the blogs of `blogspot.com` are one domain.
    Domains,
    /// Whole URLs, as in the small graphs that Common Crawl teaches with.
    Pages,
}

/// Appends a host with its labels in the other order.
pub(super) fn push_reversed(name: &str, out: &mut String) {
    for label in name.rsplit('.') {
        out.push_str(label);
        out.push('.');
    }
    out.pop();
}

/// Finds the entities of vertices.
pub(super) struct Owners<'e> {
    entities: &'e Entities,
    level: Level,
    /// The first two labels of each prefix's reversed host, or its only one.
    starts: HashSet<Box<[u8]>>,
    has_top_level_prefix: bool,
    /// The entities of prefixes in which `www.` counts, such as `www.gov.uk`, by their host without it.
    without_www: HashMap<String, u32>,
}

impl<'e> Owners<'e> {
    pub fn new(entities: &'e Entities, level: Level) -> Result<Self> {
        let mut starts = HashSet::new();
        let mut has_top_level_prefix = false;
        let mut without_www = HashMap::new();
        let mut whole_hosts = HashSet::new();
        entities.for_each_prefix(|prefix, entity| {
            let host = prefix.host();
            let labels: Vec<_> = host.rsplit('.').take(2).collect();
            starts.insert(labels.join(".").into_bytes().into());
            has_top_level_prefix |= !host.contains('.');
            if !has_no_path(&prefix) {
                return;
            }
            if let Some(bare) = strip_www(&host)
                && (level == Level::Hosts || (level == Level::Domains && public_suffix(bare) == bare))
            {
                without_www.entry(bare.to_owned()).or_insert(entity);
            }
            // `.gov.uk` is there for what lies under it, and leaves `www.gov.uk` its site.
            if prefix.is_host_only() || public_suffix(&host) != host {
                whole_hosts.insert(host);
            }
        })?;
        without_www.retain(|bare, _| !whole_hosts.contains(bare));
        Ok(Self {
            entities,
            level,
            starts,
            has_top_level_prefix,
            without_www,
        })
    }

    /// A quick test that spares nearly all vertices the matcher. It never refuses one that has an entity.
    #[inline]
    pub fn may_own(&self, reversed: &[u8]) -> bool {
        let mut labels = reversed.split(|&byte| byte == b'.');
        let (Some(top), Some(second)) = (labels.next(), labels.next()) else {
            return true;
        };
        let start = &reversed[..top.len() + 1 + second.len()];
        // `fold` and `&` have no branch, which `all` would have for each byte.
        let is_plain = start.iter().fold(true, |is_plain, byte| {
            is_plain & matches!(byte, b'a'..=b'z' | b'-'..=b'9')
        });
        // A known site may be another's alias. Its name comes after a suffix such as `com` or `co.uk`.
        let name = if matches!(second, b"co" | b"com") {
            labels.next().unwrap_or(second)
        } else {
            second
        };
        !is_plain
            || self.level == Level::Pages
            || self.starts.contains(start)
            || (self.has_top_level_prefix && self.starts.contains(top))
            || is_known_site_name(name)
    }

    /// The entity that has all of a vertex, whose name is in the usual order. `url` is room to work in.
    pub fn owner(&self, name: &str, url: &mut String) -> Option<u32> {
        let matcher = self.entities.matcher();
        let mut find = |scheme| {
            url.clear();
            url.push_str(scheme);
            // A prefix for the main host alone must not win the whole domain.
            if self.level == Level::Domains {
                url.push_str(ANY_SUBDOMAIN);
            }
            url.push_str(name);
            matcher.find(url)
        };
        let row = if self.level == Level::Pages {
            matcher.find(name)
        } else if matcher.rules().strict {
            // A graph has no schemes, so both are tried.
            find("https://").or_else(|| find("http://"))
        } else {
            find("https://")
        };
        row.map(|row| self.entities.entity_of_rows()[row])
    }

    /// The entity that a vertex belongs to instead, if the release has cut `www.` from its hosts.
    pub fn owner_if_www_is_cut(&self, name: &str) -> Option<u32> {
        self.without_www.get(name).copied()
    }

    /// Warns of the entities that have a prefix which is only a part of a vertex that is not theirs.
    pub fn warn_of_parts(&self, is_www_cut: bool, ids: &Texts, graph_name: &str, job: &Job) -> Result<()> {
        let (vertex, part) = match self.level {
            Level::Hosts => ("host", "a part of a host"),
            Level::Domains => ("domain", "a part of a domain"),
            Level::Pages => return Ok(()),
        };
        let mut cases = Cases::default();
        let mut named = HashSet::new();
        self.entities.for_each_prefix(|prefix, entity| {
            if !self.can_tell(&prefix, entity, is_www_cut) && named.insert(entity) {
                let id = ids.get(entity as usize);
                cases.add(|| Case::quoted(&prefix.to_string()).followed_by(format!(" (entity {})", quoted(id))));
            }
        })?;
        let fault = format!("with a prefix that gets no link, as it is {part} and this graph has only whole {vertex}s");
        cases.report(job, WarningKind::Skipped, graph_name, "entity", &fault);
        Ok(())
    }

    /// Whether the links to a prefix can be told from this graph's vertices.
    fn can_tell(&self, prefix: &Prefix, entity: u32, is_www_cut: bool) -> bool {
        let host = prefix.host();
        let mut vertex = match self.level {
            Level::Domains => {
                parse(&format!("http://{host}")).map_or(host.clone(), |url| registered_domain(&url).into())
            }
            _ => host.clone(),
        };
        if is_www_cut && let Some(bare) = strip_www(&vertex) {
            if has_no_path(prefix) && self.without_www.contains_key(bare) {
                return true;
            }
            vertex = bare.to_owned();
        }
        let is_whole = if self.level == Level::Domains {
            prefix.is_host()
        } else {
            has_no_path(prefix)
        };
        (is_whole && vertex == host) || self.owner(&vertex, &mut String::new()) == Some(entity)
    }
}

fn has_no_path(prefix: &Prefix) -> bool {
    prefix.is_host() || prefix.is_host_only()
}

/// A host without its `www.`, unless only a top-level domain would be left.
fn strip_www(host: &str) -> Option<&str> {
    host.strip_prefix("www.").filter(|bare| bare.contains('.'))
}
