//! What adding some seeds would do, for the user to look over.

use std::fmt;

use hashbrown::HashMap;
use linkweave_lru::words::quoted;
use linkweave_lru::{Boundary, Key, Prefix};

use super::seed::Seed;
use crate::ids::{EntityId, Slot};
use crate::prefixes::{as_url, key};
use crate::record::Status;
use crate::view::entities::Entities;

/// A path of more segments is more likely a page than a site.
const DEEP: usize = 1;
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
    /// Why it needs a look.
    pub doubts: Vec<Doubt>,
}

/// Why a seed needs a look. It displays as a note for the user.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Doubt {
    /// Another seed, with this URL, gives the same entity.
    SameAs(String),
    /// An entity has this prefix already. With it come that entity's id, name and status.
    Owned(Prefix, EntityId, String, Status),
    /// It lies inside the entity with this id, name and status.
    Inside(EntityId, String, Status),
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
        let described = |id, name, status: &Status| format!("{} ({id}), which is {}", quoted(name), status.name());
        match self {
            Self::SameAs(url) => write!(f, "the same entity as {url}"),
            Self::Owned(prefix, id, name, status) => {
                write!(f, "{prefix} is already owned by {}", described(id, name, status))
            }
            Self::Inside(id, name, status) => write!(f, "it lies inside {}", described(id, name, status)),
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
    let mut sharers = HashMap::<_, Vec<usize>>::new();
    for (position, seed) in seeds.iter().enumerate() {
        sharers.entry(seed.prefixes.first()).or_default().push(position);
    }
    let mut proposals = Vec::new();
    for (position, seed) in seeds.iter().enumerate() {
        let mut doubts = Vec::new();
        if let Some(&twin) = sharers[&seed.prefixes.first()].iter().find(|&&other| other != position) {
            let twin = &seeds[twin];
            doubts.push(Doubt::SameAs(
                twin.start_pages.first().cloned().unwrap_or_else(|| twin.name()),
            ));
        }
        for prefix in &seed.prefixes {
            doubts.extend(overlap(entities, prefix));
            if seed.prefixes.len() == 1 {
                doubts.extend(odd_shape(prefix));
            }
        }
        let holder = seed
            .prefixes
            .first()
            .and_then(|prefix| entities.boundaries().holder(prefix));
        proposals.push(Proposal {
            stems: seed
                .start_pages
                .first()
                .and_then(|url| key(url))
                .map(|key| stems(&key))
                .unwrap_or_default(),
            entity: holder.map(|slot| entities.get(slot).id),
            doubts,
        });
    }
    proposals
}

fn stems(key: &Key<'_>) -> Vec<String> {
    let suffix = linkweave_lru::public_suffix(key.host());
    let mut stems = Vec::new();
    match key.host().strip_suffix(suffix).filter(|_| !key.is_address()) {
        Some(rest) => {
            stems.push(format!(".{suffix}"));
            for (position, label) in rest.rsplit('.').skip(1).enumerate() {
                stems.push(if position == 0 {
                    label.to_owned()
                } else {
                    format!("{label}.")
                });
            }
        }
        None => stems.push(Boundary::Subdomain.cut(key).to_string()),
    }
    let tail = Boundary::Page.cut(key).tail();
    let (path, query) = tail.split_once('?').unwrap_or((&tail, ""));
    stems.extend(
        path.split('/')
            .filter(|segment| !segment.is_empty())
            .map(|segment| format!("/{segment}")),
    );
    stems.extend((!query.is_empty()).then(|| format!("?{query}")));
    stems
}

fn overlap(entities: &Entities, prefix: &Prefix) -> Option<Doubt> {
    let parts = |slot: Slot| {
        (
            entities.get(slot).id,
            entities.get(slot).name.clone(),
            entities.get(slot).status,
        )
    };
    if let Some((id, name, status)) = entities.boundaries().holder(prefix).map(parts) {
        return Some(Doubt::Owned(prefix.clone(), id, name, status));
    }
    let (id, name, status) = parts(entities.boundaries().decided_owner(&as_url(&prefix.to_string()))?);
    Some(Doubt::Inside(id, name, status))
}

fn odd_shape(prefix: &Prefix) -> Option<Doubt> {
    let url = as_url(&prefix.to_string());
    let key = key(&url)?;
    let tail = key.tail();
    let depth = tail.segments().count();
    match Boundary::account(&key) {
        Some(account) if account == *prefix => None,
        _ if key.is_short_link() => Some(Doubt::ShortLink),
        Some(account) if depth > 0 => Some(Doubt::InAccount(account)),
        _ if depth > 0 && tail.segments().all(|segment| is_language(&segment)) => Some(Doubt::OnlyLanguage),
        _ if depth > DEEP || !tail.parameters().is_empty() || prefix.tail().contains('.') => Some(Doubt::DeepPath),
        _ => None,
    }
}

/// Such as `/fr` or `/en-gb`.
fn is_language(segment: &[u8]) -> bool {
    let name = String::from_utf8_lossy(&segment[1..]).to_lowercase();
    let code = name
        .split_once(['-', '_'])
        .filter(|(_, country)| country.len() == 2)
        .map_or(name.as_str(), |(code, _)| code);
    LANGUAGES.contains(&code)
}
