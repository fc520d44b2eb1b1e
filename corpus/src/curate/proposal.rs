//! What adding some seeds would do, for the user to review.

use std::fmt;

use hashbrown::HashMap;
use linkweave_lru::{Boundary, Key, Prefix};

use super::seed::Seed;
use crate::ids::EntityId;
use crate::prefixes::{as_url, key};
use crate::record::{EntityLabel, Status};
use crate::view::entities::Entities;

/// A path of more segments is more likely a page than a site.
const MAX_SITE_DEPTH: usize = 1;
#[rustfmt::skip]
const LANGUAGES: &[&str] = &[
    "ar", "cs", "da", "de", "el", "en", "eng", "english", "es", "fi", "fr", "fra", "francais", "he", "hu", "it", "ja",
    "jp", "ko", "nl", "no", "pl", "pt", "ro", "ru", "sv", "tr", "uk", "zh",
];

/// What adding one seed would do.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Proposal {
    /// The parts of its first URL, from the general to the specific: `.gov`, `nasa`, `earth.`, `/topics`.
    pub stems: Vec<String>,
    /// The entity that has its first prefix already.
    pub entity: Option<EntityId>,
    /// The reasons to check the seed before adding it.
    pub doubts: Vec<Doubt>,
}

/// A reason to check a seed before adding it. It displays as a note for the user.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Doubt {
    /// Another seed, with this URL, gives the same entity.
    SameAs(String),
    /// An entity has one of the seed's prefixes already.
    Owned {
        /// The prefix.
        prefix: Prefix,
        /// The entity that has the prefix.
        entity: EntityLabel,
        /// That entity's status.
        status: Status,
    },
    /// The seed lies inside an entity.
    Inside {
        /// The entity.
        entity: EntityLabel,
        /// That entity's status.
        status: Status,
    },
    /// It is a short link.
    ShortLink,
    /// It is a page of the account with this prefix.
    InAccount(Prefix),
    /// Its path names only a language.
    OnlyLanguage,
    /// It may be a page rather than a site.
    DeepPath,
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SameAs(url) => write!(f, "the same entity as {url}"),
            Self::Owned { prefix, entity, status } => {
                write!(f, "{prefix} is already owned by {entity}, which is {status}")
            }
            Self::Inside { entity, status } => write!(f, "it lies inside {entity}, which is {status}"),
            Self::ShortLink => f.write_str("a short link: resolve it first"),
            Self::InAccount(account) => write!(f, "a deep path, inside {account}"),
            Self::OnlyLanguage => {
                f.write_str("the path is only a language: the site's other languages would be left out")
            }
            Self::DeepPath => f.write_str("a deep path: is it a page rather than a site?"),
        }
    }
}

pub fn propose(entities: &Entities, seeds: &[Seed]) -> Vec<Proposal> {
    let mut by_first_prefix = HashMap::<_, Vec<usize>>::new();
    for (position, seed) in seeds.iter().enumerate() {
        by_first_prefix.entry(seed.prefixes.first()).or_default().push(position);
    }

    let mut proposals = Vec::new();
    for (position, seed) in seeds.iter().enumerate() {
        let alike = &by_first_prefix[&seed.prefixes.first()];
        let duplicate = alike.iter().find(|&&other| other != position);
        proposals.push(propose_one(entities, seed, duplicate.map(|&other| &seeds[other])));
    }
    proposals
}

/// `duplicate` is another seed with the same first prefix.
fn propose_one(entities: &Entities, seed: &Seed, duplicate: Option<&Seed>) -> Proposal {
    let mut doubts = Vec::new();
    if let Some(duplicate) = duplicate {
        let url = duplicate.start_pages.first().cloned();
        doubts.push(Doubt::SameAs(url.unwrap_or_else(|| duplicate.name())));
    }
    for prefix in &seed.prefixes {
        doubts.extend(overlap(entities, prefix));
    }
    if let [only] = &seed.prefixes[..] {
        doubts.extend(odd_shape(only));
    }

    let first_page = seed.start_pages.first().and_then(|url| key(url));
    let holder = seed
        .prefixes
        .first()
        .and_then(|prefix| entities.boundaries().holder(prefix));
    Proposal {
        stems: first_page.map(|key| stems(&key)).unwrap_or_default(),
        entity: holder.map(|slot| entities.get(slot).id),
        doubts,
    }
}

/// See [`Proposal::stems`].
fn stems(key: &Key<'_>) -> Vec<String> {
    let mut stems = Vec::new();
    let suffix = linkweave_lru::public_suffix(key.host());
    match key.host().strip_suffix(suffix) {
        Some(rest) if !key.is_address() => {
            stems.push(format!(".{suffix}"));
            // `rest` ends in a dot, so its last label is empty.
            let mut labels = rest.rsplit('.').skip(1);
            stems.extend(labels.next().map(String::from));
            stems.extend(labels.map(|subdomain| format!("{subdomain}.")));
        }
        _ => stems.push(Boundary::Subdomain.cut(key).to_string()),
    }

    let tail = Boundary::Page.cut(key).tail();
    let (path, query) = tail.split_once('?').unwrap_or((&tail, ""));
    for segment in path.split('/').filter(|segment| !segment.is_empty()) {
        stems.push(format!("/{segment}"));
    }
    if !query.is_empty() {
        stems.push(format!("?{query}"));
    }
    stems
}

/// The doubt about a prefix that an entity has already, or that lies inside an entity.
fn overlap(entities: &Entities, prefix: &Prefix) -> Option<Doubt> {
    let boundaries = entities.boundaries();
    if let Some(slot) = boundaries.holder(prefix) {
        let holder = entities.get(slot);
        return Some(Doubt::Owned {
            prefix: prefix.clone(),
            entity: holder.label(),
            status: holder.status,
        });
    }
    let owner = entities.get(boundaries.decided_owner(&as_url(&prefix.to_string()))?);
    Some(Doubt::Inside {
        entity: owner.label(),
        status: owner.status,
    })
}

/// The doubt about a prefix that does not look like a whole site or account.
fn odd_shape(prefix: &Prefix) -> Option<Doubt> {
    let url = as_url(&prefix.to_string());
    let key = key(&url)?;
    let account = Boundary::account(&key);
    if account.as_ref() == Some(prefix) {
        return None;
    }
    if key.is_short_link() {
        return Some(Doubt::ShortLink);
    }

    let tail = key.tail();
    let depth = tail.segments().count();
    if depth > 0 {
        if let Some(account) = account {
            return Some(Doubt::InAccount(account));
        }
        if tail.segments().all(|segment| is_language(&segment.text())) {
            return Some(Doubt::OnlyLanguage);
        }
    }
    let looks_like_a_page = depth > MAX_SITE_DEPTH || !tail.parameters().is_empty() || prefix.tail().contains('.');
    looks_like_a_page.then_some(Doubt::DeepPath)
}

/// Whether a path segment is such as `fr` or `en-gb`.
fn is_language(segment: &str) -> bool {
    let name = segment.to_lowercase();
    let code = match name.split_once(['-', '_']) {
        Some((code, country)) if country.len() == 2 => code,
        _ => &name,
    };
    LANGUAGES.contains(&code)
}
