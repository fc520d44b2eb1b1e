//! Telling which entity a row of a user's table means.

use hashbrown::HashMap;
use linkweave_corpus::{Corpus, EntityFilter, EntityId, Lookup};

use crate::Result;
use crate::job::quoted;

/// The cells of a row that tell its entity. Any of them may be empty.
#[derive(Clone, Copy)]
pub(super) struct Mention<'a> {
    /// From the column that was chosen: an id, a URL or a name.
    pub key: &'a str,
    pub url: &'a str,
    pub name: &'a str,
}

/// The corpus's entities, as far as some rows need them.
pub(super) struct Directory<'a> {
    corpus: &'a Corpus,
    names: HashMap<EntityId, String>,
    ids: HashMap<String, EntityId>,
    owners: HashMap<&'a str, EntityId>,
}

impl<'a> Directory<'a> {
    pub fn new(corpus: &'a Corpus, mentions: &[Mention<'a>]) -> Result<Self> {
        let mut directory = Self { corpus, names: HashMap::new(), ids: HashMap::new(), owners: HashMap::new() };
        for entity in corpus.entities(&EntityFilter::new())?.entities {
            directory.ids.insert(entity.name.clone(), entity.id);
            directory.names.insert(entity.id, entity.name);
        }
        let urls: Vec<_> = mentions.iter().flat_map(|mention| [mention.key, mention.url]).collect();
        for (&url, owner) in urls.iter().zip(corpus.entities_of(urls.iter().copied())?) {
            if let Some(owner) = owner {
                directory.owners.insert(url, owner);
            }
        }
        Ok(directory)
    }

    /// A number is an id. Another text is a URL, unless it is in no entity and is the name of one.
    pub fn lookup(&self, key: &str) -> Lookup {
        match key.parse() {
            Ok(id) => Lookup::Id(id),
            Err(_) if !self.owners.contains_key(key) && self.ids.contains_key(key) => Lookup::Name(key.to_owned()),
            Err(_) => Lookup::Url(key.to_owned()),
        }
    }

    pub fn find(&self, lookup: &Lookup) -> Option<EntityId> {
        match lookup {
            Lookup::Id(id) if self.names.contains_key(id) => Some(*id),
            // It may have been merged into another.
            Lookup::Id(id) => Some(self.corpus.entities(&EntityFilter::new().ids(&[*id])).ok()?.entities.first()?.id),
            Lookup::Url(url) => self.owners.get(url.as_str()).copied(),
            Lookup::Name(name) => self.ids.get(name).copied(),
        }
    }

    /// Why a row's number seems to be the table's own, and no id of the corpus.
    pub fn doubt(&self, mention: Mention<'_>) -> Option<String> {
        let id = self.find(&Lookup::Id(mention.key.parse().ok()?))?;
        let name = self.names.get(&id)?;
        if name == mention.name || self.owners.get(mention.url) == Some(&id) {
            return None;
        }
        let other = match mention.url {
            "" if self.ids.contains_key(mention.name) => mention.name,
            "" => return None,
            url => url,
        };
        Some(format!(
            "the id {} is that of {}, but the row is about {}; say which column tells the entities",
            mention.key,
            quoted(name),
            quoted(other)
        ))
    }
}
