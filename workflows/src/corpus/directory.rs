//! Telling which entity a row of a user's table means.

use hashbrown::HashMap;
use linkweave_corpus::{Corpus, EntityFilter, EntityId, Lookup};
use linkweave_lru::words::folded;

use crate::Result;
use crate::job::quoted;

/// The cells of a row that tell its entity. Any of them may be empty.
#[derive(Clone, Copy)]
pub(super) struct RowKeys<'a> {
    /// The cell of the column that was chosen: an id, a URL or a name.
    pub key: &'a str,
    pub url: &'a str,
    pub name: &'a str,
}

/// The corpus's entities, as far as some rows need them.
#[derive(Default)]
pub(super) struct Directory<'a> {
    names: HashMap<EntityId, String>,
    /// Each entity, by its name.
    ids: HashMap<String, EntityId>,
    /// The entity that each URL in the rows belongs to.
    owners: HashMap<&'a str, EntityId>,
    /// The entity that each number stands for, which may have been merged into another.
    numbered: HashMap<EntityId, EntityId>,
}

impl<'a> Directory<'a> {
    pub fn new(corpus: &Corpus, rows: &[RowKeys<'a>]) -> Result<Self> {
        let mut directory = Self::default();
        for entity in corpus.entities(&EntityFilter::new())?.entities {
            directory.ids.insert(entity.name.clone(), entity.id);
            directory.names.insert(entity.id, entity.name);
        }
        let urls: Vec<_> = rows.iter().flat_map(|keys| [keys.key, keys.url]).collect();
        for (&url, owner) in urls.iter().zip(corpus.entities_of(urls.iter().copied())?) {
            if let Some(owner) = owner {
                directory.owners.insert(url, owner);
            }
        }
        let numbers: Vec<_> = rows.iter().filter_map(|keys| keys.key.parse().ok()).collect();
        for (&number, entity) in numbers.iter().zip(corpus.entities_with_ids(&numbers)?) {
            if let Some(entity) = entity {
                directory.numbered.insert(number, entity);
            }
        }
        Ok(directory)
    }

    /// A number is an id. Another text is a URL, unless it is in no entity and is the name of one.
    pub fn lookup(&self, key: &str) -> Lookup {
        if let Ok(id) = key.parse() {
            Lookup::Id(id)
        } else if !self.owners.contains_key(key) && self.ids.contains_key(key) {
            Lookup::Name(key.to_owned())
        } else {
            Lookup::Url(key.to_owned())
        }
    }

    pub fn find(&self, lookup: &Lookup) -> Option<EntityId> {
        match lookup {
            Lookup::Id(id) => self.numbered.get(id).copied(),
            Lookup::Url(url) => self.owners.get(url.as_str()).copied(),
            Lookup::Name(name) => self.ids.get(name).copied(),
        }
    }

    /// The first row whose number seems to be the table's own and no id of the corpus, and why.
    ///
    /// One unknown name may be an older one. So names count against the ids only if most of them disagree.
    pub fn first_doubt(&self, rows: &[RowKeys<'_>]) -> Option<(usize, String)> {
        let mut agreeing = 0;
        let mut disagreeing = Vec::new();
        for (row, keys) in rows.iter().enumerate() {
            let Some(id) = keys.key.parse().ok().and_then(|id| self.find(&Lookup::Id(id))) else {
                continue;
            };
            let Some(name) = self.names.get(&id) else { continue };
            let other = if keys.url.is_empty() { keys.name } else { keys.url };
            if folded(name) == folded(keys.name) || self.owners.get(keys.url) == Some(&id) {
                agreeing += 1;
            } else if !other.is_empty() {
                let cause = format!(
                    "the id {} is that of {}, but the row is about {}",
                    keys.key,
                    quoted(name),
                    quoted(other)
                );
                if !keys.url.is_empty() || self.ids.contains_key(keys.name) {
                    return Some((row, cause));
                }
                disagreeing.push((row, cause));
            }
        }
        if disagreeing.len() > agreeing {
            disagreeing.into_iter().next()
        } else {
            None
        }
    }
}
